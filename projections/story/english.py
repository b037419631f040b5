"""Just enough grammar to join a player's fragment to a sentence of ours."""

import re
from collections import Counter
from collections.abc import Iterable
from enum import Enum, auto

from journal.engine.names import the


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_DETERMINERS = _words(
    "a an the one two three some any no another more every each all both this that these those"
    " my his her their our your its someone somebody something anyone anything everyone nothing"
    " him them it us for"
)
_VERBS = _words(
    "apologise apologize ask bake be bear beat become believe break breathe bring build burn bury"
    " buy call carry catch climb close come confess convince cook cross cry dance die dig do draw"
    " dream dress drink drive eat end escape face feed feel fight find finish fix fly follow forget"
    " forgive get give go grow have hear help hide hold keep kill kiss kneel know laugh learn leave"
    " let lie lift listen live look love make manage marry meet mend move open outlive paint pass"
    " pay persuade plant play pray prove publish put reach read recall recognise recognize remember"
    " return ride ring run sail save say scatter see sell send set sew show sing sit sleep smell"
    " speak stand stay steal stop swim take talk taste teach tell thank think throw touch travel"
    " trust turn understand visit wake walk watch wear win work write"
)
_ADJECTIVES = _words(
    "afraid alone bad bedridden bent bitter blind broke broken deaf frail half housebound ill lame"
    " lonely lost mute numb old poor senile short sick slow stiff too unable unsteady very weak"
)
_AFTER_ADJECTIVE = _words("and as at by for from in of on since to with")
_PARTICIPLE = re.compile(r"\w{2,}(?:[^e]ed|less|ful|ous)$")
_NOUN = re.compile(r"(?:[^s]s|ia|ness|tion|sion|ity|ment|ing|ence|ance|ism|ght)$")
_UNCOUNTED = _words(
    "ammo ammunition armor armour bread cash clothing coffee cord equipment food fuel gear gold"
    " jewellery jewelry mail meat medicine money oil petrol rope salt silver soap string tea"
    " tobacco twine water whisky wine wire"
)
_AMOUNT = re.compile(r"(?:\d+|one|two|three|four|five|six|ten|twelve|several|half) ", re.IGNORECASE)
_VOWEL_SOUND = re.compile(
    r"(?!uni|us[ea]|uti|eu|one\b)[aeiou]|hour|heir|hon[eo][su]", re.IGNORECASE
)
_SUBJECTS = _words("i i'm i've i'll i'd he she they we")
_TITLES = _words("mr mrs ms miss dr sir old the of")
_PERSONAL = re.compile(r"\b(?:I|my|me|we|you|s?he|him|his|her|they|them|their)\b", re.IGNORECASE)
_QUOTED = re.compile(r'"[^"\n]*"|“[^“”\n]*”')
_OPENING_WORD = re.compile(r"(?:^|(?<=[.!?] )|(?<=, ))([^\W\d_]+)(?= [^\W\d_]|['’])", re.MULTILINE)
_INTRODUCTION = re.compile(r"\b(?:I['’]m|I am|[Mm]y name is)((?: [A-Z][a-z]{1,30}){1,3})[,.]")
_NARRATORS = _words("i you we")
_NO_NAMES = _words("he she they there then but and as when after before now so nobody ironsworn")
_SURE = 3  # sentences
_PLURAL_VERBS = {
    "is": "are", "was": "were", "has": "have", "does": "do", "goes": "go", "tries": "try",
}  # fmt: skip


class Shape(Enum):
    INFINITIVE = auto()  # to see the sea
    VERB = auto()  # see the sea
    NOUN = auto()  # one last dance
    ADJECTIVE = auto()  # blind in one eye
    SENTENCE = auto()  # I want to go home
    CLAUSE = auto()  # that my son forgives me
    UNKNOWN = auto()


def shape(fragment: str, name: str = "") -> Shape:
    words = re.findall(r"[\w'’-]+", fragment[:200].replace("’", "'").casefold())
    if not words or not fragment[0].isalpha():
        return Shape.UNKNOWN
    first, second = words[0], words[1] if len(words) > 1 else None
    if first == "to" or (first in ("not", "never", "only", "just") and second == "to"):
        return Shape.INFINITIVE
    if first in _SUBJECTS or (name and fragment.startswith(f"{name} ")):
        return Shape.SENTENCE
    if first == "that" and len(words) > 2 and second not in (*_ADJECTIVES, "last", "one"):
        return Shape.CLAUSE
    if first in _DETERMINERS:
        return Shape.NOUN
    if first in _VERBS or (first in ("finally", "ever") and second in _VERBS):
        return Shape.VERB
    if first in _ADJECTIVES or _PARTICIPLE.match(first):
        predicate = second is None or second in _AFTER_ADJECTIVE or first in ("too", "very", "half")
        return Shape.ADJECTIVE if predicate else Shape.UNKNOWN
    takes_object = second in _DETERMINERS and second not in ("for", "that")
    return Shape.VERB if takes_object and not _NOUN.search(first) else Shape.UNKNOWN


def could_be_verb(fragment: str) -> bool:
    """For an unknown word where the notation itself asks for a verb."""
    first = fragment.split()[0].rstrip(".,")
    odd = first in _ADJECTIVES or _PARTICIPLE.match(first) or _NOUN.search(first)
    return first.isascii() and first.isalpha() and first.islower() and not odd


def is_plural(name: str) -> bool:
    return bool(re.search(r"(?:[^sui]s|teeth|dice)$", _head(name))) or " and " in name


def indefinite(name: str) -> str:
    """A thing at its first mention: "a sabre", but "rations", "rope" and "Excalibur"."""
    proper = name.istitle() and " " not in name
    bare = is_plural(name) or _head(name) in _UNCOUNTED or _AMOUNT.match(name)
    if proper or bare or the(name) == name:
        return name
    return f"{'an' if _VOWEL_SOUND.match(name) else 'a'} {name}"


def mentions(words: str, thing: str) -> bool:
    """Whether the words name a thing, if only as "the compass" for the brass compass."""
    return bool(re.search(rf"(?<!\w){re.escape(_head(thing))}(?!\w)", words.casefold()))


def names(words: str, person: str) -> bool:
    """Whether the words name someone, if only as "Voss" for Mr Voss."""
    parts = [each for each in person.split() if each.rstrip(".").casefold() not in _TITLES]
    return any(re.search(rf"(?<!\w){re.escape(each)}(?!\w)", words) for each in parts or [person])


def tells_of(words: str, people: Iterable[str]) -> bool:
    """Whether the words could be about any of them, and are not only about the weather."""
    return bool(_PERSONAL.search(words)) or any(names(words, each) for each in people)


def _head(name: str) -> str:
    """The noun that decides the grammar: "box", in "tin box of matches"."""
    return re.split(r" (?:of|with|for|from|in) ", name.casefold())[0].rpartition(" ")[2]


def after_they(predicate: str) -> str:
    """One of our own predicates, made to agree: "comes away" is "come away"."""
    verb, space, rest = predicate.partition(" ")
    plural = _PLURAL_VERBS.get(verb) or re.sub(r"(?<=ss|sh|ch)es$|s$", "", verb)
    return plural + space + rest


def run_on(fragment: str) -> str:
    """A fragment whose capital is only that of a line's start."""
    return fragment[0].lower() + fragment[1:] if not fragment[1:2].isupper() else fragment


def in_first_person(fragment: str) -> bool:
    return bool(re.search(r"\b(?:I|[Mm]y|me|myself)\b", fragment))


def hero_of(prose: str) -> str | None:
    """The name that opens far more sentences than any other, or that an “I” gives as theirs."""
    prose = _QUOTED.sub("", prose)
    openers = Counter(word for word in _OPENING_WORD.findall(prose) if word[0].isupper())
    common = {*re.findall(r"[^\W\d_]+", prose), *_NO_NAMES, *_DETERMINERS, *_TITLES} - _NARRATORS
    names = Counter({word: n for word, n in openers.items() if word.lower() not in common})
    (name, count), (_, next_count) = [*names.most_common(2), ("", 0), ("", 0)][:2]
    if name == "I":
        given = map(str.strip, _INTRODUCTION.findall(prose))
        return next((own for own in given if own.lower() not in common), None)
    is_clear = count >= max(_SURE, 2 * next_count) and name.lower() not in _NARRATORS
    return name if is_clear else None
