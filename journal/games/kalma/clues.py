"""How Kalma's moves show in a player's notes."""

import re
from collections.abc import Iterator

from journal.engine.decider import Move
from journal.engine.jotting import Clue, Jotting, named_in
from journal.engine.line_scanner import Line
from journal.engine.names import TABLE, fold_thing, without_article
from journal.games.kalma import moves as m
from journal.games.kalma.state import KalmaTable, Scene
from journal.games.kalma.terms import STANCE_FOR, TRAITS, Stance, Trait
from journal.patterns import lazy_pattern

_TRAIT = r"\b(tired|frail|lonely)\b"
_SCORE = lazy_pattern(r"\b(t|f|l|tired|frail|lonely) ?[:=]? ?([1-6])\b", re.IGNORECASE)
_FLAW = r"\b(?:can't|cannot|can no longer|flaw ?[:=]) ?([^.,;]+)"
_GOAL = r"\b(?:last act|last wish|goal|hopes?|wants)\b ?[:=]? ?([^.;]+)"
_KALMA = r"\b(\w+) (?:is|was|as) (?:the )?kalma\b|\b(?:kalma|K)\b ?(?:[:=]|is\b|was\b)? ?(\w+)"
_THEFT = r"\b(?:steal(?:s|ing)?|stole) (?:\w+ )?breaths?\b|\btheft\b"
_FINAL = r"\b(?:final|last) scene\b"
_SACRIFICE = r"\b(?:sacs?|sacrific\w+|gives up|gave up)\b"
_DEATH = r"\b(?:dies|died|death scene)\b"
_ACCOUNT = r"\b(?:says|said|claims|claimed)\b(?: that\b|:)? (.+)"
_VOICE = r"\b(\w+) (?:plays?|played|voices?|voiced) (the [^.,;()]+)"
_YEAR = r"\b(?:1[89]|20)\d\ds?\b"
_NOW = r"(?:^|[,.;(] ?)(?:now|today|present)(?: day)? ?(?:[,.;)]|$)"
_DICE = r"(?<![\w+:])(?<!\d\.)([1-6])(?: ?\+ ?([1-6]))?\b(?![.:]\d| ?(?:breath|min|hour|year))"
_SUCCESS = r"\b(?:succe\w+|wins|won|made it|makes it|pass(?:es|ed)?|ok)\b"
_FAILURE = r"\b(?:fail\w*|miss(?:es|ed)|no luck)\b"
_MECHANICS = lazy_pattern(
    "|".join(
        (_TRAIT, _KALMA, _VOICE, _YEAR, _NOW, _DICE, _SUCCESS, _FAILURE, "breath|roll|contested")
    ),
    re.IGNORECASE,
)


def _scores(jotting: Jotting) -> dict[str, int]:
    """By each trait's initial, if the jotting is a character's sheet."""
    scores = {word[0].lower(): int(number) for word, number in _SCORE.findall(jotting.text)}
    return scores if len(scores) == len(TRAITS) else {}


def _subject(jotting: Jotting, table: KalmaTable) -> str | None:
    """The character that the jotting opens with, or else the one whose scene it is."""
    opening = " ".join(jotting.text.split()[:3])
    named = named_in(opening, table.characters)
    return named[0] if named else table.scene.framer if table.scene else None


def _sheet(jotting: Jotting, table: KalmaTable) -> Iterator[Move]:
    scores = _scores(jotting)
    head = _SCORE.split(jotting.text, maxsplit=1)[0]
    pieces = [each.strip(" *_.") for each in re.split(r"[(),:=]| [-–—] | plays | played by ", head)]
    players = {each: jotting.person(each, table) for each in pieces if each}
    name = next((each for each, player in players.items() if not player), None)
    unseated = (seat.player for seat in table.roster.present if not seat.character)
    player = next(filter(None, players.values()), None) or next(unseated, None)
    if not (scores and name and player):
        return
    yield m.Create(name, scores["t"], scores["f"], scores["l"], by=player)
    if flaw := jotting.find(_FLAW):
        yield m.NameFlaw(by=name, words=flaw[1].strip())
    if goal := jotting.find(_GOAL):
        yield m.NameGoal(by=name, words=goal[1].strip())


def _mementoes(jotting: Jotting, table: KalmaTable) -> Iterator[Move]:
    if found := jotting.find(r"\b(?:on the table|mementoe?s) ?[:=] ?([^.]+)"):
        yield m.Bring(Line(found[1]).fresh_things("memento"), by=TABLE)
    for who, things in re.findall(r"(\w+) (?:brings?|brought):? ([^.;]+)", jotting.text):
        if not table.scenes and (player := jotting.person(who, table)):
            yield m.Bring(Line(things).fresh_things("memento"), by=player)


def _bowl(jotting: Jotting, table: KalmaTable) -> Iterator[Move]:
    if not table.scenes and (found := jotting.find(r"\bbowl ?(?:[:=]|is\b|was\b) ?([^.,;]+)")):
        typed = without_article(found[1].strip())
        known = table.memento_names.get(fold_thing(typed))
        if not known:
            yield m.Bring((typed,), by=TABLE)
        yield m.UseAsBowl(known or typed, by=TABLE)


def _kalma(jotting: Jotting, table: KalmaTable) -> str | None:
    found = jotting.find(_KALMA)
    return jotting.person(found[1] or found[2], table) if found else None


def _scene(jotting: Jotting, table: KalmaTable) -> Iterator[Move]:
    framers = named_in(" ".join(jotting.text.split()[:3]), table.characters)
    if not framers or _scores(jotting):
        return
    if jotting.find(_DEATH) and not jotting.find(_ACCOUNT):
        yield m.Die(by=framers[0])
        return
    memento = next(iter(named_in(jotting.text, table.mementoes)), None)
    theft, final, kalma = jotting.find(_THEFT), jotting.find(_FINAL), _kalma(jotting, table)
    same = table.scene and (table.scene.framer, table.scene.memento) == (framers[0], memento)
    announced = jotting.is_numbered or kalma or jotting.find(r"\b(?:scene|frames|framed)\b")
    played = jotting.is_shorthand or theft or jotting.find(_TRAIT)
    in_passing = same or not played or jotting.find(_ACCOUNT)
    if (
        jotting.find(_SACRIFICE)
        or not (memento or theft or final)
        or (in_passing and not announced)
    ):
        return
    year = jotting.find(_YEAR)
    yield m.Frame(
        None if theft else memento,
        "theft" if theft else "final" if final else "ordinary",
        "past" if year else "present" if jotting.find(_NOW) else None,
        year[0] if year else None,
        kalma,
        by=framers[0],
        words=_title(jotting, table),
    )


def _title(jotting: Jotting, table: KalmaTable) -> str:
    """What a jotted scene says besides who, what, when and the dice."""
    if not jotting.is_shorthand:
        return ""
    clauses = [each.strip() for each in re.split(r"[,.;!()/]| [-–—] ", jotting.text)]
    title = ", ".join(
        each
        for each in clauses
        if each
        and not _MECHANICS.search(each)
        and not named_in(each, table.characters)
        and not (len(each.split()) <= 3 and named_in(each, table.mementoes))
    )
    return title[:1].upper() + title[1:]


def _parts(jotting: Jotting, table: KalmaTable) -> Iterator[Move]:
    if not table.scene:
        return
    if (kalma := _kalma(jotting, table)) and kalma not in table.scene.kalmas:
        yield m.BeKalma(by=kalma)
    if (found := jotting.find(_VOICE)) and (player := jotting.person(found[1], table)):
        yield m.Voice(found[2].strip(), by=player)
    if not _scores(jotting) and (found := jotting.find(r"\bwant(?:s|ed) (to [^.;]+)")):
        yield m.Want(by=_subject(jotting, table) or table.scene.framer, words=found[1].strip())


def _stance(jotting: Jotting, table: KalmaTable) -> Iterator[Move]:
    found = jotting.find(r"\b(?:buys|bought|goes|went) (energi[sz]ed|vigorous|open)\b")
    if found and (buyer := _subject(jotting, table)):
        stances: dict[str, Stance] = {each[0]: each for each in STANCE_FOR.values()}
        yield m.Buy(stances[found[1][0].lower()], by=buyer)


def _check(jotting: Jotting, table: KalmaTable) -> Iterator[Move]:
    scene = table.scene
    if not scene or _scores(jotting) or not (table.can_check or jotting.find(_TRAIT)):
        return
    against = None
    if found := jotting.find(r"\b(?:vs|versus|against)\b\.? (.+)"):
        rivals = [each for each in named_in(found[1], table.characters) if each != scene.framer]
        if rivals and (against := _attempt(Jotting(found[1]), rivals[0], scene)):
            jotting = Jotting(jotting.text[: found.start()])
    if own := _attempt(jotting, scene.framer, scene):
        yield m.Check(own.trait, own.dice, succeeds=own.succeeds, against=against, by=own.by)


def _attempt(jotting: Jotting, by: str, scene: Scene) -> m.Attempt | None:
    named = (each for each in TRAITS if jotting.find(rf"\b{each}\b"))
    bought = (each for each in TRAITS if STANCE_FOR[each] in scene.stances_of(by))
    trait: Trait | None = next(named, None) or next(bought, None)
    rolled = jotting.find(_DICE)
    dice = tuple(int(face) for face in rolled.groups() if face) if rolled else ()
    outcome = False if jotting.find(_FAILURE) else True if jotting.find(_SUCCESS) else None
    told = (trait or jotting.find(r"\b(?:roll|check)")) and (dice or outcome is not None)
    return m.Attempt(by, trait, dice, succeeds=outcome) if told else None


def _theft(jotting: Jotting, table: KalmaTable) -> Iterator[Move]:
    scene = table.scene
    amount = jotting.find(r"\b([1-6]) breaths?\b|\b(?:steals|stole) ([1-6])\b")
    if scene and scene.kind == "theft" and not scene.stolen and amount:
        victim = jotting.find(r"\bfrom ([^.,;!()]+)")
        die = int(amount[1] or amount[2])
        yield m.Steal(die, victim[1].strip() if victim else None, by=scene.framer)


def _account(jotting: Jotting, table: KalmaTable) -> Iterator[Move]:
    found, teller = jotting.find(_ACCOUNT), _subject(jotting, table)
    at_stake = table.scene.memento if table.scene and jotting.find(r"\bit\b") else None
    memento = next(iter(named_in(jotting.text, table.mementoes)), at_stake)
    if found and teller and memento:
        yield m.Say(memento, by=teller, words=found[1][:1].upper() + found[1][1:])


def _sacrifice(jotting: Jotting, table: KalmaTable) -> Iterator[Move]:
    if (found := jotting.find(_SACRIFICE)) and (giver := _subject(jotting, table)):
        for memento in named_in(jotting.text[found.end() :], table.mementoes)[:1]:
            yield m.Sacrifice(memento, by=giver)


CLUES: tuple[Clue[KalmaTable], ...] = (
    *map(Clue, (_sheet, _mementoes, _bowl)),
    Clue(_scene, opens_scene=True),
    *map(Clue, (_parts, _stance, _check, _theft, _account, _sacrifice)),
)
