"""The page on which a book is edited. It holds one page of one list, however long the book."""

import re
from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import Any

from flask import Blueprint, redirect, render_template, request, url_for
from marshmallow import Schema
from msgspec.structs import asdict
from werkzeug.wrappers import Response

from api.http.context import authenticate
from api.http.manuscripts import PARENTS, opened
from api.http.requests import one_of, short
from api.web.page_context import paged, query, segment
from projections.lens import Json
from projections.manuscript.editing import Line
from projections.manuscript.manuscript import Manuscript
from projections.manuscript.view import ManuscriptSummary, ManuscriptView

blueprint = Blueprint("manuscript_page", __name__)
blueprint.before_request(authenticate)

_ROWS = 100
_QUOTE_MARK = re.compile(r"^> ?", re.MULTILINE)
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
    cuts = one_of("hidden", load_default=None)


def edit(**subject: str) -> str | Response:
    asked = query(_Asked)
    manuscript = opened(asked, **subject)
    view = ManuscriptView(manuscript)
    summary = view.summary()
    where: dict[str, Any] = {key: segment(name) for key, name in subject.items()}

    def address(endpoint: str = "manuscript_page.edit", **values: Any) -> str:
        kept = {"character": asked["character"], "cuts": asked["cuts"]}
        kept = kept if endpoint == "manuscript_page.edit" else {"character": asked["character"]}
        return url_for(f"{endpoint}_{manuscript.holder}", **where, **kept | values)

    if asked["at"]:
        places = (n for n, line in enumerate(view.lines, 1) if line.key == asked["at"])
        before = bisect_left(_shown(view, asked), next(places, 0))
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
        page=page,
        rows=[show(row) for row in page.rows],
        address=address,
        api=address("manuscripts.summary", character=None).removeprefix(request.script_root),
        home=url_for("replay.show" if "id" in where else "campaign_pages.overview", **where),
    )


for _holder, _parent in PARENTS.items():
    blueprint.add_url_rule(f"{_parent}/manuscript", f"edit_{_holder}", edit)


def _listed(
    view: ManuscriptView, summary: ManuscriptSummary, asked: Json
) -> tuple[Sequence[Any], Callable[[Any], object]]:
    """Return a tab's whole list, and the function that makes a row from one of its items."""
    match asked["tab"]:
        case "book" if asked["q"]:
            return view.numbers(asked["q"]), view.line
        case "book":
            return _shown(view, asked), lambda number: _row(view, number)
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

    return [n for n, line in enumerate(view.lines, 1) if shows(line) and not (retitled and n == 1)]


def _row(view: ManuscriptView, number: int) -> Json:
    row = asdict(view.line(number))
    quoted = row["kind"] == "prose" and row["text"].startswith("> ")
    return row | {
        "before": view.lines[max(number - 2, 0)].key,
        "kind": "account" if quoted else row["kind"],
        "reads": _QUOTE_MARK.sub("", row["text"]) if quoted else row["text"],
    }


def _title(manuscript: Manuscript) -> str:
    if _is_one_story(manuscript):
        return manuscript.edited.lines[0].text
    return manuscript.generated.book.title


def _is_one_story(manuscript: Manuscript) -> bool:
    book = manuscript.generated.book
    return [story.title for story in book.stories] == [book.title]
