"""The prelude's notation: from a line to a move, and back."""

import re
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from journal import limits
from journal.engine import table_notation
from journal.engine import typed_moves as typed
from journal.engine.decider import Move, ParseError
from journal.engine.format_1 import KEYWORDS, PRELUDE_VERBS
from journal.engine.grammar import Actor, Grammar
from journal.engine.line_scanner import Line, Unknown
from journal.engine.names import NOBODY, check_room, closest, tidy, without_article
from journal.engine.table_notation import read_person, read_pronoun
from journal.games.prelude import moves as m
from journal.games.prelude.cards import (
    DECK,
    TIE_WORDS,
    Card,
    Colour,
    Count,
    Manner,
    TieKind,
    card_called,
    card_follows,
    read_card,
    written,
)
from journal.games.prelude.state import PreludeTable
from journal.patterns import lazy_pattern

# The prelude's notation, from a line to a move.

grammar = Grammar[PreludeTable](
    table_notation.grammar, keywords=KEYWORDS, first_verbs=PRELUDE_VERBS
)
grammar.suggest("lays puts discards commits played", "plays")
grammar.suggest("has draws", "holds")
grammar.suggest("grabs gets picks loots took", "takes")
grammar.suggest("swaps exchanges", "trades")
grammar.suggest("flips turns shows", "reveals")
grammar.suggest("fights argues quarrels", "clashes with")
grammar.suggest("befriends trusts", "bonds with")
grammar.suggest("frames describes", "sets the scene")
grammar.suggest("challenges threatens", "poses")
grammar.suggest("drops breaks", "loses")
grammar.suggest("hands lends", "gives")

_COLOURS: dict[str, Colour] = {"red": "red", "black": "black"}
_MANNERS: dict[str, Manner] = {
    **dict.fromkeys(("jointly", "joint", "together"), "jointly"),
    **dict.fromkeys(("each", "each alone", "alone"), "each"),
}
_COUNTS: dict[str, Count] = {
    **dict.fromkeys(("options", "option", "background options", "background option"), "options"),
    **dict.fromkeys(("dice", "die", "vinculum dice", "vinculum die"), "dice"),
    **dict.fromkeys(("rerolls", "reroll", "re-rolls", "re-roll"), "rerolls"),
    **dict.fromkeys(("skill points", "skill point"), "skill_points"),
}
_TIES: dict[str, TieKind] = {
    **dict.fromkeys(("bond", "vinculum"), "vinculum"),
    **dict.fromkeys(("rivalry", "conflict"), "conflict"),
}
_CONDITIONS = range(101)  # numbers that can end the name of an unknown item
_POSSESSIVES = ("his", "her", "their")
_AFTER_AN_ITEM = ("and", "&", "using", "quality", "for", "to")


def _cards(line: Line) -> tuple[Card | None, ...]:
    cards = [read_card(line)]
    while True:
        start = line.at
        line.take("and", "&", "+")
        if not card_follows(line):
            line.at = start
            check_room(len(cards), "cards in a move", len(DECK))
            return tuple(cards)
        cards.append(read_card(line))


def _using(line: Line) -> Card | None:
    return read_card(line) if line.take("using") else None


def _faces(line: Line) -> tuple[int | None, ...]:
    faces: list[int | None] = []
    while (face := line.number()) is not None or line.take("?"):
        faces.append(face)
        line.take("and", "+")
    check_room(len(faces), "dice in a move", limits.DICE)
    return tuple(faces)


def _kind(line: Line, known: Mapping[str, str]) -> str:
    """Read a kind of item. One that the cache does not list is left for the rules to object to."""
    start = line.at
    for kind, end in list(line.matches(known)):
        line.at = end
        if line.done or line.at_pause or line.peek() in ("(", *_AFTER_AN_ITEM):
            return kind
    line.at = start
    quoted = line.peek() == ""
    name = line.fresh("item", ("and", "&", "using", "quality"))
    return name if quoted else without_article(name)


def _item(line: Line, known: Mapping[str, str], *until: str) -> str:
    """Read an item's name. One that nobody has taken is left for the rules to object to."""
    if not any(line.matches(known)):
        line.take(*_POSSESSIVES)
    quoted = line.peek() == ""
    try:
        return line.known(known, "item", until)
    except Unknown as unknown:
        return unknown.name if quoted else without_article(unknown.name)


def _pick(line: Line, known: Mapping[str, str]) -> m.Pick:
    kind, name, quality = _kind(line, known), None, None
    bracket = line.take("(")
    while line.peek() == "quality" or (bracket and not line.take(")")):
        if line.take("quality"):
            quality = line.fresh("quality", ("using",))
        elif name is None and not line.done:
            name = line.fresh("exact name", ("quality",))
        else:
            raise line.missing("a closing bracket")
        if bracket and line.take(")"):
            bracket = None
    return m.Pick(kind, name, quality)


def _picks(line: Line, table: PreludeTable) -> tuple[m.Pick, ...]:
    picks = [_pick(line, table.kinds)]
    while line.peek() not in (None, "using"):
        line.take("and", "&")
        picks.append(_pick(line, table.kinds))
    return tuple(picks)


@grammar.verb("creates", "@Ann creates Amir (he)")
def creates(line: Line, by: str, table: PreludeTable) -> Move:
    return m.Create(line.fresh("character's name"), read_pronoun(line), by=by)


@grammar.verb("offers", "@GM offers unique old rifle, geiger counter", Actor.GM)
def offers(line: Line, by: str, table: PreludeTable) -> Move:
    unique = bool(line.take("unique", "a unique", "the unique"))
    return m.Offer(line.fresh_things("kind of item"), unique, by=by)


@grammar.verb(
    "sets the theme|sets the party's theme|chooses the theme",
    "@table sets the theme: Exiles looking for a way home",
    Actor.TABLE,
    Actor.GM,
)
def sets_the_theme(line: Line, by: str, table: PreludeTable) -> Move:
    return m.SetTheme(by=by)


@grammar.verb("deals", "@GM deals", Actor.GM)
def deals(line: Line, by: str, table: PreludeTable) -> Move:
    return m.Deal(by=by)


@grammar.verb("holds", "@Amir holds 9h 3c Kd As 5s")
def holds(line: Line, by: str, table: PreludeTable) -> Move:
    return m.Hold(_cards(line), by=by)


@grammar.verb("sets the scene|sets scene", "@GM sets the scene: The salt flats", Actor.GM)
def sets_the_scene(line: Line, by: str, table: PreludeTable) -> Move:
    return m.SetScene(by=by)


@grammar.verb("poses", "@GM poses 10c, jointly: Nomads raid the cache", Actor.GM)
def poses(line: Line, by: str, table: PreludeTable) -> Move:
    if card_follows(line):
        card = read_card(line)
        return m.Pose(line.choice(_MANNERS, "the way that it is faced"), card, by=by)
    manner = line.choice(_MANNERS, "a card, or the way that it is faced")
    return m.Pose(manner, by=by) if line.done else m.Pose(manner, read_card(line), by=by)


@grammar.verb("calls", "@GM calls last cards", Actor.GM)
def calls(line: Line, by: str, table: PreludeTable) -> Move:
    line.take("for")
    line.expect("last cards", "the last cards")
    return m.CallLastCards(by=by)


@grammar.verb("plays", "@Amir plays 9h red")
def plays(line: Line, by: str, table: PreludeTable) -> Move:
    colour = line.take(*_COLOURS)
    cards = _cards(line)
    if not colour and not line.done:
        line.take("with", "on", "and")
        line.take("the", "a", *_POSSESSIVES)
        bracket = line.take("(")
        colour = line.choice(_COLOURS, "a card or a colour")
        line.take("significator")
        if bracket:
            line.expect(")")
    return m.Play(cards, _COLOURS[colour] if colour else None, by=by)


@grammar.verb("reveals", "@GM reveals", Actor.GM)
def reveals(line: Line, by: str, table: PreludeTable) -> Move:
    line.take("the cards", "cards")
    return m.Reveal(by=by)


@grammar.verb("rules", "@GM rules Amir, Dieter overcome", Actor.GM)
def rules(line: Line, by: str, table: PreludeTable) -> Move:
    line.take("that")
    names: list[str] = []
    if not line.take(NOBODY, "no one"):
        while not names or line.peek() not in (None, "overcome", "overcomes"):
            line.take("and", "&")
            names.append(read_person(line, table, "and", "overcome", "overcomes"))
    line.take("overcome", "overcomes")
    line.take("it")
    return m.RuleOutcome(tuple(names), by=by)


@grammar.verb("takes", "@Amir takes melee weapon (sabre), rations")
def takes(line: Line, by: str, table: PreludeTable) -> Move:
    start = line.at
    if line.take("fate") and line.peek() in (None, "using"):
        return m.TakeFate(by=by, using=_using(line))
    line.at = start
    return m.Take(_picks(line, table), by=by, using=_using(line))


@grammar.verb("trades", "@Amir trades old rifle for flare gun")
def trades(line: Line, by: str, table: PreludeTable) -> Move:
    kind = _item(line, table.kinds, "for")
    line.expect("for")
    return m.Trade(kind, _pick(line, table.kinds), by=by, using=_using(line))


@grammar.verb("clashes with", "@Dieter clashes with Dave")
def clashes(line: Line, by: str, table: PreludeTable) -> Move:
    return m.Tie("conflict", read_person(line, table, "using"), by=by, using=_using(line))


@grammar.verb("bonds with", "@Dave bonds with Rumi")
def bonds(line: Line, by: str, table: PreludeTable) -> Move:
    return m.Tie("vinculum", read_person(line, table, "using"), by=by, using=_using(line))


@grammar.verb("improvises|improvizes", "@Rumi improvises: She knows the old road")
def improvises(line: Line, by: str, table: PreludeTable) -> Move:
    return m.Improvise(by=by, using=_using(line))


@grammar.verb("joins", "@Amir joins with Kd, agreed")
def joins(line: Line, by: str, table: PreludeTable) -> Move:
    cards: tuple[Card | None, ...] = ()
    agreed = False
    for part in line.parts("with", "using", "agreed"):
        if part == "agreed":
            agreed = True
        else:
            line.once("the card")
            cards = _cards(line)
    return m.Join(cards, agreed, by=by)


@grammar.verb("sees|views", "@Rumi sees the bond with Dave: A debt that she never asked for")
def sees(line: Line, by: str, table: PreludeTable) -> Move:
    line.take(*_POSSESSIVES)
    kind = line.choice(_TIES, "a tie")
    line.expect("with", "to")
    other = read_person(line, table, "as")
    line.take("as")
    return m.ViewTie(kind, other, by=by)


# Without these, the line would be an account of an object called "bond with Dave".
@grammar.verb("says of the bond with|says of the vinculum with", "@Rumi says of the bond with Dave")
def says_of_the_bond(line: Line, by: str, table: PreludeTable) -> Move:
    return m.ViewTie("vinculum", read_person(line, table), by=by)


@grammar.verb(
    "says of the rivalry with|says of the conflict with", "@Amir says of the rivalry with Dave"
)
def says_of_the_rivalry(line: Line, by: str, table: PreludeTable) -> Move:
    return m.ViewTie("conflict", read_person(line, table), by=by)


@grammar.verb("converts", "@Rumi converts 2")
def converts(line: Line, by: str, table: PreludeTable) -> Move:
    dice = line.expect_number("the number of dice")
    line.take("dice", "die")
    return m.Convert(dice, by=by)


@grammar.verb("grants", "@GM grants Rumi 1 options", Actor.GM)
def grants(line: Line, by: str, table: PreludeTable) -> Move:
    name = None if line.amount_follows else read_person(line, table)
    amount = 1 if line.take("a", "an") else line.expect_number("how many")
    what = line.choice(_COUNTS, "something to grant")
    if name is None:
        line.expect("to")
    return m.Grant(name or read_person(line, table), amount, what, by=by)


@grammar.verb("loses", "@Dave loses rations")
def loses(line: Line, by: str, table: PreludeTable) -> Move:
    return m.Lose(_item(line, table.item_names), by=by)


@grammar.verb("gives", "@Dave gives rope to Rumi")
def gives(line: Line, by: str, table: PreludeTable) -> Move:
    item = _item(line, table.item_names, "to")
    line.expect("to")
    return m.Give(item, read_person(line, table), by=by)


@grammar.verb("rolls", "@Amir rolls 7 3 9 1 10 4 4 8 6 2")
def rolls(line: Line, by: str, table: PreludeTable) -> Move:
    if line.take("total", "a total of"):
        return m.Roll((), line.expect_number("the total"), by=by)
    return m.Roll(_faces(line) or "roll", by=by)


@grammar.verb("rerolls|re-rolls", "@Amir rerolls 1 2 as 9 5")
def rerolls(line: Line, by: str, table: PreludeTable) -> Move:
    old = _faces(line)
    if not old or None in old:
        raise ParseError("the old faces must be known", "P14")
    line.take("as", "to", "for", "into")
    line.take("roll")
    return m.Reroll(tuple(face or 0 for face in old), _faces(line) or "roll", by=by)


@grammar.verb("buys", "@Amir buys old rifle (bolt-action)")
def buys(line: Line, by: str, table: PreludeTable) -> Move:
    return m.Buy(_pick(line, table.kinds), by=by)


@grammar.verb("passes", "@Amir passes")
def passes(line: Line, by: str, table: PreludeTable) -> Move:
    return m.Pass(by=by)


@grammar.verb("receives", "@Rumi receives geiger counter")
def receives(line: Line, by: str, table: PreludeTable) -> Move:
    return m.Receive(_picks(line, table), by=by)


@grammar.verb("rates", "@Amir rates sabre 7, quality good")
def rates(line: Line, by: str, table: PreludeTable) -> Move:
    item = _item(line, table.item_names, "quality", "condition", *map(str, _CONDITIONS))
    quality = line.fresh("quality") if line.take("quality") else None
    line.take("condition", "at", "as")
    condition = line.expect_number("the condition")
    if line.take("quality"):
        quality = line.fresh("quality")
    return m.Rate(item, condition, quality, by=by)


@grammar.verb("closes", "@GM closes", Actor.GM)
def closes(line: Line, by: str, table: PreludeTable) -> Move:
    line.take("the prelude")
    return m.Close(by=by)


@grammar.verb("spends", "@Amir spends a reroll, or: @Amir spends an option on a second language")
def spends(line: Line, by: str, table: PreludeTable) -> Move:
    number = line.expect_number("how many") if line.amount_follows else line.number()
    line.take("a", "an")
    spendable = {word: what for word, what in _COUNTS.items() if what in ("options", "rerolls")}
    if line.choice(spendable, "something to spend") == "options":
        line.expect("on", "for")
        on = line.free_text("thing that it is spent on")
        return m.SpendOptions(on, 1 if number is None else number, by=by)
    if number not in (None, 1):
        raise ParseError("rerolls are spent one at a time", "P17")
    return m.SpendReroll(by=by)


def resolve_fields(table: PreludeTable, move: Move) -> Move:
    """Make the checks of the readers above on a typed move."""

    def pick(item: m.Pick) -> m.Pick:
        kind = typed.find(item.kind, table.kinds) or tidy(item.kind)
        return m.Pick(kind, typed.optional(item.name), typed.optional(item.quality))

    def item(name: str, known: Mapping[str, str]) -> str:
        """Leave an unknown item for the rules to object to, unless it looks like a misspelling."""
        if typed.find(name, known) or closest(tidy(name), known.values()):
            return typed.known(name, known, "item")
        return name

    if isinstance(move, m.Effect):
        move = replace(move, using=card_called(move.using or None))
    match move:
        case m.Create(name):
            tidy(name)
        case m.Offer(kinds):
            typed.check_some(kinds, "a kind of item")
            return replace(move, kinds=tuple(map(tidy, kinds)))
        case m.Hold(cards) | m.Play(cards) | m.Join(cards) if cards or not isinstance(move, m.Join):
            typed.check_some(cards, "a card")
            check_room(len(cards), "cards in a move", len(DECK))
            return replace(move, cards=tuple(map(card_called, cards)))
        case m.Pose(_, card) if card != "draw":
            return replace(move, card=card_called(card))
        case m.RuleOutcome(names):
            return replace(move, overcome_by=tuple(typed.person(table, name) for name in names))
        case m.Take(items) | m.Receive(items):
            typed.check_some(items, "an item")
            return replace(move, items=tuple(map(pick, items)))
        case m.Trade(kind, result):
            return replace(move, kind=item(kind, table.kinds), result=pick(result))
        case m.Buy(bought):
            return replace(move, item=pick(bought))
        case m.Tie(_, other) | m.ViewTie(_, other):
            return replace(move, other=typed.person(table, other))
        case m.Convert(dice):
            typed.check_numbers(dice)
        case m.Grant(character, amount):
            typed.check_numbers(amount)
            return replace(move, character=typed.person(table, character))
        case m.Lose(name):
            return replace(move, item=item(name, table.item_names))
        case m.Give(name, to):
            return replace(move, item=item(name, table.item_names), to=typed.person(table, to))
        case m.Rate(name, condition, quality):
            typed.check_numbers(condition)
            if condition not in _CONDITIONS and not typed.find(name, table.item_names):
                raise ParseError(f"{condition} is not a condition")
            return replace(move, item=item(name, table.item_names), quality=typed.optional(quality))
        case m.Roll(faces, total):
            typed.check_dice(faces)
            typed.check_numbers(total)
            return replace(move, faces=(faces or "roll") if total is None else ())
        case m.Reroll(old, new):
            typed.check_some(old, "the old faces")
            typed.check_dice(old)
            typed.check_dice(new)
            return replace(move, new=new or "roll")
        case m.SpendOptions(on, options):
            typed.check_numbers(options)
            tidy(on)
    return move


# The prelude's notation, from a move to a line.

quoted = grammar.quoted

_MISLEADING = lazy_pattern(r"^(his|her|their) |\b(\d+|condition)\b", re.IGNORECASE)
_BARE: dict[type[Move], str] = {
    m.Deal: "deals",
    m.SetTheme: "sets the theme",
    m.SetScene: "sets the scene",
    m.CallLastCards: "calls last cards",
    m.Reveal: "reveals",
    m.TakeFate: "takes fate",
    m.Improvise: "improvises",
    m.Pass: "passes",
    m.Close: "closes",
    m.SpendReroll: "spends a reroll",
}


def phrase(move: Move) -> str:
    using = (
        f", using {_written_cards([move.using])}"
        if isinstance(move, m.Effect) and move.using
        else ""
    )
    return _phrase(move) + using


def _phrase(move: Move) -> str:
    match move:
        case m.Create(name, pronoun):
            return f"creates {quoted(name)}" + (f" ({pronoun})" if pronoun else "")
        case m.Offer(kinds, unique):
            verb = "offers unique" if unique else "offers"
            return f"{verb} {', '.join(quoted(kind, new=True) for kind in kinds)}"
        case m.Hold(cards):
            return f"holds {_written_cards(cards)}"
        case m.Pose(manner, card):
            return (
                f"poses {manner}" if card == "draw" else f"poses {_written_cards([card])}, {manner}"
            )
        case m.Play(cards, significator):
            return f"plays {_written_cards(cards)} {significator or ''}".rstrip()
        case m.RuleOutcome(names):
            return f"rules {', '.join(map(quoted, names)) or NOBODY} overcome"
        case m.Take(items):
            return f"takes {_written_picks(items)}"
        case m.Trade(kind, result):
            return f"trades {_written_item(kind)} for {_written_picks([result])}"
        case m.Tie(kind, other):
            return f"{'clashes' if kind == 'conflict' else 'bonds'} with {quoted(other)}"
        case m.Join(cards, agreed):
            joins = f"joins with {_written_cards(cards)}" if cards else "joins"
            return f"{joins}, agreed" if agreed else joins
        case m.ViewTie(kind, other):
            return f"sees the {TIE_WORDS[kind]} with {quoted(other)}"
        case m.SpendOptions(on, options):
            return f"spends {'an option' if options == 1 else f'{options} options'} on {quoted(on)}"
        case m.Convert(dice):
            return f"converts {dice}"
        case m.Grant(character, amount, what):
            return f"grants {quoted(character)} {amount} {what.replace('_', ' ')}"
        case m.Lose(item):
            return f"loses {_written_item(item)}"
        case m.Give(item, to):
            return f"gives {_written_item(item)} to {quoted(to)}"
        case m.Roll(faces, total):
            return f"rolls {_written_faces(faces) if total is None else f'total {total}'}".rstrip()
        case m.Reroll(old, new):
            return f"rerolls {_written_faces(old)} as {_written_faces(new) or 'roll'}"
        case m.Buy(item):
            return f"buys {_written_picks([item])}"
        case m.Receive(items):
            return f"receives {_written_picks(items)}"
        case m.Rate(item, condition, quality):
            rated = f"rates {_written_item(item)} {condition}"
            return f"{rated}, quality {quoted(quality)}" if quality else rated
    return _BARE[type(move)]


def _written_cards(cards: Iterable[Card | None]) -> str:
    # A typed move can hold any text where a card should be.
    if not all(card is None or (card and card.replace(" ", "").isalnum()) for card in cards):
        raise ParseError("a card is written like 9H")
    return " ".join(map(written, cards))


def _written_faces(faces: Iterable[int | None] | str) -> str:
    return "" if faces == "roll" else " ".join("?" if face is None else str(face) for face in faces)


def _written_item(name: str) -> str:
    """Write an item's name. The table may not know it, so quote it if its end would be unclear."""
    text = quoted(name, new=True)
    return f'"{text}"' if text == name and _MISLEADING.search(name) else text


def _written_picks(picks: Iterable[m.Pick]) -> str:
    return ", ".join(map(_written_pick, picks))


def _written_pick(pick: m.Pick) -> str:
    details = [pick.name and quoted(pick.name), pick.quality and f"quality {quoted(pick.quality)}"]
    inside = ", ".join(filter(None, details))
    return quoted(pick.kind, new=True) + (f" ({inside})" if inside else "")
