"""Solo journals in Lonelog, Roberto Bisceglie's notation. Its at-signs are not ours."""

import re
from collections.abc import Iterator
from itertools import groupby

from journal.games.freeform.kinds import Kind
from journal.importers.chat.message import Message, Roll, Tally
from journal.importers.importer import Claim, Export, Fit
from journal.importers.notes import Notes
from journal.importers.notes.evenings import date_in
from journal.importers.notes.markup import bookkeeping, card, plain_message, rolled, shown
from journal.importers.notes.reader import NoteReader
from journal.importers.unknown_formats import why_not_notes

# Lonelog's tags, such as `[N:Jonah|friendly]` and `[PC:Alex|HP-2]`.

TAG = re.compile(r"(?<!\[)\[#?(?P<type>[A-Z][A-Za-z]{0,15}):(?P<body>[^\[\]]*+)\](?![\](])")

_SPACED_TAG = re.compile(f"(?P<space> ?){TAG.pattern}")
_NAMED = ("N", "L", "PC", "F")
_STAT = re.compile(r"([^\W\d][\w ]{0,40}?)(?:[ :]+|(?=[+-]))([+-]?)(\d{1,12})(?:/\d+)?")
_LOOK_AROUND = 200


def untagged(line: str) -> str:
    """Remove a line's tags. One that is part of its sentence leaves its name behind."""

    def name_or_nothing(tag: re.Match[str]) -> str:
        name = tag["body"].partition("|")[0].strip()
        before = line[max(tag.start() - _LOOK_AROUND, 0) : tag.start()].rstrip()
        after = line[tag.end() : tag.end() + 3].lstrip()
        ends_it = before[-1:].isalpha() and tag["type"] in _NAMED and name not in before
        is_a_word = (after[:1].islower() or ends_it) and not _STAT.fullmatch(name)
        return f"{tag['space']}{name}" if is_a_word else ""

    return _SPACED_TAG.sub(name_or_nothing, line).strip()


class Sheets:
    """The player characters' numbers, which a tag may set or change."""

    def __init__(self) -> None:
        self.hero: str | None = None  # the first of them
        self._values: dict[tuple[str, str], int] = {}

    def update(self, tag: re.Match[str]) -> Iterator[Tally]:
        if tag["type"] != "PC":
            return
        fields = [field.strip() for field in re.split(r"[|,\n]", tag["body"])]
        # A lone hero's name may be left out, as in [PC:HP 6].
        name = self.hero if _STAT.fullmatch(fields[0]) else fields.pop(0)
        self.hero = self.hero or name or None
        for field in fields:
            stat = _STAT.fullmatch(field) or _STAT.fullmatch(field.partition(":")[2].strip())
            if not (name and stat):
                continue
            counter, sign, amount = stat.groups()
            key = name, counter.casefold()
            if not sign or key in self._values:
                self._values[key] = int(sign + amount) + (self._values[key] if sign else 0)
                yield Tally(counter, self._values[key], name)


# Lonelog's rolls, which are written freely: `Stealth d6=5 vs TN 4 -> Success`, `5≥4 S`.

_NUMBER = r"-?\d{1,9}(?![\dd])"
_DICE = re.compile(
    r"(?<![\w.])(?P<formula>(?P<count>\d{0,3})d(?:\d{1,4}|F|%)(?:[a-z!]{1,2}\d{0,2})?"
    r"(?: ?[+-] ?\w{1,30}){0,8})(?:[<>]=?\d{1,4}(?=\[))?"
    r" ?(?:\[(?P<bracket>[^\[\]]{0,200})\])?(?: ?[+-]\d{1,4})? ?(?:=(?!>)|->|:) ?"
    rf"(?P<numbers>{_NUMBER}(?: ?[,+] ?{_NUMBER}){{0,99}})(?: ?= ?(?P<sum>{_NUMBER}))?"
    r"(?P<more> ?\+ ?(?!\d*d\d)\w)?"
)
_BARE = re.compile(rf"(?<![\w+-])({_NUMBER}) ?(?:\[[^\[\]]*+\] ?)?(?:[≥≤<>]|vs\b)")
_FACES = re.compile(r"[\d, ]+")


def rolls_in(text: str, *, surely: bool) -> list[Roll]:
    """Find the rolls, and label the first with the text. With `surely`, a bare number counts."""
    rolls = [_roll(found) for found in _DICE.finditer(text)]
    if surely and not rolls and (bare := _BARE.search(text)):
        rolls = [Roll("dice", None, None, int(bare[1]))]
    if rolls:
        rolls[0].label = text.replace("->", "→")
    return rolls


def _roll(found: re.Match[str]) -> Roll:
    formula, count = found["formula"], int(found["count"] or 1)
    numbers = _numbers(found["numbers"])
    faces = None
    if _FACES.fullmatch(found["bracket"] or ""):
        faces = _numbers(found["bracket"])
    elif "," in found["numbers"] or (
        len(numbers) == count and (count > 1 or re.fullmatch(r"1?d\d+", formula))
    ):
        faces = numbers
    # There is no total if the dice are only listed, or a stat is added by its name.
    total = None if "," in found["numbers"] or found["more"] else sum(numbers)
    return Roll(formula, faces, [], int(found["sum"]) if found["sum"] else total)


def _numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"-?\d{1,9}", text)]


# A journal is a note in which some lines are actions, questions, rolls and consequences.

_SCENE = r"(?:T\d++-)?S\d++[a-z]?(?:\.\d++)?"
_NUMBERED = re.compile(rf"{_SCENE}(?:$|[:.]? ++)|\w++ \d++ (?=\*)")
_LINES = re.compile(
    rf"(?P<scene>{_SCENE}(?:$| ++(?:\[[^\[\]]*+\] ++)?\*[^*]++\*| (?=[@?])))"
    r"|(?P<banner>===.*===$)"
    r"|(?P<field>\[[A-Z][\w ]{0,20}\](?: {2,}|$)|\[Date\] |\*\*(?:Recap|Goals):)"
    r"|(?P<marker>\[/?[A-Z ]++\]|--- [A-Z ]+ ---$|(?:Rd?|Tn)\d++$)"
    r"|(?P<speech>(?:PC|N) ?(?:\((?P<who>[^()]*+)\))?: )"
    r"|(?P<symbols>(?:(?:Rd?|Tn)\d++ )?(?:[@?]|=>|->|(?:d|tbl|gen):))"
    r"|(?P<tags>(?:\[#?\w++:[^\[\]]*+\] *+)++(?:=>|\([^()]*+\)$))"
    r"|(?P<result>[\w -]{1,30}: \d*d\d++=)"
    r"|(?P<talk>\([^()]*+\)$)"
)
_SYMBOL = re.compile(
    r"^[@?]|(?<!\S)(?:=>|(?:d|tbl|gen):"
    r"|@(?=[\w(]| [A-Z])|\?(?=\w| \w[^?]{0,200}\w\?))"  # within a line, these may be punctuation
)
# Some write a roll's outcome, or a table's result, with the arrow of a consequence.
_OUTCOME = re.compile(
    r"^((?:tbl|gen):(?:(?!->|=>).)*+"
    r"|d:(?:(?!->|=>).)*+(?==> *+(?:\w++ )?(?:hit|miss|success|fail|failure)!?$))=>",
    re.IGNORECASE,
)
_NOTE = re.compile(
    r" ?\((?:note|reflection|house rule|reminder|question|meta):(?:[^()]|\([^()]*+\))*+\)",
    re.IGNORECASE,
)
_ACTOR = re.compile(r"\(([^()]*+)\)")
_THIRD_PERSON = re.compile(r"[A-Za-z][a-z]*[^su\W]s\b")
_OWN_SUBJECT = re.compile(r"(?:I|He|She|They|We|It|The|My)\b")
_EXCERPT = re.compile(r"^[ \t]*+(?:\\---|---\\)", re.MULTILINE)
_ARROW = re.compile(r"\n[ \t]*+(?=-\\?>)")
_RUN_ON = re.compile(r"(?<![.!?>\s]) *+\n[ \t]++(?=[a-z]++[ ,.])")
_OLD_ACTION = re.compile(r"^> (?=\w)", re.MULTILINE)  # before the at-sign was taken up
_ESCAPE = re.compile(r"\\(?=[\[\]>])")


class LonelogReader(NoteReader):
    format = "lonelog"

    def __init__(self) -> None:
        super().__init__()
        self._sheets = Sheets()
        self._actor: str | None = None  # who last acted, and so rolls
        self._table = False  # whether a table's entries may follow

    def front_matter(self, text: str) -> Iterator[Message]:
        yield from super().front_matter(text)
        yield from self._cast(self.properties.get("pcs", ""))

    def _cast(self, pcs: str) -> Iterator[Message]:
        yield from self._tags(pcs)
        first = re.split(r"[,;(\[\n]", shown(pcs).lstrip("-[ "))[0].strip("]\"' ")
        self._sheets.hero = self._sheets.hero or first or None

    def heading(self, text: str, title: str | None = None) -> Iterator[Message]:
        title = shown(TAG.sub("", text))
        if number := _NUMBERED.match(title):
            title = title[number.end() :].strip("*_ ") or number[0].strip()
        return super().heading(text, title)

    def fence(self, language: str, text: str) -> Iterator[Message]:
        if language not in ("", "lonelog", "text", "txt", "markdown", "md"):
            yield from super().fence(language, text)
            return
        for paragraph in re.split(r"\n[ \t]*+\n", _OLD_ACTION.sub("@ ", _RUN_ON.sub(" ", text))):
            yield from self.paragraph(paragraph)

    def paragraph(self, text: str, bullet: str = "") -> Iterator[Message]:
        text = _ESCAPE.sub("", _EXCERPT.sub("", _ARROW.sub(" ", text)))
        text = TAG.sub(lambda tag: re.sub(r"\n[ \t|]*+", "|", tag[0]), text)
        lines = [_bare(line) for line in text.split("\n") if line.strip()]
        self._table = False
        for is_notation, run in groupby(lines, lambda line: bool(_LINES.match(line))):
            if is_notation:
                for line in run:
                    yield from self._notation(line)
            elif self._table:
                yield card("Table", "\n".join(run))
            else:
                prose = list(run)
                story = "\n".join(untagged(_NOTE.sub("", line)) for line in prose)
                yield from super().paragraph(story, bullet)
                yield from self._asides("\n".join(prose))

    def _notation(self, line: str) -> Iterator[Message]:
        found = _LINES.match(line)
        self._table = False
        match found and found.lastgroup:
            case "scene" if found:
                yield from self.heading(found[0].strip())
                yield from self._symbols(line[found.end() :])
            case "banner":
                name, _, title = line.strip("= ").partition("Campaign Log:")
                self.chat.title = self.chat.title or title.strip() or None
                yield from self.heading(name or title)
            case "field" | "marker":
                self.date(date_in(line) if line.startswith("[Date]") else None)
                yield bookkeeping(line)
                if line.startswith("[PCs]"):
                    yield from self._cast(line.removeprefix("[PCs]"))
            case "speech" if found:
                who = (found["who"] or "").partition(",")[0].strip()
                speaker = who or (self._sheets.hero if line.startswith("PC") else None)
                manner = (found["who"] or "").partition(",")[2].strip()
                said = (f"({manner}) " if manner else "") + line[found.end() :]
                yield from self._story_line(said, Kind.SPEECH, speaker)
            case "talk":
                yield plain_message(Kind.TABLE_TALK, line[1:-1])
            case "result":
                yield from self._rolls(line, None)
            case _:
                yield from self._symbols(line)

    def _symbols(self, line: str) -> Iterator[Message]:
        line = _OUTCOME.sub(r"\1->", line.strip())
        masked = _NOTE.sub(_blanked, TAG.sub(_blanked, line))
        signs = list(_SYMBOL.finditer(masked))
        ends = [*(sign.start() for sign in signs), len(line)]
        if opening := line[: ends[0]].strip():
            yield from self._rolls(opening, None)
        for sign, end in zip(signs, ends[1:], strict=True):
            text = line[sign.end() : end].strip()
            match sign[0]:
                case "@":
                    yield from self._action(text)
                case "=>":
                    yield from self._story_line(text, Kind.NARRATION, None)
                case "?":
                    self._actor = None
                    question = card("Oracle", text.replace("->", "→"))
                    question.rolls = rolls_in(text.partition("->")[2].strip(), surely=False)
                    yield question
                case "d:":
                    yield from self._rolls(text, self._actor or self._sheets.hero)
                case _:
                    self._table = "->" not in text and "=" not in text
                    yield from self._rolls(text, None)

    def _action(self, text: str) -> Iterator[Message]:
        self._actor = actor = self._sheets.hero
        if named := _ACTOR.match(text):
            first, *others = (name.strip() for name in re.split("[+>]", named[1]))
            self._actor = actor = first or actor
            text = text[named.end() :].strip()
            if any(other not in text for other in others):
                text += f" (with {', '.join(others)})"
        text, arrow, outcome = text.partition("->")
        # A story puts the name before an action, and most are written as orders: "Pick the lock".
        if actor and text.startswith(f"{actor} "):
            text = text.removeprefix(actor)
        elif actor and _THIRD_PERSON.match(text):
            text = text[0].lower() + text[1:]
        elif actor and text and not _OWN_SUBJECT.match(text):
            text = f"— {text}"
        yield from self._story_line(text, Kind.ACTION, actor)
        if arrow:
            yield from self._rolls(arrow + outcome, actor)

    def _story_line(self, text: str, kind: Kind, speaker: str | None) -> Iterator[Message]:
        yield from self.words(untagged(_NOTE.sub("", text)), kind, speaker)
        yield from self._asides(text)

    def _rolls(self, text: str, roller: str | None) -> Iterator[Message]:
        if rolls := rolls_in(TAG.sub("", text).strip(), surely=True):
            yield from (rolled(roll, roller) for roll in rolls)
        elif rest := TAG.sub("", text).strip():
            yield bookkeeping(rest)
        yield from self._tags(text)

    def _asides(self, text: str) -> Iterator[Message]:
        yield from (
            plain_message(Kind.TABLE_TALK, note.strip()[1:-1]) for note in _NOTE.findall(text)
        )
        yield from self._tags(_NOTE.sub("", text))

    def _tags(self, text: str) -> Iterator[Message]:
        if tags := list(TAG.finditer(text)):
            message = bookkeeping(" ".join(tag[0] for tag in tags))
            message.tallies = tuple(tally for tag in tags for tally in self._sheets.update(tag))
            yield message


def _bare(line: str) -> str:
    """Strip a line of its spaces, and of the backticks that notation may be set in."""
    line = line.strip()
    return line[1:-1] if line.count("`") == 2 and line[0] == line[-1] == "`" else line


def _blanked(found: re.Match[str]) -> str:
    return "_" * len(found[0])


# Recognising a journal.

_MARKS = re.compile(
    r"^[ \t`]*+(?:(?P<action>@[ (])|(?P<question>\? )|(?P<fence>(?<=```)lonelog))"
    r"|(?<![^\s`])(?:(?P<consequence>=> )|(?P<roll>(?:d|tbl|gen): ?\S))"
    r"|(?P<tag>\[#?(?:N|L|E|PC|Thread|Clock|Track|Timer):\S)"
    r"|^[# ]*+(?P<scene>S\d++ \*)",
    re.MULTILINE,
)
_DISTINCTIVE = {"roll", "tag", "scene", "fence"}  # any notes may have arrows and questions


class Lonelog(Notes):
    label = "Lonelog"
    formats = {"lonelog": LonelogReader.read}

    def detect(self, export: Export) -> Claim | None:
        marks = {mark.lastgroup for mark in _MARKS.finditer(export.head)}
        is_ours = (len(marks) > 1 and marks & _DISTINCTIVE) or marks >= {"action", "consequence"}
        if is_ours and not why_not_notes(export.head, []):
            return Claim("lonelog", Fit.LIKELY)
        return None
