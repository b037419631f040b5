"""How far a campaign has come on the way from an import to a book."""

from dataclasses import dataclass
from typing import Literal

from journal import Archive
from projections import Campaign
from projections.suggestions import finding
from projections.suggestions.kinds import Plays
from projections.suggestions.review import in_words


def likely_players(archive: Archive, scope: Campaign) -> dict[str, str]:
    """Map each speaker whose part still waits for an answer to her likely character."""
    return {
        part.player: part.character
        for part in finding.waiting(archive, scope, "plays")
        if isinstance(part, Plays) and not part.from_here
    }


@dataclass(frozen=True)
class NextSteps:
    has_looked: bool
    new_evenings: int  # since the last look
    needs_no_look: bool  # a game with seats says for itself who is who and what is story
    notices: list[str]
    strong: dict[str, int]  # how many wait, by kind
    doubtful: dict[str, int]
    may_play: dict[str, str]  # speakers who seem to be players, each with her likely character

    @classmethod
    def of(cls, archive: Archive, scope: Campaign) -> "NextSteps":
        key = finding.key_of(scope)
        notices, read = archive.suggestions.notices(key), archive.suggestions.evenings_read(key)
        waiting = archive.suggestions.counts(key)
        return cls(
            has_looked=notices is not None,
            new_evenings=0 if read is None else max(len(scope.evenings) - read, 0),
            needs_no_look=notices is None and all(own.seated for own in scope.summaries),
            notices=notices or [],
            strong={own.kind: own.number for own in waiting if own.is_strong},
            doubtful={own.kind: own.number for own in waiting if not own.is_strong},
            may_play=likely_players(archive, scope),
        )

    @property
    def next(self) -> Literal["look", "accept", "book"]:
        """Reviewing the rest is never the next step, since a book can do without it."""
        if self.new_evenings or not (self.has_looked or self.needs_no_look):
            return "look"
        return "accept" if self.strong else "book"

    in_words = staticmethod(in_words)
