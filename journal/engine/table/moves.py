"""The moves that every game has."""

from journal.engine.decider import Move


class TableMove(Move, frozen=True):
    """A move that every game has."""


class Arrive(TableMove, frozen=True, tag="arrive"):
    pass


class Leave(TableMove, frozen=True, tag="leave"):
    pass


class PlayFor(TableMove, frozen=True, tag="play_for"):
    player: str


class Alias(TableMove, frozen=True, tag="alias"):
    alias: str


class Meet(TableMove, frozen=True, tag="meet"):
    date: str


class EndScene(TableMove, frozen=True, tag="end_scene"):
    pass


class EndGame(TableMove, frozen=True, tag="end_game"):
    pass


class MakeHouseRule(TableMove, frozen=True, tag="house_rule"):
    needs_words = True


class SwitchRecord(TableMove, frozen=True, tag="switch_record"):
    off: bool


class Tell(TableMove, frozen=True):
    """Its words are an account. What it tells of may come from an earlier session."""

    needs_words = True
    subject: str


class SayOf(Tell, frozen=True, tag="say_of"):
    pass


class Remember(Tell, frozen=True, tag="remember"):
    pass


class Believe(TableMove, frozen=True, tag="believe"):
    whom: str
    subject: str
