"""What a log's header says about its session."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple
from uuid import UUID

from msgspec import Struct

from journal import limits
from journal.advice import advise
from journal.engine.dates import read_date
from journal.engine.decider import Meaningless
from journal.engine.game import Game
from journal.engine.names import GM, check_room, closest, fold, suggestion, tidy, unmarked
from journal.engine.table.rules import check_unreserved
from journal.engine.table.state import Roster, Table
from journal.errors import Problem, Refused
from journal.games import GAMES, game_called
from journal.logfile.frontmatter import Field, write_names, write_text

_LANGUAGE = re.compile(r"^language[ \t]*[:：](.*)", re.IGNORECASE | re.MULTILINE)


class Header(Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    game: str
    campaign: str | None = None
    played: str | None = None
    players: tuple[str, ...] = ()
    gm: str | None = None
    house_rules: tuple[str, ...] = ()
    extra: str = ""  # lines with keys that are not ours, as typed

    @property
    def rules(self) -> Game[Any]:
        return game_called(self.game)

    @property
    def language(self) -> str | None:
        """A BCP 47 tag. It is read from `extra`, which is where every release has stored it."""
        found = _LANGUAGE.search(self.extra)
        return language_tag(found[1]) if found else None

    def is_in(self, campaign: str) -> bool:
        return fold(campaign) == fold(self.campaign or "")

    def empty_table(self) -> Table:
        table: Table = self.rules.start(
            Roster.of(self.players, self.gm), frozenset(self.house_rules)
        )
        return table

    def lines(self) -> list[str]:
        texts = {"title": self.title, "game": self.game, "campaign": self.campaign}
        texts |= {"played": self.played, "gm": self.gm}
        names = {"players": self.players, "house rules": self.house_rules}
        return [
            *(f"{key}: {write_text(value)}" for key, value in texts.items() if value),
            *(f"{key}: {write_names(value)}" for key, value in names.items() if value),
            *filter(None, [self.extra]),
        ]


class Edition(NamedTuple):
    """How far a session had got. No two states of a session's text share one."""

    revision: int
    steps: int


class Stamp(Struct, frozen=True):
    """The header lines that speak of this copy, and not of the session."""

    id: str | None = None
    exported_at: Edition | None = None
    as_played: bool = False
    seen_by: str | None = None

    def lines(self) -> list[str]:
        edition = self.exported_at
        values = {
            "as played": "true" if self.as_played else None,
            "seen by": self.seen_by and write_text(self.seen_by),
            "id": self.id,
            "exported at": edition and f"revision {edition.revision}, step {edition.steps}",
        }
        return [f"{key}: {value}" for key, value in values.items() if value]


def read_header(
    fields: list[Field], lacking: str = "the header needs “{}: …”"
) -> tuple[Header, Stamp, list[Problem], list[Problem]]:
    """The header, its stamp, its errors and its warnings.

    Raises `Refused` if it is too broken for the body to be checked against it.
    """
    values: dict[str, Any] = {}
    lines: dict[str, int] = {}
    extra: list[str] = []
    errors: list[Problem] = []
    warnings: list[Problem] = []
    for field in fields:
        key = _SPELLINGS.get(field.key, field.key)
        if key == "id" and not _is_ours(field):
            extra.append(f"note id:{field.value}".rstrip())
        elif key not in _READERS:
            extra.append(field.source)
            if key == "language":
                if not language_tag(field.value):
                    message = "this language is not known; give its code, such as fi or pt-BR"
                    warnings.append(Problem(field.line, "LOG", message))
            elif key in _OF_A_BOOK:
                cause = f"“{field.name}” is kept but not read;"
                warnings.append(Problem.advising(field.line, "LOG", cause, advise("front_matter")))
            elif (guess := closest(key, _READERS)) and abs(len(guess) - len(key)) < 3:
                message = f"“{field.name}” is kept but not read; did you mean “{guess}”?"
                warnings.append(Problem(field.line, "LOG", message))
        elif key in lines:
            errors.append(Problem(field.line, "LOG", f"“{key}” is already on line {lines[key]}"))
        else:
            lines[key] = field.line
            try:
                if field.value.strip() and (value := _READERS[key](field)):
                    values[key.replace(" ", "_")] = value
            except Meaningless as error:
                errors.append(Problem(field.line, error.rule, str(error)))

    game = GAMES.get(values.get("game", ""))
    unread = {error.line for error in errors}
    for key in ("title", "game", *(["players"] if game and game.has_seats else [])):
        if key not in values and lines.get(key) not in unread:
            errors.append(Problem(lines.get(key, 1), "LOG", lacking.format(key)))
    if game is None or (game.has_seats and "players" not in values):
        raise Refused(sorted(errors + warnings, key=lambda problem: problem.line or 0))
    stamp = Stamp(**{key: values.pop(key) for key in Stamp.__struct_fields__ if key in values})
    header = Header(**{"title": "", **values}, extra="\n".join(extra))
    return header, stamp, errors + _against_the_game(header, lines), warnings


def _against_the_game(header: Header, lines: dict[str, int]) -> list[Problem]:
    game, problems = header.rules, []
    for rule in header.house_rules:
        if rule not in game.house_rules:
            message = f"{game.name} has no house rule “{rule}”{suggestion(rule, game.house_rules)}"
            problems.append(Problem(lines["house rules"], "LOG", message))
    if breach := game.seating_problem(len(header.players), frozenset(header.house_rules)):
        problems.append(Problem(lines.get("players", 1), breach.rule, breach.message))
    if header.gm and fold(header.gm) in map(fold, header.players):
        problems.append(Problem(lines["gm"], "LOG", f"{header.gm} cannot be both GM and player"))
    return problems


def language_tag(text: str) -> str | None:
    """From a tag, or from a language's name in English."""
    from babel.core import Locale, get_locale_identifier, parse_locale  # few logs need it

    text, names = text.strip().strip("\"'"), Locale("en").languages
    code = next((code for code, name in names.items() if fold(name) == fold(text)), text)
    try:
        parts = parse_locale(code.replace("-", "_"))
    except ValueError:
        return None
    return get_locale_identifier(parts[:3], sep="-") if parts[0] in names else None


def _title(field: Field, read: Callable[[Field], str] = Field.text) -> str:
    if len(text := read(field)) > limits.TITLE_CHARACTERS:
        message = f"a {field.key} can be at most {limits.TITLE_CHARACTERS} characters"
        raise Meaningless(message, "LIMIT")
    return text


def _game(field: Field) -> str:
    GAMES.require_loadable(name := fold(field.link()))
    if name not in GAMES:
        raise Meaningless(f"there is no game called “{field.text()[:60]}”{suggestion(name, GAMES)}")
    return name


def _players(field: Field) -> tuple[str, ...]:
    players = tuple(map(tidy, field.names()))
    check_room(len(players), "seats", limits.SEATS)
    keys = [fold(player) for player in players]
    for player, key in zip(players, keys, strict=True):
        check_unreserved(player)
        if keys.count(key) > 1:
            raise Meaningless(f"two players are called “{player}”; a name cannot fit two seats")
    return players


def _gm(field: Field) -> str | None:
    name = unmarked(field.link())
    if fold(name) != fold(GM):
        check_unreserved(name)
    return tidy(name) if name else None


def _house_rules(field: Field) -> tuple[str, ...]:
    names = (re.sub(r"[\s_]", "-", fold(name)) for name in field.names())
    return tuple(dict.fromkeys(name for name in names if name != "none"))


def _yes(field: Field) -> bool:
    answer = fold(field.text())
    if answer not in ("true", "yes", "false", "no", ""):
        raise Meaningless(f"“{field.key}” must be true or false")
    return answer in ("true", "yes")


def _edition(field: Field) -> Edition:
    found = re.fullmatch(r"revision ([0-9]{1,9}),? step ([0-9]{1,9})", field.text().casefold())
    if not found:
        raise Meaningless("“exported at” was changed; put it back as it was, or export again")
    return Edition(int(found[1]), int(found[2]))


def _is_ours(field: Field) -> bool:
    """Notes apps give files an `id` too."""
    try:
        return bool(UUID(field.text()))
    except (ValueError, Meaningless):
        return False


_OF_A_BOOK = ("dedication", "epigraph", "cover")
_SPELLINGS = {"houserules": "house rules", "house rule": "house rules", "player": "players"}
_READERS: dict[str, Callable[[Field], object]] = {
    "title": _title,
    "game": _game,
    "campaign": lambda field: _title(field, Field.link),
    "played": lambda field: field.link() and read_date(field.link()),
    "players": _players,
    "gm": _gm,
    "house rules": _house_rules,
    "as played": _yes,
    "seen by": Field.text,
    "id": lambda field: str(UUID(field.text())),
    "exported at": _edition,
}
