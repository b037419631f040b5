"""BCDice's commands and answers: `command label (FORMULA) ＞ … ＞ total ＞ outcome`."""

import re
from typing import NamedTuple
from unicodedata import normalize

from journal.importers.chat.message import Roll

_ARROW = " ＞ "
_HIDDEN = "シークレットダイス"
_MOST_REPEATS = 100  # each roll is given the whole label
_REPEAT = re.compile(r"(s?)(?:x|rep|repeat)\d+ ", re.IGNORECASE)
_NUMBERED = re.compile(r"(?:^|\s)#\d+\s")
# Each game has commands of its own, but these are known even when they got no answer.
_COMMAND = re.compile(
    r"\(*\d*d\d|\d+[bru]\d|\d+dx?(?![a-z])|[a-z\d+-]{1,12}[<>]=|cc[b\d(+-]*$|(?:res|cbr)b?\("
    r"|k\d+(?:$|[+@\[-])|choice\d*(?:$|[\[(])",
    re.IGNORECASE,
)
_COUNTER_COMMAND = re.compile(r":[^\s:+=-]{1,40}[+=-][\d({]")
# A game's own command is one word of ASCII, and an S before any command makes it secret.
_GAMES_OWN = re.compile(r"(?=[^A-Za-z]*[A-Za-z])[!-~]+")
_LETTERS = re.compile(r"[A-Z]*")
_SCENE_TABLE = "ST"  # no game has a command T, of which this could be the secret form
_ALWAYS_SECRET = re.compile(r"BIO\d*|ZMB(?:\+\d+)?")  # in Dice of the Dead
_TERM = re.compile(r"\d+D\d+(?:([KD][HL])(\d{1,9}))?")
_DICE = re.compile(r"\d[DBRU]\d")
_ONE_DIE = re.compile(r"1?D\d+(?:[<>=].*)?")
_NUMBER = re.compile(r"-?\d{1,18}")
_NUMBERS = re.compile(r"\d{1,9}(?:, ?\d{1,9})*")
_FACES = re.compile(rf"[\d:]\[({_NUMBERS.pattern})\]")


class Throw(NamedTuple):
    """It has no rolls if the answer is a word, as of a choice or a table, or there is none."""

    rolls: list[Roll]
    secret: bool


def throw_in(text: str, answer: str = "") -> Throw | None:
    """`None` if this is not meant for the bot. Without an `answer`, the text may end with one."""
    if text.startswith(_HIDDEN) and not text.removeprefix(_HIDDEN).strip("? "):
        return Throw([], secret=True)
    typed, answers = (text, _answers(answer)) if answer else _parted(text)
    command, label = _command(typed)
    secret = _is_secret(command, answers[0] if answers else "")
    bare = command[1:] if secret and command[0] in "sS" else command
    if not answers:
        known = _COMMAND.match(bare) or _COUNTER_COMMAND.match(command)
        return Throw([], secret) if known or (secret and _may_be_answered(command, label)) else None
    rolls = [roll for each in answers[:_MOST_REPEATS] if (roll := _roll(each, bare, label))]
    whole = len(rolls) == len(answers) and "choice" not in command.lower()
    return Throw(rolls if whole else [], secret)


def _is_secret(command: str, answer: str) -> bool:
    """A log does not name its game, so a command with an S is public only if that can be shown."""
    command = command.upper()
    if not command.startswith("S"):
        return bool(_ALWAYS_SECRET.fullmatch(command))
    name = _LETTERS.findall(command)[0]
    # An answer that repeats the command leaves out the S of secrecy.
    repeated = len(name) > 1 and _LETTERS.findall(answer.upper().removeprefix("("))[0] == name
    return not (repeated or command == _SCENE_TABLE)


def _may_be_answered(command: str, rest: str) -> bool:
    """Whether these could be a command and an answer in a form of the game's own."""
    if _ARROW in rest and not (command.isascii() and command.istitle() and command.isalpha()):
        return True
    if not (rest and _GAMES_OWN.fullmatch(command)):
        return False
    numbered = any(map(str.isdigit, command))
    has_number = any(map(str.isdigit, rest))
    if rest.isascii():  # where the first word of a sentence is ASCII too
        return has_number and (numbered or command.isupper())
    # A table may answer with only a name. Shorter words, such as SAN and STR, are abilities.
    is_table = len(command) > 3 and not command.istitle()
    return numbered or has_number or is_table or any(mark in rest for mark in "＞→：:")


def _command(typed: str) -> tuple[str, str]:
    """The command, in ASCII and without its count of repeats, and the label after it."""
    words = " ".join(typed.split())
    secret = ""
    if repeat := _REPEAT.match(words):
        secret, words = repeat[1], words[repeat.end() :]
    command, _, label = words.partition(" ")
    label = " ".join(re.sub("[【】]", " ", label).split())
    return secret + normalize("NFKC", command[:200]), label


def _answers(text: str) -> list[str]:
    return [each.strip() for each in _NUMBERED.split(text) if each.strip()]


def _parted(text: str) -> tuple[str, list[str]]:
    """What was typed, and the answers that follow it. People type arrows too."""
    before, arrow, _ = text.partition(_ARROW)
    if not arrow:
        return text, []
    command, bracket = _command(before)[0], _last_bracket(before)
    formula = before[bracket] if bracket else ""
    shouted_or_numbered = command.isupper() or any(map(str.isdigit, command))
    games_own = (command.isascii() and any(map(str.isdigit, formula))) or (
        _GAMES_OWN.fullmatch(command)
        and shouted_or_numbered
        and (bracket or any(map(str.isdigit, before)))
    )
    if not (games_own or _DICE.search(formula) or _COMMAND.match(command.lstrip("sS"))):
        return text, []
    if numbered := _NUMBERED.search(before):
        start = numbered.start()
    else:
        start = bracket.start if bracket else before.rfind(" ") + 1
    return text[:start], _answers(text[start:])


def _last_bracket(text: str) -> slice | None:
    end, depth = text.rfind(")"), 0
    for index in range(end, -1, -1):
        depth += {")": 1, "(": -1}.get(text[index], 0)
        if not depth:
            return slice(index, end + 1)
    return None


def _roll(answer: str, command: str, label: str) -> Roll | None:
    head, *steps = (" ".join(each.split()) for each in answer.split(_ARROW))
    if not steps:
        return None
    bracket = _last_bracket(head)
    formula = head[bracket][1:-1] if bracket else command
    last = max((n for n, step in enumerate(steps) if _NUMBER.fullmatch(step)), default=None)
    total = None if last is None else int(steps[last])
    faces, dropped = _faces(formula, steps[0], total)
    if total is None and not faces:
        return None
    outcome = ", ".join(steps[(last or 0) + 1 :])
    label = f"{label} ({outcome})" if label and outcome else label or outcome
    return Roll(formula, faces or None, dropped if faces else None, total, label)


def _faces(formula: str, thrown: str, total: int | None) -> tuple[list[int], list[int]]:
    """With the places of those that were dropped."""
    if not _NUMBERS.fullmatch(thrown):
        groups = [[int(face) for face in each.split(",")] for each in _FACES.findall(thrown)]
        return [face for group in groups for face in group], _filtered_out(formula, groups)
    faces = [int(each) for each in thrown.split(",")]
    if _ONE_DIE.fullmatch(formula) and total in faces:
        # Bonus and penalty dice give several results, of which one counts.
        kept = faces.index(total)
        return faces, [place for place in range(len(faces)) if place != kept]
    return faces if len(faces) > 1 else [], []


def _filtered_out(formula: str, groups: list[list[int]]) -> list[int]:
    """The places of the faces that KH, KL, DH and DL drop. Each term has a group of faces."""
    terms = _TERM.findall(formula[:1000])
    if len(terms) != len(groups):
        return []
    dropped, start = list[int](), 0
    for (rule, count), group in zip(terms, groups, strict=True):
        if rule:
            places = sorted(range(len(group)), key=group.__getitem__, reverse=rule[1] == "H")
            out = places[int(count) :] if rule[0] == "K" else places[: int(count)]
            dropped += (start + place for place in sorted(out))
        start += len(group)
    return dropped
