"""The rolls in the posts of Discord's dice bots, Avrae and Dice Maiden."""

import re
from collections import Counter

from journal.chats.model import Chat, Message, Roll

_AVRAE, _MAIDEN = "261302296103747584", "572301609305112596"
_LONGEST_LINE = 2_000
_DICE = re.compile(r"(?<![a-zA-Z])\d*d(?:\d+|[%F])")

_MENTION = re.compile(r"@(.+?)(?:\s+(?::game_die:|🎲))?\s*$")
_LABEL = re.compile(r"\*\*([^*]+?):?\*\*:?\s*")
_TOTAL = re.compile(r"\*\*Total:?\*\*:?\s*(-?\d+)\s*$")
_ONE_LINE = re.compile(r"(.*) = `(-?\d+)`(.*)")
_FACES = re.compile(r"(\d*d(?:\d+|%)[\w<>=!]*) \(([^()]*)\)")
_CHARACTER = re.compile(r"(.+?) (?:makes|attacks|casts|uses|rolls|takes) ")

_REQUEST = re.compile(r"Request: `\[?([^`]*?)\]?`")
_ROLLER = re.compile(r"(?:🎲|:game_die:)?\s*(?:\*\*(.+?)\*\*|(.+?))\s+(?:Request|Rolls?):")
_LIST = re.compile(r"(~~)?`?\[([^\[\]]*)\]`?")
_RESULT = re.compile(r"(?:Result: `|= \*\*)(-?\d+)(?:`|\*\*)|\*\*(-?\d+)\*\*")
_REASON = re.compile(r"Reason: `([^`]*)`")
_FUDGE = {"+": 1, "-": -1, "": 0}


def read_rolls(message: Message, chat: Chat, roller: str | None = None) -> None:
    """If a dice bot posted this, move its rolls out of its text. The rest is table talk."""
    name = (message.speaker or "").partition("#")[0]
    if message.account == _AVRAE or name == "Avrae":
        rest = _avrae(message, roller)
    elif message.account == _MAIDEN or name == "Dice Maiden":
        rest = _maiden(message, roller)
    else:
        return
    message.text, message.manner = "\n".join(rest).strip(), "chats"
    if any(_DICE.search(line) and re.search(r"[(\[]|\.\.\.", line) for line in rest):
        chat.could_not_read("a roll", f"{name}'s message {message.id}")


def _avrae(message: Message, roller: str | None) -> list[str]:
    lines, rest, title = message.text.split("\n"), [], ""
    if found := _MENTION.match(lines[0][:_LONGEST_LINE]):
        roller, lines = found[1], lines[1:]
    totalled = None
    for index, line in enumerate(lines):
        label = _LABEL.match(line)
        body = line[label.end() if label else 0 : _LONGEST_LINE]
        total = _TOTAL.match(lines[index + 1]) if index + 1 < len(lines) else None
        if not _DICE.search(body):
            if index != totalled:
                rest.append(line)
            if not title and (named := _CHARACTER.match(body)):
                roller, title = named[1], line
            continue
        if one := _ONE_LINE.fullmatch(body):
            expression, value = one[1], one[2]
            rest += filter(None, [one[3].strip()])
        elif total:
            expression, value, totalled = body, total[1], index + 1
        else:
            rest.append(line)
            continue
        name = label[1] if label and label[1] != "Result" else title
        message.rolls.append(_avrae_roll(expression, int(value), name, roller))
    # With no roll, the mention is all that says whom the bot was answering.
    return rest if message.rolls else message.text.split("\n")


def _avrae_roll(expression: str, total: int, label: str, roller: str | None) -> Roll:
    faces: list[int] = []
    dropped = []
    for term in _FACES.finditer(expression):
        at = term.start(2)
        for shown in term[2].split(","):
            # A strike can cover one die or a whole sub-expression, so count those still open.
            if face := re.search(r"\d{1,9}", shown):
                if expression.count("~~", 0, at + face.start()) % 2:
                    dropped.append(len(faces))
                faces.append(int(face[0]))
            at += len(shown) + 1
    formula = re.sub(r"\[[^\]]*\]|~~|\*\*", "", _FACES.sub(r"\1", expression))
    whole = faces and "..." not in expression
    return Roll(
        " ".join(formula.split()),
        faces if whole else None,
        dropped if whole else None,
        total,
        label,
        roller,
    )


def _maiden(message: Message, roller: str | None) -> list[str]:
    rest: list[str] = []
    formula = ""
    if found := _ROLLER.match(message.text[:_LONGEST_LINE]):
        roller = roller or found[1] or found[2]
    reason = _REASON.search(message.text)
    for line in message.text.split("\n"):
        body = _REASON.sub("", line[:_LONGEST_LINE])
        if request := _REQUEST.search(body):
            formula, body = request[1].strip(), body[request.end() :]
        lists, result = _LIST.findall(body), _RESULT.search(body)
        if (lists or (request and result)) and (not formula or _DICE.search(formula)):
            faces, dropped = _maiden_faces(lists)
            total = int(result[1] or result[2]) if result else None
            outcome = body[result.end() :] if result else re.split(r"\]`?~*", body)[-1]
            label = " ".join(filter(None, [reason and reason[1], outcome.strip(" =*`")]))
            message.rolls.append(Roll(formula or "dice", faces, dropped, total, label, roller))
        else:
            rest.append(line)
    return rest


def _maiden_faces(lists: list[tuple[str, str]]) -> tuple[list[int] | None, list[int] | None]:
    """A dropped die is in its list and again in a struck one."""
    faces: list[int] = []
    struck: Counter[int] = Counter()
    for strike, inside in lists:
        for shown in (each.strip(" '\"") for each in inside.split(",")):
            face = int(shown) if re.fullmatch(r"-?[0-9]{1,9}", shown) else _FUDGE.get(shown)
            if face is None:
                return None, None
            if strike:
                struck[face] += 1
            else:
                faces.append(face)
    dropped = []
    for index in reversed(range(len(faces))):
        if struck[faces[index]]:
            struck[faces[index]] -= 1
            dropped.append(index)
    return (faces, dropped[::-1]) if faces else (None, None)
