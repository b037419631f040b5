"""The page on which a book is edited. It holds one page of one list, however long the book."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from flask import Blueprint, redirect, render_template, request, url_for
from marshmallow import Schema
from msgspec.structs import asdict
from werkzeug.wrappers import Response

from api.http.context import authenticate
from api.http.manuscripts import PARENTS, opened
from api.http.requests import one_of, short
from api.web.page_context import paged, query, segment
from journal import Replay
from projections.lens import Json
from projections.manuscript.editing import Line
from projections.manuscript.manuscript import Manuscript
from projections.manuscript.view import ManuscriptSummary, ManuscriptView
from projections.story.turns import without_quote_marks

blueprint = Blueprint("manuscript_page", __name__)
blueprint.before_request(authenticate)

_ROWS = 100
_WHOLE = "all"
_TABS = {
    "book": "Book",
    "looks": "Needs a look",
    "left-out": "Left out",
    "speakers": "Speakers",
    "front": "Front matter",
    "history": "History",
}


class _Asked(Schema):
    character = short(load_default=None)
    tab = one_of(*_TABS, load_default="book")
    q = short(load_default="")
    at = short(load_default=None)  # a line's key, whose page is wanted
    part = short(load_default=None)  # of a long book: a session's id, or "all"
    cuts = one_of("hidden", load_default=None)


def edit(**subject: str) -> str | Response:
    asked = query(_Asked)
    manuscript = _at_its_part(opened({"character": asked["character"]}, **subject), asked)
    view = ManuscriptView(manuscript)
    summary = view.summary()
    where: dict[str, Any] = {key: segment(name) for key, name in subject.items()}

    def address(endpoint: str = "manuscript_page.edit", **values: Any) -> str:
        kept = {"character": asked["character"], "cuts": asked["cuts"], "part": asked["part"]}
        kept = kept if endpoint == "manuscript_page.edit" else {"character": asked["character"]}
        return url_for(f"{endpoint}_{manuscript.holder}", **where, **kept | values)

    if asked["at"]:
        places = (n for n in _numbers(view) if view.lines[n - 1].key == asked["at"])
        number = next(places, 0)
        if manuscript.part and not number:
            return redirect(address(part=None, at=asked["at"]))
        if manuscript.parts and not asked["part"] and number:
            return redirect(address(part=manuscript.parts_of_lines()[number - 1], at=asked["at"]))
        before = bisect_left(_shown(view, asked), number)
        return redirect(address(page=before // _ROWS + 1, _anchor=asked["at"]))
    everything, show = _listed(view, summary, asked)
    page = paged(everything, _ROWS)
    return render_template(
        "manuscript/page.html",
        manuscript=manuscript,
        summary=summary,
        title=summary.matter["title"] or _title(manuscript),
        asked=asked,
        tabs=_TABS,
        looks=_looks(manuscript, summary),
        parts=_parts(manuscript),
        page=page,
        rows=[show(row) for row in page.rows],
        address=address,
        api=address("manuscripts.summary", character=None).removeprefix(request.script_root),
        home=url_for("replay.show" if "id" in where else "campaign_pages.overview", **where),
    )


for _holder, _parent in PARENTS.items():
    blueprint.add_url_rule(f"{_parent}/manuscript", f"edit_{_holder}", edit)


def _at_its_part(manuscript: Manuscript, asked: Json) -> Manuscript:
    """A long book is read a session at a time, but its lists and searches cover all of it."""
    is_reading = asked["tab"] == "book" and not asked["q"]
    if not manuscript.parts or not (is_reading or asked["tab"] == "front"):
        return manuscript
    if asked["part"] == _WHOLE or (asked["at"] and not asked["part"]):
        return manuscript
    return manuscript.at(asked["part"] or manuscript.parts[0].session)


class _Part(NamedTuple):
    numbers: str  # of its evenings in the campaign, which a character's book may join late
    name: str


def _parts(manuscript: Manuscript) -> dict[str, _Part]:
    """Number and name each part, by its session's id, as the campaign's pages do its evenings."""
    if isinstance(scope := manuscript.subject, Replay):
        return {}
    parts = {}
    for summary in manuscript.parts:
        own = scope.evenings.of(summary.session)
        first, last = own[0].number, own[-1].number
        numbers = str(first) if first == last else f"{first}–{last}"
        parts[summary.session] = _Part(numbers, own[0].name if len(own) == 1 else summary.title)
    return parts


def _looks(manuscript: Manuscript, summary: ManuscriptSummary) -> int:
    """Count the edits that need a look. A part cannot tell what the whole book has set aside."""
    if not manuscript.part:
        return len(summary.needs_a_look) + len(summary.set_aside)
    parts = manuscript.parts_of_lines()
    return sum(parts[line.number - 1] == manuscript.part for line in summary.needs_a_look)


def _listed(
    view: ManuscriptView, summary: ManuscriptSummary, asked: Json
) -> tuple[Sequence[Any], Callable[[Any], object]]:
    """Return a tab's whole list, and the function that makes a row from one of its items."""
    match asked["tab"]:
        case "book" if asked["q"]:
            return view.numbers(asked["q"]), view.line
        case "book":
            before = _lines_before(view)
            return _shown(view, asked), lambda number: _row(view, number, before[number])
        case "looks":
            return [*summary.needs_a_look, *summary.set_aside], asdict
        case "left-out":
            return view.left_out_numbers(asked["q"]), view.left_out
        case "speakers":
            return view.speakers(), asdict
        case "history":
            return list(reversed(view.manuscript.revisions)), view.revision
    return [], asdict


def _shown(view: ManuscriptView, asked: Json) -> list[int]:
    """List the numbers of the lines that put something on a page."""
    photographs = view.manuscript.generated.book.photographs
    # A title in the front matter stands in for the only story's.
    retitled = "title" in view.manuscript.edits.matter and _is_one_story(view.manuscript)

    def shows(line: Line) -> bool:
        if line.mark:
            return not (line.mark == "cut" and asked["cuts"] and not line.look)
        if line.part == "passage":
            return line.passage.kind != "picture" or ("memento", line.text) in photographs
        return line.part == "chapter" or bool(line.text)

    return [n for n in _numbers(view) if shows(view.lines[n - 1]) and not (retitled and n == 1)]


def _numbers(view: ManuscriptView) -> Sequence[int]:
    """List the numbers of the lines of the part that is open, or of the whole book."""
    if not (part := view.manuscript.part):
        return range(1, len(view.lines) + 1)
    return [n for n, own in enumerate(view.manuscript.parts_of_lines(), 1) if own == part]


def _lines_before(view: ManuscriptView) -> dict[int, str]:
    """Find what a chapter would follow if it started at each line, by the line's number.

    A place for a missing photograph is passed over, since the whole book may have it elsewhere.
    """
    photographs, before, last = view.manuscript.generated.book.photographs, {}, None
    for number in _numbers(view):
        line = view.lines[number - 1]
        before[number] = last or line.key
        if line.passage.kind != "picture" or line.mark or ("memento", line.text) in photographs:
            last = line.key
    return before


def _row(view: ManuscriptView, number: int, before: str) -> Json:
    row = asdict(view.line(number))
    quoted = row["kind"] == "prose" and row["text"].startswith("> ")
    return row | {
        "before": before,
        "kind": "account" if quoted else row["kind"],
        "reads": without_quote_marks(row["text"]) if quoted else row["text"],
    }


def _title(manuscript: Manuscript) -> str:
    if _is_one_story(manuscript):
        return manuscript.edited.lines[0].text
    return manuscript.generated.book.title


def _is_one_story(manuscript: Manuscript) -> bool:
    book = manuscript.generated.book
    return [story.title for story in book.stories] == [book.title]
