"""Addresses within a campaign, which keep the viewer and the moment."""

from typing import Any

from flask import g, request, url_for

from projections.model.text import id_of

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
