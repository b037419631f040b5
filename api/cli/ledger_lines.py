"""Sheets, histories and timelines as lines of text. A campaign's are grouped by session."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from journal.engine.names import listed
from projections.campaign.campaign import Campaign, CharacterSheet
from projections.campaign.ledger import CampaignWarning
from projections.games import lens_of
from projections.model.history import Account, History, Place, Transfer
from projections.model.player_text import one_line
from projections.model.scene import Order

_LONGEST_REASON = 100


def sheet(scope: Campaign, found: CharacterSheet) -> Iterator[str]:
    player = f", played by {found.player}" if found.player else ""
    yield f"{found.name}: {found.status or 'active'}{player}"
    if scope.replay:
        summary = lens_of(scope.replay).summary(found.game_sheet)
    else:
        counters = (f"{name} {value}" for name, value in found.counters.items())
        ties = (f"{tie.kind} with {listed(tie.others)}" for tie in found.ties)
        summary = " · ".join([*counters, *found.items, *ties])
    if summary:
        yield summary
    yield from _by_session(scope, ((c, f"{c.text}  ({_cut(c.why)})") for c in found.changes))


def history(scope: Campaign, found: History) -> Iterator[str]:
    holders = f", held by {listed(found.holders)}" if found.holders else ""
    yield f"{found.name}: {found.status}{holders}"
    if found.description:
        yield one_line(found.description)
    lines: list[tuple[Place, str]] = [
        *((transfer, _transfer(transfer)) for transfer in found.transfers),
        *((account, _account(account, scope.titles)) for account in found.accounts),
        *((belief, f"the table believes {belief.whom}") for belief in found.beliefs),
    ]
    order = {session: number for number, session in enumerate(scope.titles)}
    lines.sort(key=lambda line: (order[line[0].session], line[0].step))
    yield from _by_session(scope, lines)


def dispute(found: History) -> Iterator[str]:
    standing = listed([f"{said.by}'s" for said in found.truth])
    verb = "accounts stand" if len(found.truth) > 1 else "account stands"
    yield f"{found.name}: {standing or 'no'} {verb}"
    for account in found.accounts:
        yield f"  {'*' if account.true else ' '} {account.by}: {_said(account)}"


def timeline(scope: Campaign, order: Order) -> Iterator[str]:
    for session, run in groupby(scope.scenes(order), lambda scene: scene.session):
        if not scope.is_session:
            yield scope.titles[session]
        for scene in run:
            when = scene.when or ("past" if scene.past else None)
            notes = [listed(scene.characters), when, scene.memento, scene.outcome]
            about = ", ".join(filter(None, notes))
            line = f"{scene.number:3}  step {scene.step:<5} {scene.title}"
            yield f"{line} ({about})" if about else line


def warnings(found: Iterable[CampaignWarning]) -> Iterator[str]:
    for warning in found:
        step = f", step {warning.step}" if warning.step else ""
        yield f"warning: {warning.title}{step}: {warning.message}"


def _by_session(scope: Campaign, lines: Iterable[tuple[Place, str]]) -> Iterator[str]:
    for session, run in groupby(lines, lambda line: line[0].session):
        if not scope.is_session:
            yield scope.titles[session]
        yield from (f"{place.step:5}  {text}" for place, text in run)


def _transfer(transfer: Transfer) -> str:
    line = f"to {listed(transfer.holders) or 'nobody'}: {transfer.reason} ({transfer.status})"
    return f"{line}. {one_line(transfer.words)}" if transfer.words else line


def _account(account: Account, titles: Mapping[str, str]) -> str:
    def place(step: int, session: str | None) -> str:
        is_elsewhere = session != account.session
        return f"{step} of “{titles[session]}”" if session and is_elsewhere else str(step)

    periods = [
        f"from step {place(period.start, period.from_session)}"
        + (f" until {place(period.end, period.until_session)}" if period.end else " on")
        for period in account.true_during
    ]
    truth = f"true {listed(periods)}" if periods else "never true"
    return f"{account.by}: {_said(account)} ({truth})"


def _said(account: Account) -> str:
    return f"“{one_line(account.text)}”" if account.text else "off the record"


def _cut(why: str) -> str:
    line = one_line(why)
    return line if len(line) <= _LONGEST_REASON else f"{line[:_LONGEST_REASON]}…"
