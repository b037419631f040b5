"""The card prelude to a Rolemaster campaign, from the "PA-Characters" house rules."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from journal import limits
from journal.engine import format_1
from journal.engine.decider import Audience, Breach, Chance, Event, Move, Worded, events_in
from journal.engine.game import Game
from journal.engine.names import GM, TABLE, check_room, fold_thing
from journal.engine.step import Step
from journal.engine.table.moves import Arrive, TableMove
from journal.engine.table.state import Roster, doubt
from journal.games.prelude import cards, notation, rules, secrecy
from journal.games.prelude import events as prelude_events
from journal.games.prelude import moves as m
from journal.games.prelude.cards import DECK, DIE, HAND, ONE_DECK, POOL_DICE
from journal.games.prelude.prompts import SUGGESTERS, candidates, prompts
from journal.games.prelude.state import Character, PreludeTable, evolve

_FACE_DOWN = (prelude_events.CardDealt, prelude_events.CardPlayed, prelude_events.ObstaclePosed)
_AFTERWARDS = (m.SpendReroll, m.SpendOptions, m.ViewTie, m.Give, m.Lose)


class Prelude(Game[PreludeTable]):
    name = "prelude"
    version = 3
    house_rules = (cards.MANY_CARDS, cards.ONE_DECK, cards.FREE_BONDS, cards.UNCAPPED_POOL)
    has_gm = True
    events = events_in(vars(prelude_events))
    old_lines = format_1.PRELUDE
    grammar = notation.grammar
    rulebook = rules.rulebook
    clues = SUGGESTERS
    apply = staticmethod(evolve)
    candidates = staticmethod(candidates)
    prompts = staticmethod(prompts)
    resolve_fields = staticmethod(notation.resolve_fields)
    phrase = staticmethod(notation.phrase)
    gives_away = staticmethod(secrecy.gives_away)
    in_hindsight = secrecy.in_hindsight

    def start(self, roster: Roster, house_rules: frozenset[str]) -> PreludeTable:
        characters = {seat: Character(seat) for seat in roster.seats}
        return PreludeTable(characters, roster=roster, house_rules=house_rules)

    def seating_problem(self, players: int, house_rules: frozenset[str]) -> Breach | None:
        most = cards.MOST_PLAYERS_ONE_DECK if cards.ONE_DECK in house_rules else cards.MOST_PLAYERS
        return Breach("P1", f"the deck serves {most} players at most") if players > most else None

    def roll(self, table: PreludeTable, move: Move, chance: Chance) -> Sequence[Move]:
        match move:
            case m.Deal():
                return _deal(table, chance) or (move,)
            case m.Pose(card="draw"):
                gone = {obstacle.card for obstacle in table.obstacles}
                gone |= table.seen if ONE_DECK in table.house_rules else set()
                [card] = chance.sample([card for card in DECK if card not in gone] or DECK, 1)
                return (replace(move, card=card),)
            case m.Roll(faces="roll"):
                return (
                    replace(move, faces=_dice(POOL_DICE + table.character(move.by).dice, chance)),
                )
            case m.Reroll(old, "roll"):
                return (replace(move, new=_dice(len(old), chance)),)
        return (move,)

    def audience(self, table: PreludeTable, move: Move) -> Audience:
        """A hand or a face-down card is its holder's secret. Joining discards a card face up."""
        if isinstance(move, m.Join):
            return () if table.joining_is_free else None
        return super().audience(table, move)

    def redact(self, step: Step, before: PreludeTable, seat: str | None) -> Step:
        """A secret kind of item comes on to a viewer's list when it is named on the record."""
        step = _without_card_names(step)
        revealed = before.secret_names & self.names_said(before, *step.events)
        offers = [
            prelude_events.KindOffered(kind, unique=kind in before.unique_left)
            for kind in (*before.general, *before.unique_left)
            if revealed and fold_thing(kind) in revealed
        ]
        return replace(step, events=(*offers, *map(_by_its_kind, step.events)))

    def objections(self, table: PreludeTable, move: Move) -> Iterable[Breach]:
        if isinstance(move, Arrive) and not table.roster.find(move.by):
            if crowded := self.seating_problem(len(table.characters) + 1, table.house_rules):
                yield crowded
        elif isinstance(move, (TableMove, *_AFTERWARDS)):
            return
        elif table.over:
            yield Breach("P16", "the prelude is over", "end")
        elif move.by not in (GM, TABLE) and (seat := table.roster.seat(move.by)).away:
            yield Breach("P1", f"{seat.player} has left the table", doubt("presence", seat.id))


def _without_card_names(step: Step) -> Step:
    """Drop a step's words if they name a card while its own is hidden, since it may be that one."""
    hides = any(isinstance(event, _FACE_DOWN) and event.card is None for event in step.events)
    if not (hides and secrecy.names_a_card(step.words)):
        return step
    events = (replace(e, text="") if isinstance(e, Worded) else e for e in step.events)
    return replace(step, words="", events=tuple(events))


def _by_its_kind(event: Event) -> Event:
    """An item whose own name is secret goes by its kind."""
    if isinstance(event, prelude_events.ItemTaken) and event.name == prelude_events.UNNAMED:
        return replace(event, name=event.kind)
    return event


def _deal(table: PreludeTable, chance: Chance) -> list[Move]:
    waiting = [player for player in table.present if not player.dealt and player.cards == HAND]
    gone = rules.accounted_for(table)
    deck = [card for card in DECK if card not in gone]
    if len(deck) < HAND * len(waiting):
        return []
    cards = chance.sample(deck, HAND * len(waiting))
    return [
        m.Hold(tuple(cards[number :: len(waiting)]), by=table.name(player.seat))
        for number, player in enumerate(waiting)
    ]


def _dice(count: int, chance: Chance) -> tuple[int, ...]:
    check_room(count, "dice in a move", limits.DICE)
    return tuple(chance.randint(1, DIE) for _ in range(count))
