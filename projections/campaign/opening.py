"""Opening a campaign. Each is kept, and only a session that has changed is read again."""

import threading
from typing import NamedTuple
from weakref import WeakKeyDictionary

from cachetools import LRUCache
from msgspec.structs import replace

from journal import Archive, NotFound, Replay
from journal.campaign.aggregate import WhoIsWho
from journal.engine.names import GM, SPECTATOR, fold
from journal.session.redaction import Viewer
from projections.campaign.campaign import Campaign
from projections.campaign.chronicle import Chronicle
from projections.campaign.identities import name_alike
from projections.indexes.catalogue import Catalogue, shelf_of
from projections.indexes.follower import behind

_CAMPAIGNS_KEPT = 16
_MOMENTS_KEPT = 4  # of each


class _View(NamedTuple):
    key: str
    public: bool
    only: str | None


class _Kept(NamedTuple):
    position: int  # of the notification log, when this was last found to be current
    campaign: Campaign
    moments: LRUCache[tuple[str | None, int | str | None], Campaign]  # by session and step


_kept: WeakKeyDictionary[Archive, LRUCache[_View, _Kept]] = WeakKeyDictionary()
_lock = threading.Lock()


def open_campaign(
    archive: Archive,
    name: str,
    *,
    viewer: str | None = None,
    session: str | None = None,
    step: int | str | None = None,
    only: str | None = None,
) -> Campaign:
    """A campaign by its name or id, as it stood at a `step` of a `session`, or as it stands.

    Nothing that a seat alone can see carries over, so any `viewer` sees what a spectator does.
    With `only`, it holds that session and nothing carried from another.
    """
    _, whole, moments = _current(archive, name, _View(fold(name), viewer is not None, only))
    if viewer is not None and fold(viewer) not in (SPECTATOR, fold(GM)):
        people = (
            name for each in whole.chronicles for name in (*each.entry["players"], each.entry["gm"])
        )
        if fold(viewer) not in map(fold, filter(None, people)):
            whole.identities.find(viewer, "character")
    if session is None and step is None:
        return whole
    with _lock:
        found = moments.get((session, step))
    found = found or _as_it_stood(archive, whole, session, step, public=viewer is not None)
    with _lock:
        return moments.setdefault((session, step), found)


def open_scope(archive: Archive | None, replay: Replay, *, alone: bool = False) -> Campaign:
    """One session as the replay shows it, with its campaign's cast and nothing carried into it.

    With no `archive` the cast is empty. With `alone` it holds nothing that only another session
    shows, which is for a token that covers just this one.
    """
    session = archive.session(replay.session, salvage=True) if archive else None
    own = replace(Chronicle.of(session, replay, session.version if session else 0), replay=replay)
    name = session.latest.header.campaign if session else None
    if not (archive and session and name):
        return Campaign([own], WhoIsWho(), is_session=True)
    public = replay.viewer is not None
    if alone or shelf_of(session) != "real":
        who_is_who = replace(archive.campaigns.who_is_who(name, public=public), photographs=())
        return Campaign([own], who_is_who, is_session=True)
    whole = _current(archive, name, _View(fold(name), public, None)).campaign
    is_known = any(e.session == own.session and name_alike(e, own) for e in whole.chronicles)
    identities = whole.identities if is_known else None
    return Campaign(
        [own], whole.who_is_who, whole.chronicles, identities=identities, is_session=True
    )


def _as_it_stood(
    archive: Archive, whole: Campaign, session: str | None, step: int | str | None, *, public: bool
) -> Campaign:
    ids = list(whole.titles)
    if session is not None and session not in ids:
        raise NotFound(f"There is no session “{session}” in the campaign “{whole.name}”")
    place = ids.index(session or ids[-1])
    last = whole.chronicles[place]
    if step is not None:
        last = _chronicle(archive, last.session, public=public, step=step)
    earlier, later = whole.chronicles[:place], whole.chronicles[place:]
    return Campaign([*earlier, last], whole.who_is_who, later, is_behind=whole.is_behind)


def _current(archive: Archive, wanted: str, view: _View) -> _Kept:
    with _lock:
        cache = _kept.setdefault(archive, LRUCache(_CAMPAIGNS_KEPT))
        kept = cache.get(view)
    position = archive.database.last_position()
    # Damage and mending add nothing to the log, so once there is any, the catalogue is asked.
    if kept and kept.position == position and not (kept.campaign.damage or archive.has_met_damage):
        return kept
    catalogue = Catalogue(archive)
    name, versions = catalogue.campaign(wanted, view.only)
    if behind.get():
        position = -1  # so that it is made again once there is room
        versions = {each: archive.session(each, salvage=True).version for each in versions}
    known = kept.campaign.chronicles if kept else ()
    had = {each.session: each for each in known if "damage" not in each.entry}
    chronicles = [
        had[session]
        if session in had and had[session].version == version
        else _chronicle(archive, session, public=view.public)
        for session, version in versions.items()
    ]
    who_is_who = archive.campaigns.who_is_who(name, public=view.public)
    if view.only:
        who_is_who = replace(who_is_who, photographs=())
    campaign = Campaign(chronicles, who_is_who, is_behind=catalogue.has_withheld)
    now = _Kept(position, campaign, LRUCache(_MOMENTS_KEPT))
    if kept and kept.campaign.is_behind == campaign.is_behind and kept.campaign.is_like(campaign):
        now = kept._replace(position=position)
    elif kept:
        campaign.inherit(kept.campaign)
    with _lock:
        cache[view] = now
    return now


def _chronicle(
    archive: Archive, session_id: str, *, public: bool, step: int | str | None = None
) -> Chronicle:
    session = archive.session(session_id, salvage=True)
    with session.lock:
        version, replay = session.version, session.replay(None, Viewer(None) if public else None)
    return Chronicle.of(session, replay.at(step), version)
