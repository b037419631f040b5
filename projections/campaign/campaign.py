"""A campaign as someone may see it, and its views. Each is plain JSON."""

from collections.abc import Sequence
from functools import cached_property
from operator import is_

from msgspec import to_builtins

from journal.campaign.aggregate import WhoIsWho
from journal.errors import Behind, Damaged, NotFound
from journal.session.replay import Replay
from projections.campaign.chronicle import Chronicle
from projections.campaign.identities import Identities, Identity, subject_of
from projections.campaign.ledger import Ledger, Sheet, carry_alike
from projections.campaign.near_matches import near_matches
from projections.campaign.overview import overview
from projections.lens import Json
from projections.model.scene import Order, in_order
from projections.model.slugs import id_of


class Campaign:
    """It never changes, so threads can share it, and each view is worked out once."""

    def __init__(
        self,
        chronicles: Sequence[Chronicle],
        who_is_who: WhoIsWho,
        later: Sequence[Chronicle] = (),
        *,
        is_behind: bool = False,
        identities: Identities | None = None,
        is_session: bool = False,
    ) -> None:
        """The `later` sessions are left out of every view, and serve only to know names by."""
        self.name: str = chronicles[0].entry["campaign"] or ""
        self.id = id_of(self.name)
        self.chronicles = chronicles
        self.who_is_who = who_is_who
        self.titles = {each.session: each.title for each in chronicles}
        self.is_behind = is_behind  # so a session may be missing
        self.is_session = is_session  # opened on a session, and not on its campaign
        self._later = later
        if identities:
            self.identities = identities

    @property
    def replay(self) -> Replay | None:
        """The replay that this scope was opened on, if it is one session's."""
        return self.chronicles[0].replay if self.is_session else None

    @cached_property
    def identities(self) -> Identities:
        return Identities([*self.chronicles, *self._later], self.who_is_who)

    @cached_property
    def ledger(self) -> Ledger:
        return Ledger(self.chronicles, self.identities)

    @cached_property
    def overview(self) -> Json:
        """Its sessions, characters, mementoes and dice, and what in it needs a look."""
        return overview(self.chronicles, self.identities) | {"warnings": self.ledger.warnings}

    @cached_property
    def damage(self) -> list[str]:
        """A notice for each part of it that can be read only in part."""
        damaged = (each for each in self.chronicles if "damage" in each.entry)
        notices = [f"“{each.title}”: {each.entry['damage']}" for each in damaged]
        if self.who_is_who.is_damaged:
            notices.append("The record of who is who is damaged, so names may not be linked.")
        return notices

    def require_whole(self) -> None:
        if self.is_behind:
            raise Behind
        if self.damage:
            advice = "Mend it, withdraw what is damaged, or restore a salvage."
            raise Damaged(notice=" ".join(["This campaign is not whole.", *self.damage, advice]))

    def character(self, wanted: str) -> Identity:
        who = self.identities.find(wanted, "character")
        if who not in self.ledger.sheets:
            raise NotFound(f"{who.name} has not come into the campaign by then")
        return who

    def sheet(self, character: str) -> Json:
        """A character as they stand, with every change that carried over and its reason."""
        who = self.character(character)
        sheet = self.ledger.sheets[who]
        session, own = next(reversed(sheet.latest.items()), (None, {}))
        return {
            **self._member(who),
            "counters": sheet.counters.as_dict(),
            "items": [each.name for each in sheet.items],
            "ties": list(sheet.ties.values()),
            "death": sheet.death and sheet.death._asdict(),
            "in_last_session": {"session": session, **own},
            "changes": list(sheet.changes),
            "warnings": [each for each in self.ledger.warnings if each["character"] == who.name],
        }

    def history(self, name: str) -> Json:
        """Every holder and account of an object, or account of an event, and which stood when."""
        thing = self.identities.find(name, "object")
        if thing not in self.ledger.histories:
            raise NotFound(f"“{thing.name}” has not come into the campaign by then")
        found: Json = to_builtins(self.ledger.histories[thing])
        return found

    def disputes(self) -> list[Json]:
        """The history of each object or event with more than one teller."""
        disputed = (each for each in self.ledger.histories.values() if len(each.tellers) > 1)
        return [to_builtins(each) for each in disputed]

    def timeline(self, order: Order = "table") -> list[Json]:
        """Every scene, as played or as it happened in the fiction."""
        scenes = [(each.session, scene) for each in self.chronicles for scene in each.scenes]
        told = []
        for session, scene in in_order(scenes, order, lambda pair: pair[1]):
            cast = dict.fromkeys(
                self.identities.speaker(session, n, scene.step) for n in scene.characters
            )
            names = {
                "characters": [each.name for each in cast if each.role == "character"],
                "framer": scene.framer
                and self.identities.of("character", session, scene.framer).name,
                "memento": scene.memento
                and self.identities.of("object", session, scene.memento).name,
            }
            told.append({"session": session, **to_builtins(scene), **names})
        return told

    @cached_property
    def cast(self) -> Json:
        """Everyone and everything with a name, the names that may be one, and the links so far."""
        identities, sheets = self.identities, self.ledger.sheets
        absent = [] if self.is_session else identities.all("character")
        people = [*sheets, *(who for who in absent if who not in sheets and not who.sessions)]
        return {
            "characters": list(map(self._member, people)),
            "objects": [
                {**self._named(each), "about": history.about, "status": history.status}
                | {"holders": history.holders}
                for each, history in self.ledger.histories.items()
            ],
            "places": list(map(self._named, identities.all("place"))),
            "near_matches": self._near_matches,
            "links": [
                self.who_is_who.described(link, identities.member_names, self.titles)
                for _, link in sorted(self.identities.links.items())
            ],
        }

    def photograph(self, identity: Identity) -> tuple[str, str] | None:
        """Its stream and its hash: the campaign's own, or else the latest session's."""
        if identity in self._photographs:
            return self._photographs[identity]
        subject = subject_of(identity.sort)
        for session in reversed(identity.names):
            if chronicle := self._by_session.get(session):
                for name in identity.names[session]:
                    if digest := chronicle.photograph(subject, name):
                        return session, digest
        return None

    def are_apart(self, one: Identity, other: Identity) -> str | None:
        """The title of a game in which the two are sure to be two, if there is one."""
        shared = (self._by_session.get(each) for each in one.names.keys() & other.names.keys())
        return next((each.title for each in shared if each and each.seated), None)

    def is_like(self, other: "Campaign") -> bool:
        """Whether the two are made from the very same parts."""
        same = len(self.chronicles) == len(other.chronicles) and self.who_is_who == other.who_is_who
        return same and all(map(is_, self.chronicles, other.chronicles))

    def inherit(self, earlier: "Campaign") -> None:
        """Before any view is asked for, take over what the changes since `earlier` leave alone."""
        if self.who_is_who != earlier.who_is_who or self.titles != earlier.titles:
            return
        pairs = list(zip(self.chronicles, earlier.chronicles, strict=True))
        identities = vars(earlier).get("identities")
        if not (identities and all(identities.holds_for(old, new) for new, old in pairs)):
            return
        kept = ["identities", "_near_matches"]
        if all(carry_alike(*each) for each in pairs):
            kept.append("ledger")
        known = dict(vars(earlier))
        vars(self).update({each: known[each] for each in kept if each in known})

    @cached_property
    def _near_matches(self) -> list[Json]:
        return [
            {"sort": name.sort, "name": name.name, "other": other.name}
            for group in (self.ledger.sheets, self.ledger.histories)
            for name, other in near_matches(list(group), self.are_apart)
        ]

    @cached_property
    def _by_session(self) -> dict[str, Chronicle]:
        return {each.session: each for each in self.chronicles}

    @cached_property
    def _photographs(self) -> dict[Identity, tuple[str, str] | None]:
        return {
            identity: (stream, digest) if digest else None
            for stream, member, digest in self.who_is_who.photographs
            if (identity := self.identities.pictured(member))
        }

    def _named(self, identity: Identity) -> Json:
        return {
            "id": identity.id,
            "name": identity.name,
            "also_called": identity.also_called,
            "sessions": [each for each in identity.sessions if each in self.titles],
            "pictured": self.photograph(identity) is not None,
        }

    def _member(self, who: Identity) -> Json:
        sheet = self.ledger.sheets.get(who) or Sheet()
        seats = list(reversed(sheet.latest.values()))
        named = (each.get("player") for each in seats if each.get("player") != each["name"])
        # A session may say that a player died, where it was her character.
        status = "active" if who.characters else next((s.get("status") for s in seats), "active")
        return {
            **self._named(who),
            "role": who.role,
            "player": who.player.name if who.player else next(named, None),
            "plays": [character.name for character in who.characters],
            "pronoun": next(filter(None, (each.get("pronoun") for each in seats)), None),
            "status": "dead" if sheet.death else status,
        }
