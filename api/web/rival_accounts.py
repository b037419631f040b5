"""A history, a session's or a campaign's, as its page tells it: whose account stands, and why."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from journal.engine.names import listed
from projections.model.history import Account, Belief, History, Transfer

Place = tuple[str, int]  # a session and a step


@dataclass
class Teller:
    name: str
    accounts: list[Account]

    @property
    def stands(self) -> bool:
        return any(each.true for each in self.accounts)

    @property
    def current(self) -> list[Account]:
        return [each for each in self.accounts if each.true] or self.accounts[-1:]

    @property
    def earlier(self) -> list[Account]:
        return [each for each in self.accounts[:-1] if not each.true]

    @property
    def standing(self) -> str:
        if self.stands:
            return "Stands"
        return "Once stood" if self.accounts[-1].true_during else "Does not stand"


@dataclass
class Turn:
    """One step of the history, and whose accounts stood after it."""

    session: str
    step: int
    arrives: bool = False
    transfers: list[Transfer] = field(default_factory=list)
    accounts: list[Account] = field(default_factory=list)
    beliefs: list[Belief] = field(default_factory=list)
    stood: list[str] = field(default_factory=list)
    stands: list[str] = field(default_factory=list)
    change: str | None = None


def tellers(history: History) -> list[Teller]:
    told: dict[str, list[Account]] = defaultdict(list)
    for account in history.accounts:
        told[account.by].append(account)
    return [Teller(*each) for each in told.items()]


def verdict(history: History) -> str:
    standing = list(dict.fromkeys(each.by for each in history.accounts if each.true))
    holders, beliefs = history.holders, history.beliefs
    hold = f"{listed(holders)} {'holds' if len(holders) == 1 else 'hold'} it"
    if history.about == "event":
        believed = beliefs and f"the table believes {beliefs[-1].whom}"
        reason = believed or "the table has not said whom it believes"
        reason += ", who has given none" * bool(believed and not standing)
    elif not standing:
        reason = f"{hold}, and {'has' if len(holders) == 1 else 'have'} given none"
        reason = reason if holders else "nobody holds it"
    elif set(standing) <= set(holders):
        reason = hold
    else:
        return f"{_whose(standing)}."
    return f"{_whose(standing)}, because {reason}."


def turns(history: History, sessions: Iterable[str] = ()) -> list[Turn]:
    found: dict[Place, Turn] = {}

    def at(place: Place) -> Turn:
        return found.setdefault(place, Turn(*place))

    at(_place(history)).arrives = history.about != "event"
    for kind in ("transfers", "accounts", "beliefs"):
        for each in getattr(history, kind):
            getattr(at(_place(each)), kind).append(each)
    shifts: dict[Place, list[tuple[bool, int]]] = defaultdict(list)
    for place, rises, number in _shifts(history.accounts):
        at(place)
        shifts[place].append((rises, number))
    order = {session: number for number, session in enumerate(sessions)}
    in_order = sorted(found.values(), key=lambda turn: (order.get(turn.session, 0), turn.step))
    true: dict[int, str] = {}
    for turn in in_order:
        before = dict(true)
        for rises, number in shifts[turn.session, turn.step]:
            if rises:
                true[number] = history.accounts[number].by
            else:
                del true[number]
        turn.stood, turn.stands = (list(dict.fromkeys(each.values())) for each in (before, true))
        if true != before:
            turn.change = _change(turn)
    return in_order


def _shifts(accounts: list[Account]) -> Iterator[tuple[Place, bool, int]]:
    """Where each account rose and fell."""
    for number, account in enumerate(accounts):
        for period in account.true_during:
            yield (period.from_session, period.start), True, number
            if period.until_session is not None and period.end is not None:
                yield (period.until_session, period.end), False, number


def _change(turn: Turn) -> str:
    if set(turn.stands) == set(turn.stood):
        retold = [each.by for each in turn.accounts] or turn.stands
        return f"{listed(retold)}’s new account stands."
    fallen = [f"{name}’s" for name in turn.stood if name not in turn.stands]
    instead = f", in place of {listed(fallen)}" * bool(fallen and turn.stands)
    return f"{_whose(turn.stands)} now{instead}."


def _whose(names: list[str]) -> str:
    if len(names) > 1:
        return f"The accounts of {listed(names)} stand together"
    return f"{names[0]}’s account stands" if names else "No account stands"


def _place(happening: History | Transfer | Account | Belief) -> Place:
    return happening.session, happening.step
