"""Saying who is who, and attaching photographs. Each change is checked against the cast."""

import secrets
from collections.abc import Callable
from datetime import date
from typing import get_args

from journal import Archive, Conflict, NotFound, Replay
from journal.archive import Subject
from journal.campaign import events as c
from journal.campaign.events import Sort
from journal.campaign.stream import Link
from journal.engine.decider import Event, ParseError
from journal.engine.names import RESERVED, closest, fold, listed, suggestion, tidy
from journal.errors import check_choice, refusal
from journal.logfile.text import clean
from journal.streams.answers import Answers
from projections.campaign.cast import Identity, key_of
from projections.campaign.opening import open_campaign
from projections.campaign.scope import Campaign
from projections.games import lens_of
from projections.model.facts import Passed
from projections.model.text import find
from projections.session.views import name_of

ROLES: tuple[c.Role, ...] = get_args(c.Role)
_ALL_SORTS: tuple[c.Sort, ...] = get_args(c.Sort)

Change = Callable[["_Draft"], None]
Start = tuple[str | None, str | None, int]  # a session, and the id and number of a step in it


class _Draft:
    """Collects the events of one change, and first adds any members that they refer to."""

    def __init__(self, campaign: Campaign) -> None:
        self.campaign, self.identities = campaign, campaign.identities
        self.events: list[Event] = []

    def member(self, who: Identity, typed: str = "") -> str:
        """Return the id for the typed name, or else for the first name that `who` had."""
        key, first = key_of(who.sort, typed), self._first_name(who)
        names = (who.name, *who.also_called) if typed else ()
        name = next((name for name in names if key_of(who.sort, name) == key), first)
        homes = (
            (session, own)
            for session, names in who.names.items()
            for own in names
            if self.identities.key_in(who.sort, session, own) == key_of(who.sort, name)
        )
        home = next(homes, None)
        is_alias = home is None and name in who.aliases
        return self.named(who.sort, name, None if is_alias else "session", home)

    def named(
        self, sort: c.Sort, name: str, origin: c.Origin | None, home: tuple[str, str] | None = None
    ) -> str:
        """Return the id of the member with this name, and add one if there is none.

        With no `origin`, find the member that brought the name into the cast.
        """
        origins = (origin,) if origin else ("words", "archivist")
        for id, member in reversed(self.campaign.who_is_who.members.items()):
            same = member.sort == sort and self.identities.member_names[id] == name
            if same and member.is_stored and member.origin in origins:
                return id
        id, summaries = secrets.token_hex(6), self.campaign.summaries
        versions = {summary.session: summary.version for summary in summaries if summary.renamings}
        self.events.append(c.MemberAdded(id, sort, name, origin or "words", home, versions))
        return id

    def spoken_of(self, typed: str) -> str | None:
        """Return the name as people's words spell it, if they have it."""
        name = _new_name(typed)
        spellings = (summary.text.spelling_of(name) for summary in self.campaign.summaries)
        found = next(filter(None, spellings), None)
        return name if found and (found.islower() or found.isupper()) else found

    def newcomer(self, sort: c.Sort, typed: str) -> str:
        """Return an id for a name that nobody in the cast has."""
        name = self.spoken_of(typed)
        return self.named(sort, name or _new_name(typed), "words" if name else "archivist")

    def _first_name(self, who: Identity) -> str:
        """Choose a name of theirs that stays if a renaming or a merge is taken back."""
        keys = (
            (self.identities.key_in(who.sort, session, name), name)
            for session, names in who.names.items()
            for name in names
        )
        own = [name for key, name in keys if key == key_of(who.sort, name)] + who.aliases
        return who.name if who.name in own or not own else own[0]


def link(archive: Archive, campaign: str, name: str, other: str, *, apart: bool = False) -> bool:
    """Say that `other` is the same as `name`. Returns False if that was known.

    One of the two may be a nickname that occurs only in people's words. With `apart`, say
    that they are two, so that they are no longer offered as a near match.
    """
    return commit(archive, campaign, (_keeping_apart if apart else linking)(name, other))


def _keeping_apart(name: str, other: str) -> Change:
    def decide(draft: _Draft) -> None:
        called, find = draft.identities.called, draft.identities.find
        shared = [sort for sort in _ALL_SORTS if called(sort, name) and called(sort, other)]
        one = find(name, *(shared or _ALL_SORTS))
        two = find(other, one.sort)
        if one is two:
            raise Conflict(f"“{name}” and “{other}” are one now; unlink or split them instead")
        if {one, two} not in draft.identities.kept_apart:
            ids = draft.member(one, name), draft.member(two, other)
            draft.events.append(c.MembersKeptApart(*ids))

    return decide


def linking(name: str, other: str) -> Change:
    def decide(draft: _Draft) -> None:
        called, find = draft.identities.called, draft.identities.find
        sorts = [
            sort for sort in _ALL_SORTS if called(sort, name) and called(sort, other)
        ] or _ALL_SORTS

        def known(typed: str) -> Identity | None:
            try:
                return find(typed, *sorts)
            except NotFound:
                if not draft.spoken_of(typed):
                    raise
                return None

        kept, same = known(name), known(other)
        sort = (kept or same or find(name, *sorts)).sort
        if kept and same:
            if kept is same and fold(name) not in map(fold, kept.also_called):
                return
            _check_can_merge(draft.campaign, kept, same)
        ids = [
            draft.member(who, who.name if kept is same and typed is other else typed)
            if who
            else draft.newcomer(sort, typed)
            for who, typed in ((kept, name), (same, other))
        ]
        draft.events.append(c.MembersMerged(*ids))

    return decide


def _check_can_merge(campaign: Campaign, kept: Identity, same: Identity) -> None:
    both = f"“{kept.name}” and “{same.name}”"
    if kept.sort != same.sort:
        sorts = f"“{kept.name}” is {_a(kept.sort)} and “{same.name}” {_a(same.sort)}"
        raise Conflict(f"{sorts}, so they cannot be one")
    if kept in same.characters or same in kept.characters:
        raise Conflict(f"{both} are a player and their character; unlink the character first")
    if kept is not same and (title := campaign.are_apart(kept, same)):
        raise Conflict(
            f"{both} are both at the table in “{title}”, so they "
            "cannot be one. If one of them is another there, split that name first"
        )


def rename(archive: Archive, campaign: str, old: str, new: str) -> bool:
    """Show a character, an object or a place under a name that no session has."""

    def decide(draft: _Draft) -> None:
        who, name = draft.identities.find(old, *_ALL_SORTS), _new_name(new)
        if draft.identities.called(who.sort, name) not in (None, who):
            raise Conflict(f"There is already a “{name}”; if the two are one, link them")
        if who.name != name:
            draft.events.append(c.MemberNamed(draft.member(who, old), name))

    return commit(archive, campaign, decide)


def split(archive: Archive, campaign: str, session: str, name: str, new: str) -> bool:
    """Say that this session's `name` means someone or something else, to be shown as `new`."""

    def decide(draft: _Draft) -> None:
        identities, title = draft.identities, _title_of(draft.campaign, session)
        own = (identities.meant(sort, session, name) for sort in _ALL_SORTS)
        who = next(filter(None, own), None) or identities.find(name, *_ALL_SORTS)
        if session not in who.names:
            there = (
                n for s in _ALL_SORTS for i in identities.all(s) for n in i.names.get(session, ())
            )
            raise NotFound(f"There is no “{name}” in “{title}”{suggestion(name, there)}")
        names, shown = who.names[session], _new_name(new)
        names = [own for own in names if fold(own) == fold(name)] or names
        if identities.called(who.sort, shown) is who:
            splits = (made for made in identities.links.values() if isinstance(made, c.MemberSplit))
            if any(made.session == session and made.name in names for made in splits):
                return
            raise Conflict(f"“{shown}” is {who.name} already; give the other one a new name")
        member = draft.named(who.sort, shown, "session", (session, names[0]))
        draft.events += (c.MemberSplit(member, session, own) for own in names)

    return commit(archive, campaign, decide)


def unlink(
    archive: Archive,
    campaign: str,
    name: str,
    player: str | None = None,
    *,
    apart_from: str | None = None,
) -> bool:
    """Take back the link that gave `name` to another, or else all its own links and splits.

    A character who is played is taken from her player. With `player`, only that is taken back.
    With `apart_from`, only that the two are not the same.
    """

    def decide(draft: _Draft) -> None:
        who_is_who, names = draft.campaign.who_is_who, draft.identities.member_names
        links = {v: who_is_who.described(link, names, {}) for v, link in who_is_who.links.items()}
        if apart_from is not None:
            draft.events.append(c.LinksTakenBack(_said_apart(links, name, apart_from)))
            return
        links = {v: link for v, link in links.items() if link.type != "apart"}
        if player is not None:
            parts = {v: link for v, link in links.items() if link.type == "part"}
            links = {v: link for v, link in parts.items() if fold(link.name) == fold(player)}
        given = [(v, other) for v, link in links.items() if (other := link.new or link.other)]
        own = [(v, link.name) for v, link in links.items()]
        for side in (given, own):
            found = [
                v for v, its in side if key_of(links[v].sort, its) == key_of(links[v].sort, name)
            ]
            if found:
                merges = [version for version in found if links[version].type != "part"]
                draft.events.append(c.LinksTakenBack(tuple(merges or found)))
                return
        known = (its for _, its in (*given, *own))
        raise NotFound(f"No link or split has the name “{name}”{suggestion(name, known)}")

    return commit(archive, campaign, decide)


def _said_apart(links: dict[int, Link], name: str, other: str) -> tuple[int, ...]:
    versions = tuple(
        version
        for version, link in links.items()
        if link.type == "apart"
        and {fold(link.name), fold(link.other or "")} == {fold(name), fold(other)}
    )
    if not versions:
        raise NotFound(f"Nobody has said that “{name}” and “{other}” are not the same")
    return versions


def give_role(
    archive: Archive,
    campaign: str,
    name: str,
    role: c.Role,
    of: str | None = None,
    *,
    session: str | None = None,
    step: int | str | None = None,
    on: date | None = None,
) -> bool:
    """Say that a speaker is a character, a game master, a bot, or the player `of` a character.

    The part begins at a `session`, at a `step` of it, or `on` a date, if one is given. A name that
    occurs only in people's words can be a character or a place.
    """
    check_choice("role", role, ROLES)
    if of is not None and role != "player":
        raise refusal("only a player can be given a character", None, "INPUT")
    if of is None and (session or step is not None or on):
        raise refusal("a session, step or date says from when a character is played", None, "INPUT")
    return commit(archive, campaign, giving_role(archive, name, role, of, session, step, on))


def giving_role(
    archive: Archive,
    name: str,
    role: c.Role,
    of: str | None = None,
    session: str | None = None,
    step: int | str | None = None,
    on: date | None = None,
) -> Change:
    def decide(draft: _Draft) -> None:
        sort: c.Sort = "place" if role == "place" else "character"
        if role in ("character", "place") and not draft.identities.called(sort, name):
            others = (draft.identities.called(other, name) for other in _ALL_SORTS)
            if other := next(filter(None, others), None):
                raise Conflict(f"“{other.name}” is {_a(other.sort)}, and cannot be {_a(sort)}")
            if draft.spoken_of(name):
                draft.events.append(c.RoleSet(draft.newcomer(sort, name), role))
                return
        if of is not None and _is_new_player(draft, name, of):
            member = draft.newcomer(sort, name)
            start = _start(archive, draft.campaign, session, step, on)
            played = draft.member(draft.identities.find(of, sort))
            draft.events += [c.RoleSet(member, role), c.PartGiven(member, played, *start)]
            return
        who = draft.identities.find(name, sort)
        # A guessed player is stored as one all the same, since only then does a book credit her.
        is_settled = who.role == role and (who.role_is_given or role != "player")
        if is_settled and of is None:
            return
        member = draft.member(who, name)
        if not is_settled:
            draft.events.append(c.RoleSet(member, role))
        if of is not None:
            _give_part(draft, who, member, of, _start(archive, draft.campaign, session, step, on))

    return decide


def _is_new_player(draft: _Draft, name: str, of: str) -> bool:
    """Whether `name` is a player who never speaks, and not a misspelling of a speaker."""
    called = draft.identities.called
    if called("character", name) or (character := called("character", of)) is None:
        return False
    names = (who.name for who in draft.identities.all("character"))
    return character.role == "character" and bool(character.names) and not closest(name, names)


def _give_part(draft: _Draft, player: Identity, member: str, of: str, start: Start) -> None:
    identities = draft.identities
    character = identities.called("character", of)
    if character is player:
        raise Conflict(f"“{of}” is {player.name}; a player's character needs a name of her own")
    if character and character.role_is_given and character.role != "character":
        raise Conflict(f"{character.name} is a {character.role}, and only a character is played")
    for part in identities.links.values():
        if isinstance(part, c.PartGiven) and identities.member(part.player) is player:
            is_same = identities.member(part.character) is character
            if is_same and (start[0] is None or start[:2] == (part.session, part.step_id)):
                return
    played = draft.member(character) if character else draft.newcomer("character", of)
    if character and character.name == of.upper() != of and of.istitle():
        # Captions put every speaker in capitals.
        draft.events.append(c.MemberNamed(played, _new_name(of)))
    draft.events.append(c.PartGiven(member, played, *start))


def _start(
    archive: Archive,
    campaign: Campaign,
    session: str | None,
    step: int | str | None,
    on: date | None,
) -> Start:
    if on and (session or step is not None):
        raise refusal("a part begins on a date or in a session, and not both", None, "INPUT")
    if on:
        return _first_evening(campaign, on.isoformat())
    if session is None and step is not None and len(campaign.titles) > 1:
        raise refusal("say which session the step is in", None, "INPUT")
    if step is None:
        if session is not None:
            _title_of(campaign, session)
        return session, None, 0
    session = session or campaign.summaries[0].session
    _title_of(campaign, session)
    replay = archive.replay(session).at(step)
    return session, replay.steps[replay.step - 1].id if replay.step else None, replay.step


def _first_evening(campaign: Campaign, day: str) -> Start:
    """Find the first evening on or after a day. One session may hold many evenings."""
    for summary in campaign.summaries:
        if (summary.entry["played"] or "") >= day:
            return summary.session, None, 0
        for step, played in summary.evenings:
            if (played or "") >= day:
                return summary.session, summary.step_ids[step - 1], step
    raise NotFound(f"Nothing in the campaign “{campaign.name}” was played on {day} or later")


def settle(archive: Archive, campaign: str, thing: str, holder: str | None = None) -> bool:
    """Say who holds a thing on which sources disagree. With no `holder`, take that back."""

    def decide(draft: _Draft) -> None:
        scope, find = draft.campaign, draft.identities.find
        history = scope.ledger.histories[disputed := scope.thing(thing)]
        if holder is None:
            if history.settled:
                draft.events.append(c.DisputeSettled(draft.member(disputed), None))
            return
        if not history.claims:
            raise Conflict(f"No two sources disagree on who holds “{disputed.name}”")
        who = find(holder, "character")
        claimed = list(dict.fromkeys(name for claim in history.claims for name in claim.holders))
        if who.name not in claimed:
            only = f"only to {listed(claimed, 'or')}"
            raise Conflict(f"No source gives “{disputed.name}” to {who.name}, but {only}")
        if not (history.settled and who.name in history.holders):
            others = (find(name, "character") for name in claimed if name != who.name)
            ids = draft.member(disputed), draft.member(who)
            draft.events.append(c.DisputeSettled(*ids, tuple(map(draft.member, others))))

    return commit(archive, campaign, decide)


def member_id(archive: Archive, campaign: str, name: str, sort: c.Sort = "character") -> str:
    """Return an id that still means this member after any renaming. It is stored if it is new."""
    ids: list[str] = []

    def decide(draft: _Draft) -> None:
        who = draft.identities.find(name, sort)
        is_own = fold(name) in (fold(own) for names in who.names.values() for own in names)
        ids.append(draft.member(who, name if is_own else ""))

    commit(archive, campaign, decide)
    return ids[-1]


def commit(archive: Archive, campaign: str, decide: Change, answers: Answers | None = None) -> bool:
    """Store a change, with any `answers` that it carries out. False if it was empty."""
    name = open_campaign(archive, campaign).name

    def events() -> list[Event]:
        decide(draft := _Draft(open_campaign(archive, name)))
        if answers is None:
            return draft.events
        return [c.SuggestionsAnswered(answers, len(draft.events)), *draft.events]

    return archive.say_who_is_who(name, events)


def _title_of(campaign: Campaign, session: str) -> str:
    if session not in campaign.titles:
        raise NotFound(f"There is no session “{session}” in the campaign “{campaign.name}”")
    return campaign.titles[session]


def _new_name(typed: str) -> str:
    try:
        name = tidy(clean(typed))
    except ParseError as error:
        raise refusal(str(error), None, "INPUT") from None
    if fold(name) in RESERVED or not fold(name):
        raise refusal(f"“{name}” cannot be a name; choose another", None, "INPUT")
    return name


def _a(sort: c.Sort) -> str:
    return "an object" if sort == "object" else f"a {sort}"


# Photographs of characters and objects.

SORTS: dict[Subject, Sort] = {"character": "character", "memento": "object"}


def pictured_name(replay: Replay, subject: Subject, wanted: str) -> str:
    """Return the name under which a session keeps a photograph, even of an item with no history."""
    try:
        return name_of(replay, subject, wanted)
    except NotFound as error:
        if subject == "character":
            raise
        lens = lens_of(replay)
        facts = (fact for moment in replay.moments() for fact in lens.deeds(replay, moment))
        try:
            return find(wanted, {fact.thing for fact in facts if isinstance(fact, Passed)}, str, "")
        except NotFound:
            raise error from None


def carried_photograph(
    campaign: Campaign, session: str, subject: Subject, name: str
) -> tuple[str, str] | None:
    """Find the campaign's photograph of what one session calls by a name."""
    own = (summary for summary in campaign.summaries if summary.session == session)
    histories = (history for summary in own for history in summary.histories)
    exact = (history.also_called for history in histories if history.name == name)
    known = (campaign.identities.meant(SORTS[subject], session, n) for n in (*exact, name) if n)
    identity = next(filter(None, known), None)
    return campaign.photograph(identity) if identity else None


def attach(
    archive: Archive, campaign: Campaign, identity: Identity, picture: bytes | None
) -> str | None:
    """Attach a picture and return its hash. With no `picture`, remove the one that is shown."""
    if picture is None and campaign.photograph(identity) is None:
        return None
    member = member_id(archive, campaign.name, identity.name, identity.sort)
    return archive.attach_in_campaign(campaign.name, member, picture)
