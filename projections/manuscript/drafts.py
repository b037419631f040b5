"""A book as a Markdown file, for people who edit in their own editor."""

from dataclasses import dataclass
from typing import NamedTuple

from journal import Archive, limits
from journal.engine.decider import Meaningless
from journal.engine.names import suggestion
from journal.errors import Problem, TooLarge, refusal
from journal.filenames import file_name
from journal.logfile import frontmatter
from journal.logfile.frontmatter import Field, write_text
from journal.logfile.text_file import read_text
from journal.manuscript.edits import Edits
from projections.manuscript import blocks
from projections.manuscript.changes import MATTER
from projections.manuscript.manuscript import Manuscript, open_manuscript
from projections.manuscript.origin import Origin
from projections.manuscript.record import Record

_KEYS = ("session", "campaign", "character", "drafted", *MATTER)


@dataclass(frozen=True)
class Draft:
    """`pictures` belong beside it, under the names by which its text knows them."""

    text: str
    name: str
    pictures: dict[str, bytes]


def draft(manuscript: Manuscript) -> Draft:
    """The whole book with its edits so far. It holds only what a spectator sees."""
    pictures: dict[str, bytes] = {}

    def file_of(digest: str) -> str:
        picture, media_type = manuscript.archive.picture(manuscript.stream.id, digest)
        name = blocks.picture_name(digest) + (".png" if media_type == "image/png" else ".jpg")
        pictures[name] = picture
        return name

    lines = blocks.in_a_draft(manuscript.edited.lines)
    matter = public_matter(manuscript.edits, manuscript.record)
    if "cover" in matter:
        matter["cover"] = file_of(matter["cover"])
    subject = {manuscript.holder: manuscript.of, "character": manuscript.character}
    head = [
        *(f"{key}: {write_text(matter[key])}" if key in matter else f"{key}:" for key in MATTER),
        *(f"{key}: {write_text(value)}" for key, value in subject.items() if value),
        f"drafted: {Origin.of(manuscript, lines)}",
    ]
    body = (
        blocks.write(line, file_of(line.passage.picture[1]) if line.passage.picture else "")
        for line in lines
    )
    text = "\n\n".join(["\n".join(["---", *head, "---"]), *body]) + "\n"
    title = matter.get("title", manuscript.generated.book.title)
    return Draft(text, file_name(f"{title} draft", "md"), pictures)


def public_matter(edits: Edits, record: Record) -> dict[str, str]:
    return {key: text for key, text in edits.matter.items() if not record.gives_away(text)}


class Returned(NamedTuple):
    """A draft as its editor saved it."""

    fields: dict[str, Field]
    origin: Origin
    entries: list[blocks.Entry]
    warnings: list[Problem]

    def value(self, key: str) -> str:
        field = self.fields.get(key)
        try:
            return field.lines() if field else ""
        except Meaningless as error:
            raise refusal(str(error), self.line(key), "DRAFT") from None

    def line(self, key: str) -> int:
        return self.fields[key].line if key in self.fields else 1

    def manuscript(self, archive: Archive) -> Manuscript:
        session, campaign, character = (self.value(key) or None for key in _KEYS[:3])
        return open_manuscript(archive, session=session, campaign=campaign, character=character)


def read_draft(data: bytes | str, encoding: str | None = None) -> Returned:
    if len(data) > limits.DRAFT_BYTES:
        raise TooLarge(f"a draft can be at most {limits.DRAFT_BYTES // 2**20} MB")
    text, warnings = read_text(data, encoding)
    if not text.lstrip().startswith("---"):
        raise refusal("a draft starts with the front matter that `draft` gave it", 1, "DRAFT")
    found, body, first = frontmatter.split(text)
    if not any(field.key == "drafted" for field in found):
        raise refusal("this has no “drafted:” line, so it is not a book's draft", 1, "DRAFT")
    fields: dict[str, Field] = {}
    for field in found:
        if field.key == "#" or not field.value.strip():
            continue
        if field.key in fields:
            message = f"“{field.key}” is already on line {fields[field.key].line}"
            raise refusal(message, field.line, "DRAFT")
        if field.key not in _KEYS:
            message = f"“{field.name}” is not read{suggestion(field.key, _KEYS)}"
            warnings.append(Problem(field.line, "DRAFT", message))
        fields[field.key] = field
    if ("session" in fields) == ("campaign" in fields):
        raise refusal("a draft names either its “session:” or its “campaign:”", 1, "DRAFT")
    origin = Origin.read(next(field for field in found if field.key == "drafted"))
    return Returned(fields, origin, blocks.read(body, first), warnings)
