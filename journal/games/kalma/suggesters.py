"""Suggesters that find Kalma's moves in a player's notes."""

import re
from collections.abc import Iterator

from journal.engine.decider import Move
from journal.engine.line_scanner import Line
from journal.engine.names import TABLE, fold_thing, without_article
from journal.engine.suggesters import Guess, Paragraph, Reading, Suggester, Unclear, named_in
from journal.games.kalma import moves as m
from journal.games.kalma.moves import STANCE_FOR, TRAITS, Stance, Trait
from journal.games.kalma.state import KalmaTable, Scene
from journal.patterns import lazy_pattern

_TRAIT = r"\b(tired|frail|lonely)\b"
_SCORE = lazy_pattern(r"\b(t|f|l|tired|frail|lonely) ?[:=]? ?([1-6])\b", re.IGNORECASE)
_FLAW = r"\b(?:can't|cannot|can no longer|flaw ?[:=]) ?([^.,;]+)"
_GOAL = r"\b(?:last act|last wish|goal|hopes?|wants)\b ?[:=]? ?([^.;]+)"
_KALMA = r"\b(\w+) (?:is|was|as) (?:the )?kalma\b|\b(?:kalma|K)\b ?(?:[:=]|is\b|was\b)? ?(\w+)"
_THEFT = r"\b(?:steal(?:s|ing)?|stole) (?:\w+ )?breaths?\b|\btheft\b"
_FINAL = r"\b(?:final|last) scene\b"
_SACRIFICE = r"\b(?:sacs?|sacrific\w+|gives up|gave up)\b"
_DEATH = r"^(?P<who>(?:\w+ ){0,2}?\w+)(?: (?:dies|died)\b|(?:'s|\W+) ?death scene\b)"
_ACCOUNT = r"\b(?:says|said|claims|claimed)\b(?: that\b|:)? (.+)"
_VOICE = r"\b(\w+) (?:plays?|played|voices?|voiced) (the [^.,;()]+)"
_YEAR = r"\b(?:1[89]|20)\d\ds?\b"
_NOW = r"(?:^|[,.;(] ?)(?:now|today|present)(?: day)? ?(?:[,.;)]|$)"
_DICE = r"(?<![\w+:])(?<!\d\.)([1-6])(?: ?\+ ?([1-6]))?\b(?![.:]\d| ?(?:breath|min|hour|year))"
_OF_A_CHECK = r"(?= ?(?:[^\w\s']|$)| (?:and|with|on|it)\b| (?:\w+ ){0,2}(?:check|roll)\b)"
_SUCCESS = (
    rf"\b(?:succe(?:ss|ed)\w*|wins|won(?!')|(?:made it|makes it|pass(?:es|ed)?|ok){_OF_A_CHECK})\b"
)
_FAILURE = rf"\b(?:fail(?:s|ed|ure)?(?! to\b)|miss(?:es|ed){_OF_A_CHECK}|no luck)\b"
_UNSURE = r"\b(?:not|no|never|nearly|almost|if|must|to|would|would have|\w+n't) (?:\w+ )?$"
_STANCE = (
    r"\b(?:buys|bought|goes|went|(?:spends|spent|pays|paid) (?:a |one |1 )?(?:breath )?"
    r"(?:to (?:be|go|become|get)|for|on)) (energi[sz]ed|vigorous|open)\b"
)
_INTRODUCTION = r"(?i)^(?:I'm|I am|I play|I'm playing|my character is|playing) (?:playing )?"

# A number could be a die only if no noun follows it: "got a 5", but not "got 5 letters".
_FACE_WORDS = ("one", "two", "three", "four", "five", "six")
_FACE = rf"(?:[1-6]|{'|'.join(_FACE_WORDS)})"
_NOT_A_NOUN = (
    r"(?![.:/-]\d|\?)(?= ?(?:[^\w\s']|$)| (?:and|but|so|which|vs|versus|against|or|ok|no luck"
    r"|(?:for|on) (?:\w+ )?(?:tired|frail|lonely|check|die)"
    r"|succe\w+|fail\w*|wins|won|pass\w*|miss\w*)\b)"
)
_FACES = lazy_pattern(
    rf"(?<![\w+/])(?<!\d[.:-])({_FACE})(?:(?: ?[+&] ?| and |, ?)(?:an? )?({_FACE}))?"
    rf"(?: ?= ?\d+)?\b{_NOT_A_NOUN}",
    re.IGNORECASE,
)
# The words before a number say whether it is a target, a roll or a bare number.
_TARGET = lazy_pattern(
    r"\b(?:need\w*|over|above|under|beats?|than|least|breaths?|to|now|is|was|of|vs|against|if)"
    r"[ :=]+(?:(?:to )?(?:roll|get|beat) )?(?:an? )?(?:(?:tired|frail|lonely) )?$|> ?$",
    re.IGNORECASE,
)
_ROLLED = lazy_pattern(
    r"(?:\b(?:roll(?:s|ed|ing)?(?: was| is| of)?|g[eo]ts?|thr[eo]ws?|d6|die|dice|c[oa]mes? up)"
    r"[ :=]+(?:only |just )?(?:an? )?|\b(?:with|w/) an? )$",
    re.IGNORECASE,
)
_BARE = lazy_pattern(
    r"(?:\b(?:tired|frail|lonely|check)[ (:=]*|[,.;] ?|[–—-] |^)$",
    re.IGNORECASE,
)
_MECHANICS = lazy_pattern(
    "|".join(
        (_TRAIT, _KALMA, _VOICE, _YEAR, _NOW, _DICE, _SUCCESS, _FAILURE, "breath|roll|contested")
    ),
    re.IGNORECASE,
)


def _scores(paragraph: Paragraph) -> dict[str, int]:
    """Return the scores by each trait's initial, if the paragraph is a character's sheet."""
    scores = {word[0].lower(): int(number) for word, number in _SCORE.findall(paragraph.text)}
    return scores if len(scores) == len(TRAITS) else {}


def _subject(paragraph: Paragraph, table: KalmaTable) -> str | None:
    """Find the character that the paragraph opens with, or else the one whose scene it is."""
    opening = " ".join(paragraph.text.split()[:3])
    named = named_in(opening, table.characters)
    return named[0] if named else table.scene.framer if table.scene else None


def _sheet(paragraph: Paragraph, table: KalmaTable) -> Iterator[Reading]:
    scores = _scores(paragraph)
    head = re.sub(_INTRODUCTION, "me, ", _SCORE.split(paragraph.text, maxsplit=1)[0])
    parted = re.split(r"[(),:=]| [-–—] | (?:plays|played by|is playing|is|as) ", head)
    pieces = [piece.strip(" *_.-–—") for piece in parted]
    players = {piece: paragraph.person(piece, table) for piece in pieces if piece}
    name = next((piece for piece, player in players.items() if not player and piece != "me"), None)
    unseated = [seat.player for seat in table.roster.present if not seat.character]
    named = next(filter(None, players.values()), None)
    if not (scores and name and (named or unseated)):
        return
    create = m.Create(name, scores["t"], scores["f"], scores["l"], by=named or unseated[0])
    is_name = all(word[0].isupper() for word in name.split())
    yield create if is_name and (named or len(unseated) == 1) else Guess(create)
    if flaw := paragraph.find(_FLAW):
        yield m.NameFlaw(by=name, words=flaw[1].strip())
    if goal := paragraph.find(_GOAL):
        yield m.NameGoal(by=name, words=goal[1].strip())


def _mementoes(paragraph: Paragraph, table: KalmaTable) -> Iterator[Move]:
    if found := paragraph.find(r"\b(?:on the table|mementoe?s) ?[:=] *([^.\d\s][^.]*)"):
        yield m.Bring(Line(found[1]).fresh_things("memento"), by=TABLE)
    for who, things in re.findall(r"(\w+) (?:brings?|brought):? ([^.;]+)", paragraph.text):
        if not table.scenes and (player := paragraph.person(who, table)):
            yield m.Bring(Line(things).fresh_things("memento"), by=player)


def _bowl(paragraph: Paragraph, table: KalmaTable) -> Iterator[Move]:
    if not table.scenes and (found := paragraph.find(r"\bbowl ?(?:[:=]|is\b|was\b) ?([^.,;]+)")):
        typed = without_article(found[1].strip())
        known = table.memento_names.get(fold_thing(typed))
        if not known:
            yield m.Bring((typed,), by=TABLE)
        yield m.UseAsBowl(known or typed, by=TABLE)


def _kalma(paragraph: Paragraph, table: KalmaTable) -> str | None:
    found = paragraph.find(_KALMA)
    return paragraph.person(found[1] or found[2], table) if found else None


def _scene(paragraph: Paragraph, table: KalmaTable) -> Iterator[Reading]:
    framers = named_in(" ".join(paragraph.text.split()[:3]), table.characters)
    if not framers or _scores(paragraph):
        return
    death = paragraph.find(_DEATH)
    if death and set(death["who"].casefold().split()) <= set(framers[0].casefold().split()):
        yield (
            m.Death(by=framers[0])
            if paragraph.states(0)
            else Unclear(f"{framers[0]} may have died")
        )
        return
    memento = next(iter(named_in(paragraph.text, table.mementoes)), None)
    theft, final, kalma = paragraph.find(_THEFT), paragraph.find(_FINAL), _kalma(paragraph, table)
    same = table.scene and (table.scene.framer, table.scene.memento) == (framers[0], memento)
    announced = paragraph.is_numbered or kalma or paragraph.find(r"\b(?:scene|frames|framed)\b")
    played = paragraph.is_shorthand or theft or paragraph.find(_TRAIT)
    in_passing = same or not played or paragraph.find(_ACCOUNT)
    if (
        paragraph.find(_SACRIFICE)
        or not (memento or theft or final)
        or (in_passing and not announced)
    ):
        return
    year = paragraph.find(_YEAR)
    yield m.Frame(
        None if theft else memento,
        "theft" if theft else "final" if final else "ordinary",
        "past" if year else "present" if paragraph.find(_NOW) else None,
        year[0] if year else None,
        kalma,
        by=framers[0],
        words=_title(paragraph, table),
    )


def _title(paragraph: Paragraph, table: KalmaTable) -> str:
    """Make a scene's title from what shorthand says besides who, what, when and the dice."""
    if not paragraph.is_shorthand:
        return ""
    clauses = [clause.strip() for clause in re.split(r"[,.;!()/]| [-–—] ", paragraph.text)]
    title = ", ".join(
        clause
        for clause in clauses
        if clause
        and not _MECHANICS.search(clause)
        and not named_in(clause, table.characters)
        and not (len(clause.split()) <= 3 and named_in(clause, table.mementoes))
    )
    return title[:1].upper() + title[1:]


def _parts(paragraph: Paragraph, table: KalmaTable) -> Iterator[Move]:
    if not table.scene:
        return
    if (kalma := _kalma(paragraph, table)) and kalma not in table.scene.kalmas:
        yield m.BeKalma(by=kalma)
    if (found := paragraph.find(_VOICE)) and (player := paragraph.person(found[1], table)):
        yield m.Voice(found[2].strip(), by=player)
    if not _scores(paragraph) and (found := paragraph.find(r"\bwant(?:s|ed) (to [^.;]+)")):
        yield m.Want(by=_subject(paragraph, table) or table.scene.framer, words=found[1].strip())


def _stance(paragraph: Paragraph, table: KalmaTable) -> Iterator[Move]:
    found = paragraph.find(_STANCE)
    if found and (buyer := _subject(paragraph, table)):
        stances: dict[str, Stance] = {stance[0]: stance for stance in STANCE_FOR.values()}
        yield m.Buy(stances[found[1][0].lower()], by=buyer)


def _check(paragraph: Paragraph, table: KalmaTable) -> Iterator[Reading]:
    scene = table.scene
    if not scene or _scores(paragraph) or not (table.can_check or paragraph.find(_TRAIT)):
        return
    text, rival, rivals_text = paragraph.text, None, ""
    if found := paragraph.find(r"\b(?:vs|versus|against)\b\.? (.+)"):
        rivals = [name for name in named_in(found[1], table.characters) if name != scene.framer]
        if rivals and re.search(rf"{_TRAIT}|{_DICE}", found[1], re.IGNORECASE):
            text, rival, rivals_text = text[: found.start()], rivals[0], found[1]
    own, against = _attempt(text, scene.framer, scene, table), None
    if rival and isinstance(own, m.Attempt):
        # The framer's side has shown that a bare number in this note is a die.
        against = _attempt(rivals_text, rival, scene, table, bare_is_die=bool(own.dice))
        against = against or Unclear(f"what {rival} rolled is not clear")
    if isinstance(against, Unclear):
        yield against
    elif isinstance(own, m.Attempt):
        yield m.Check(own.trait, own.dice, succeeds=own.succeeds, against=against, by=own.by)
    elif own:
        yield own


def _attempt(
    text: str, by: str, scene: Scene, table: KalmaTable, *, bare_is_die: bool = False
) -> m.Attempt | Unclear | None:
    paragraph = Paragraph(text)
    named = [trait for trait in TRAITS if paragraph.find(rf"\b{trait}\b")]
    traits = named or [trait for trait in TRAITS if STANCE_FOR[trait] in scene.stances_of(by)]
    if not (traits or paragraph.find(r"\b(?:roll|check)")):
        return None
    trait: Trait | None = traits[0] if traits else None
    score = table.characters[by].traits[trait] if trait and not bare_is_die else None
    throws, outcome = _throws(text, score, is_theft=scene.kind == "theft"), _outcome(text)
    unread = named and table.can_check and paragraph.find(_DICE)
    if not (throws or unread) and outcome is None:
        return None
    if len(traits) > 1 or (not traits and scene.kind == "theft" and outcome is None):
        return Unclear(f"which trait {by} checked is not clear")
    rollers = re.findall(r"(\w+) (?:roll|g[eo]t|thr[eo]w|fail|succe|check)", text)
    people = named_in(" ".join(rollers), table.roster.people.values())
    if any(table.roster.find(name) != table.roster.find(by) for name in people):
        return Unclear("who made this check is not clear")
    dice = throws[0] if len(throws) == 1 else ()
    if not dice and outcome is None:
        return Unclear(f"what {by} rolled is not clear")
    return m.Attempt(by, trait, dice, succeeds=outcome)


def _outcome(text: str) -> bool | None:
    """Whether the check succeeded. `None` if the note says both, or hedges: "almost failed"."""
    said = set()
    for succeeds, pattern in ((True, _SUCCESS), (False, _FAILURE)):
        for found in re.finditer(pattern, text, re.IGNORECASE):
            hedged = re.search(_UNSURE, text[: found.start()][-40:], re.IGNORECASE)
            said.add(None if hedged else succeeds)
    return said.pop() if len(said) == 1 else None


def _throws(text: str, score: int | None, *, is_theft: bool) -> list[tuple[int, ...]]:
    """List what the check's dice may have shown. An empty tuple is a number of unknown use.

    A number that was "rolled" outranks a bare one, as in "tired 1, rolls 6". A bare one that
    equals the trait's `score` may be only that score.
    """
    result = re.search(f"{_SUCCESS}|{_FAILURE}", text, re.IGNORECASE)
    rolled: list[tuple[int, ...]] = []
    bare: list[tuple[int, ...]] = []
    stray: list[tuple[int, ...]] = []
    for found in _FACES.finditer(text):
        before = text[max(found.start() - 40, 0) : found.start()]
        faces = tuple(_face(typed) for typed in found.groups() if typed)
        # After the result come the new score, and a theft's die for breath.
        is_late = result is not None and found.start() > result.start()
        was_rolled = _ROLLED.search(before)
        if not (found[1].isdigit() or before.endswith(" a ")):
            continue  # "she got one"
        if was_rolled and not re.search(_UNSURE, before[: was_rolled.start()], re.IGNORECASE):
            if not (is_late and is_theft):
                rolled.append(faces)
        elif is_late or _TARGET.search(before):
            continue
        elif _BARE.search(before) and not rolled:
            bare.append(() if faces == (score,) else faces)
        else:
            stray.append(())
    if is_theft and rolled and any(bare):
        return [*bare, *rolled]  # in "tired 4, rolls 3", the second die may be for breath
    return (rolled or bare) + stray if rolled or bare else []


def _face(typed: str) -> int:
    return int(typed) if typed.isdigit() else _FACE_WORDS.index(typed.casefold()) + 1


def _theft(paragraph: Paragraph, table: KalmaTable) -> Iterator[Move]:
    scene = table.scene
    amount = paragraph.find(
        r"(?:\+|\b(?:g[eo]ts?|gain(?:s|ed)|takes|took|for|roll(?:s|ed)) (?:an? )?)"
        r"([1-6]) breaths?\b(?! (?:left|total|now))|\b(?:steals|stole) ([1-6])\b"
    )
    if scene and scene.kind == "theft" and not scene.stolen and amount:
        victim = paragraph.find(r"\bfrom ([^.,;!()]+)")
        die = int(amount[1] or amount[2])
        yield m.Steal(die, victim[1].strip() if victim else None, by=scene.framer)


def _account(paragraph: Paragraph, table: KalmaTable) -> Iterator[Move]:
    found, teller = paragraph.find(_ACCOUNT), _subject(paragraph, table)
    at_stake = table.scene.memento if table.scene and paragraph.find(r"\bit\b") else None
    memento = next(iter(named_in(paragraph.text, table.mementoes)), at_stake)
    if found and teller and memento:
        yield m.Say(memento, by=teller, words=found[1][:1].upper() + found[1][1:])


def _sacrifice(paragraph: Paragraph, table: KalmaTable) -> Iterator[Move]:
    if (found := paragraph.find(_SACRIFICE)) and (giver := _subject(paragraph, table)):
        for memento in named_in(paragraph.text[found.end() :], table.mementoes)[:1]:
            yield m.Sacrifice(memento, by=giver)


SUGGESTERS: tuple[Suggester[KalmaTable], ...] = (
    *map(Suggester, (_sheet, _mementoes, _bowl)),
    Suggester(_scene, opens_scene=True),
    *map(Suggester, (_parts, _stance, _check, _theft, _account, _sacrifice)),
)
