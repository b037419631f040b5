"""Suggesting a game's own moves from notes, by running its `clues`."""

from collections.abc import Iterator, Mapping

from journal.markup import Draft, Proposed
from journal.plurals import plural
from projections.suggestions.kinds import FoundMove, Moves, Suggestion, TableTalk
from projections.suggestions.record import Evening, Record, Turn
from projections.suggestions.suggester import Suggester


class Clues(Suggester[None]):
    """Nothing is read ahead, since what a clue finds depends on the table as it now stands."""

    version = 1
    reading = type(None)

    def __init__(self, game: str) -> None:
        self.games = (game,)

    def read(self, evening: Evening) -> None:
        return None

    def suggest(self, record: Record, readings: Mapping[Evening, None]) -> Iterator[Suggestion]:
        for session in dict.fromkeys(evening.session for evening in readings):
            with session.lock:
                rows = Draft(session).rows(1, session.latest.step)
            for row in rows:
                if row.proposed.edits and (turn := record.turns.get((session.id, row.stored.id))):
                    yield _suggestion(self.games[0], row.proposed, turn)
            unclear = sum(bool(row.proposed.doubts) for row in rows)
            if unclear and not record.scope.is_session:
                record.notices.append(
                    f"In “{record.scope.titles[session.id]}”, a move is unclear or against the "
                    f"rules in {plural(unclear, 'paragraph')}. The session's Mark up page says why."
                )


class Kalma(Clues):
    def __init__(self) -> None:
        super().__init__("kalma")


class Prelude(Clues):
    def __init__(self) -> None:
        super().__init__("prelude")


def _suggestion(game: str, proposed: Proposed, turn: Turn) -> Suggestion:
    edits, sure, evidence = proposed.edits, proposed.sure, [turn.evidence()]
    score = 0.9 if sure else 0.5  # a clue either fits or does not, so there are only two scores
    moves = [FoundMove.of(e.text, e.move, is_before=bool(e.before)) for e in edits if e.move]
    if not moves:
        return TableTalk(score=score, strong=sure, evidence=evidence)
    return Moves(
        score=score,
        strong=sure,
        evidence=evidence,
        game=game,
        moves=moves,
        is_shorthand=len(moves) < len(edits),
    )
