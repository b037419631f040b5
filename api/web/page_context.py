"""What every page starts from: its session, its addresses and its place in a long list."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from flask import g, request, url_for
from marshmallow import EXCLUDE, Schema, ValidationError
from werkzeug.exceptions import BadRequest

from api.http.context import open_replay
from api.http.requests import View, count
from journal import Replay
from journal.session.aggregate import Session
from projections.model.text import id_of

# What every page of a session starts from.


class PageView(View):
    of = count()


def query(schema: type[Schema] = View) -> dict[str, Any]:
    """A form sends the fields that were left empty too."""
    try:
        loaded: dict[str, Any] = schema(unknown=EXCLUDE).load(
            {key: value for key, value in request.args.items() if value}
        )
    except ValidationError as error:
        raise BadRequest(f"This address has a bad {', '.join(error.messages)}.") from None
    return loaded


def viewed(session_id: str) -> tuple[Session, Replay]:
    return open_view(session_id, query(PageView))


def open_view(session_id: str, view: dict[str, Any]) -> tuple[Session, Replay]:
    """`of` is the revision in which `step` was counted, so an address outlasts amendments."""
    g.session_id, wanted = session_id, dict(view)
    step = wanted.pop("step", None)
    session, replay = open_replay(session_id, wanted)
    if step is None or wanted.get("of") in (None, replay.revision):
        return session, replay.at(step)
    return session, replay.where(session.replay(wanted["of"]).at(step))


# A long list, one page at a time.


@dataclass(frozen=True)
class Page:
    key: str  # of its number in the address, so that one page can hold several lists
    number: int
    count: int
    start: int
    total: int
    rows: Sequence[Any]

    @property
    def offered(self) -> list[int]:
        """The ends, the neighbours and some strides, so that any page is a few clicks away."""
        near = (self.number + stride for stride in (-10, -2, -1, 0, 1, 2, 10))
        return sorted({1, self.count, *(each for each in near if 1 <= each <= self.count)})


def paged(rows: Sequence[Any], size: int, key: str = "page") -> Page:
    """A number past either end gives that end, since the list may have shrunk."""
    if g.get("published"):  # a file on a disk cannot be asked for its next page
        return Page(key, 1, 1, 0, len(rows), rows)
    count = max(1, -(-len(rows) // size))
    number = max(1, min(request.args.get(key, 1, int), count))
    start = (number - 1) * size
    return Page(key, number, count, start, len(rows), rows[start : start + size])


# Addresses within a campaign, which keep the viewer and the moment.

_NAMES = ("campaign", "character", "memento")


def segment(name: str) -> str:
    """A name is exact, where an id may be another's name; but a browser reads some as paths."""
    return id_of(name) if "/" in name or not name.strip(".") else name


def kept() -> dict[str, str]:
    return {key: request.args[key] for key in ("as", "session", "step") if request.args.get(key)}


def within(endpoint: str, **values: Any) -> str:
    """A page or a download of this campaign. A value of None drops what would be kept."""
    values = {"campaign": g.campaign.name, **kept(), **values}
    values |= {key: segment(values[key]) for key in _NAMES if key in values}
    return url_for(endpoint, **values)


def into(session: str, step: int | None = None) -> str:
    """A session's replay, for whoever the campaign is being seen by."""
    if not (viewer := request.args.get("for") or request.args.get("as")):
        return url_for("player.replay", id=session, step=step)
    named_in = None if "for" in request.args else g.get("session_id")
    eyes: dict[str, Any] = {"as": viewer, "from": named_in}
    return url_for("crossings.enter", id=session, step=step, **eyes)
