"""One character's thread through a campaign: all that touched them or their things."""

import re
from collections import defaultdict
from collections.abc import Iterable

from journal.engine.names import fold_thing
from journal.engine.step import Step
from journal.session.replay import Replay
from projections.campaign.campaign import Campaign
from projections.campaign.chronicle import Chronicle, words_of
from projections.campaign.identities import Identity
from projections.model.deeds import Believed, Passed, Told
from projections.model.history import History
from projections.model.player_text import story_text

_INITIALS = 2  # letters; a longer name in capitals is a word
_TOLD = (None, "speech", "action", "narration")  # the kinds of step that a story holds


class Thread:
    def __init__(self, campaign: Campaign, who: Identity) -> None:
        self.who = who
        self._campaign = campaign
        self.own = [each for each in campaign.chronicles if self.takes_part(each)]
        names = {who.name, *who.also_called}
        # Captions write a speaker's name in capitals, and the words then spell it as usual.
        names |= {name.title() for name in names if name.isupper() and len(name) > _INITIALS}
        self._named = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)")
        self._words = [words_of(name) for name in names]
        speakers = {member for member in campaign.identities.all("character") if member.names}
        # Nobody has to name the only character of a solo game.
        is_alone = (
            bool(who.sessions)
            and speakers <= {who, who.player}
            and not (who.player and who.player.characters[1:])
        )
        self._is_solo = is_alone and not any(each.seated for each in campaign.chronicles)
        self._scenes = {
            fold_thing(scene.title)
            for each in self.own
            for scene in each.scenes
            if set(scene.characters) & set(self.names_in(each))
        }
        self.histories = {
            thing: history
            for thing, history in campaign.ledger.histories.items()
            if self._is_theirs(history)
        }
        self._deeds = self._touching()

    def names_in(self, chronicle: Chronicle) -> list[str]:
        """Under which they took part in a session."""
        names = self.who.names.get(chronicle.session, [])
        return [each for each in names if each not in chronicle.bystanders]

    def takes_part(self, chronicle: Chronicle) -> bool:
        """Under a name of their own, or through their player."""
        played_by, session = self._campaign.identities.played_by, chronicle.session
        is_played = any(self.who in played_by(session, own["name"]) for own in chronicle.characters)
        return is_played or bool(self.names_in(chronicle))

    def chronicles(self) -> list[Chronicle]:
        """From the first in which they took part or were named, all that touch them."""
        everything = list(self._campaign.chronicles)
        start = everything.index(self.own[0]) if self.own else 0
        return [
            chronicle
            for place, chronicle in enumerate(everything)
            if self._is_solo
            or self.takes_part(chronicle)
            or (
                (place >= start or not chronicle.seated)
                and (self._deeds[chronicle.session] or self._is_named_in(chronicle))
            )
        ]

    def steps(self, replay: Replay) -> frozenset[int]:
        """Those that deal with their things or their events, or whose story speaks of them."""
        deeds, is_another = self._deeds[replay.session], self._has_namesake(replay.session)
        return frozenset(
            number
            for number, step in enumerate(replay.steps[: replay.step], 1)
            if self._is_solo
            or step.id in deeds
            or (not is_another and self._speaks_of(replay, step))
        )

    def _speaks_of(self, replay: Replay, step: Step) -> bool:
        return bool(
            self._named.search(step.words)
            and replay.game.kind_of(step) in _TOLD
            and self._named.search(story_text(step.words))
        )

    def _is_named_in(self, chronicle: Chronicle) -> bool:
        return any(words <= chronicle.vocabulary for words in self._words)

    def _has_namesake(self, session: str) -> bool:
        """Whether that session means someone else by their name."""
        meant = self._campaign.identities.meant
        names = (self.who.name, *self.who.also_called)
        return any(meant("character", session, each) not in (None, self.who) for each in names)

    def _is_theirs(self, history: History) -> bool:
        """A thing that they held, an event that they were in, or either if they spoke of it."""
        hands = (name for each in history.transfers for name in (*each.givers, *each.holders))
        if self.who.name in (*hands, *history.tellers):
            return True
        if history.about == "object":
            return False
        told = (each.text for each in history.accounts if not self._has_namesake(each.session))
        named = self._in_any([history.name, *told])
        return named or fold_thing(history.name) in self._scenes or self._follows_death(history)

    def _follows_death(self, event: History) -> bool:
        """Mourners say "she". What is first recalled after a death, or next time, is about it."""
        sheets, order = self._campaign.ledger.sheets, list(self._campaign.titles)
        if self.who not in sheets or (death := sheets[self.who].death) is None:
            return False
        died, told = ((order.index(each.session), each.step) for each in (death, event))
        deaths = ((order.index(s.death.session), s.death.step) for s in sheets.values() if s.death)
        is_latest = not any(died[0] < each[0] and each < told for each in deaths)
        of_another = any(words_of(each.name) <= words_of(event.name) for each in sheets)
        return died < told and told[0] <= died[0] + 1 and is_latest and not of_another

    def _in_any(self, texts: Iterable[str]) -> bool:
        return any(map(self._named.search, texts))

    def _touching(self) -> dict[str, set[str]]:
        """The ids of steps, by session. One rope among many is theirs only in their own hands."""
        of, steps = self._campaign.identities.of, defaultdict[str, set[str]](set)
        held: set[Identity] = set()
        for chronicle in self._campaign.chronicles:
            session = chronicle.session
            for deed in chronicle.deeds:
                theirs = any(of("character", session, name) is self.who for name in deed.people)
                match deed:
                    case Passed(name):
                        thing = of("object", session, name)
                        if theirs:
                            held.add(thing)
                        theirs |= thing in held and thing not in self._campaign.ledger.common
                    case Told(_, name) | Believed(_, name):
                        theirs |= of("object", session, name) in self.histories
                    case _:
                        continue
                if theirs:
                    steps[session].add(deed.step_id)
        return steps
