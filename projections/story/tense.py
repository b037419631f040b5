"""Telling which tense the players narrate in."""

import re
from collections.abc import Iterable


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"


_ONLY_PAST = _any_of(
    "was were had did said went came took saw stood sat knew thought ran fell gave got felt ate"
    " awoke became began blew broke chose drank drew drove flew forgave forgot froze grew hid rang"
    " rode sang sank shook spoke sprang stole swam swore threw tore woke wore wrote"
)
# These are also participles or nouns ("is kept", "a rose"), so they count only after a subject.
_MAYBE_PAST = _any_of(
    r"\w+[^\We]ed agreed freed bent bit bought brought built burnt caught clung crept dug fed"
    " fought found heard held hung kept knelt lay left lent lit lost made meant met paid rose sent"
    " shone shot slept slid sold spent struck stuck swept swung taught told wept won"
)
_ONLY_PRESENT = _any_of(
    "is are am has have does says goes comes takes sees stands sits knows thinks cannot"
)
_MAYBE_PRESENT = r"\w{2,}[^\Wsuai]s"
_DETERMINER = _any_of("the a an his her their my our its two three some every no")
_ADVERB = r"(?: (?:\w+ly|never|just|then|still|all|both))?"
# A noun is taken for a subject only where a clause begins.
_NOUN = (
    r"(?:^|(?<=[.!?;,] )|(?<=\band )|(?<=\bbut ))"
    rf"(?:{_DETERMINER} \w+|(?!{_DETERMINER} |{_ONLY_PRESENT} |{_ONLY_PAST} )(?-i:[A-Z])\w+)"
)
# What follows a verb, and does not follow the adjective in "the old rusted padlock".
_AFTER_VERB = (
    rf"(?=[.,;!?]|$| (?:{_DETERMINER}|\w+ly|(?-i:[A-Z])\w+|"
    + _any_of(
        "about across after again against all and at away back by down for from him in into it me"
        " nothing off on open out over them through to twice under until up us with"
    )
    + r")\b)"
)


def _verbs(certain: str, after_subject: str, pronouns: str) -> re.Pattern[str]:
    return re.compile(
        rf"\b{certain}\b|\b{_any_of(pronouns)}{_ADVERB} {after_subject}\b"
        rf"|{_NOUN}{_ADVERB} {after_subject}{_AFTER_VERB}",
        re.IGNORECASE | re.MULTILINE,
    )


_PAST = _verbs(_ONLY_PAST, _MAYBE_PAST, "he she it they I we you nobody someone everyone")
_PRESENT = _verbs(_ONLY_PRESENT, _MAYBE_PRESENT, "he she it nobody someone everyone")
_SPOKEN = re.compile(r'"[^"\n]*"|“[^“”\n]*”')


def leaning_to_past(paragraphs: Iterable[str]) -> int:
    """Above zero if the narration is mostly in the past tense."""
    narration = _SPOKEN.sub("", "\n".join(paragraphs))
    return len(_PAST.findall(narration)) - len(_PRESENT.findall(narration))
