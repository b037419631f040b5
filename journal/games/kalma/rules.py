"""Kalma's numbered rules. Each gives a move's events, and any breach."""

from collections.abc import Iterator
from typing import Literal

from journal.engine.decider import Breach, Event, Outcomes, ParseError, Reminder, Rulebook, first
from journal.engine.names import TABLE, check_room, fold, fold_thing, listed, the
from journal.engine.table.events import CharacterNamed, DoubtRaised
from journal.engine.table.rules import check_free_seat, check_unreserved, claim_name
from journal.engine.table.state import SCENE, doubt
from journal.games.kalma import events as e
from journal.games.kalma import moves as m
from journal.games.kalma.moves import (
    BREATH_FOR_OWNED,
    CONTESTED_COUNT,
    CONTESTED_FOR_GOAL,
    DIE,
    FIRST_BREATH,
    FORGOTTEN,
    MAX_BREATH,
    MAX_TRAIT,
    MEMENTOES_EACH,
    OWNED_FOR_GOAL,
    SCENES_TO_FINAL,
    SHARED_SACRIFICE,
    STANCE_FOR,
    TRAIT_POINTS,
    TRAITS,
    Kalma,
    MementoStatus,
    Stance,
    Trait,
)
from journal.games.kalma.state import Character, KalmaTable, Memento, Scene

# The rulebook, and the clauses that several rules share.

rulebook = Rulebook[KalmaTable]()

_INACTIVE = {
    "dead": "is dead",
    "fulfilled": "has fulfilled their goal",
    "failed": "has failed their final scene",
    "away": "is away",
}


def inactive(table: KalmaTable, character: Character, rule: str, action: str) -> Breach | None:
    status = table.status(character)
    if status == "active":
        return None
    message = f"{character.name} {_INACTIVE[status]}, and cannot {action}"
    return Breach(rule, message, doubt("status", character.name))


def out_of_play(memento: Memento, rule: str) -> Outcomes:
    if not memento.in_play:
        why = "is the bowl" if memento.status == "bowl" else "was sacrificed"
        message = f"{the(memento.name)} {why}, and is out of play"
        yield Breach(rule, message, doubt("status", memento.name))


def breathless(character: Character, rule: str, message: str) -> Breach | None:
    return None if character.breath else Breach(rule, message, doubt("breath", character.name))


def take_breath(character: Character, reason: Literal["scene", "stance"]) -> Outcomes:
    """K3: breath never falls below zero."""
    if character.breath:
        yield e.BreathTaken(character.name, reason)


def regain(character: Character, amount: int, reason: Literal["theft", "sacrifice"]) -> Outcomes:
    """K3: breath above the maximum is lost."""
    if character.fate != "dead":
        gained = max(0, min(amount, MAX_BREATH - character.breath))
        yield e.BreathRegained(character.name, gained, reason)


def choose_kalma(table: KalmaTable, named: Kalma, *rivals: Character) -> Outcomes:
    """Choose the kalma by K5, and by K9 when two characters roll. The first rival is the framer."""
    present = {seat.player: seat for seat in table.roster.seats.values() if not seat.away}
    barred = [table.seat_of(rival).player for rival in rivals[: 1 if len(present) <= 2 else 2]]
    qualified = [name for name in present if name not in barred]
    if dead := table.dead:
        mourners = dict.fromkeys(table.seat_of(character).player for character in dead)
        qualified = [name for name in mourners if name in qualified] or qualified
    if named is None:
        if len(qualified) == 1:
            yield e.KalmaChosen(qualified[0])
        return

    def unfit(player: str) -> Breach | None:
        if player == barred[0]:
            return Breach("K5", f"{player} plays {rivals[0].name}, so cannot be this scene's kalma")
        if player in barred:
            message = f"{player} plays {rivals[1].name}, so a third player must be the kalma"
            return Breach("K9", message)
        if player not in present:
            return Breach("K5", f"{player} has left the table", doubt("presence", player))
        if player not in qualified:
            who = listed(qualified, "or")
            return Breach("K5", f"after a death the kalma is a dead character's player: {who}")
        return None

    if isinstance(named, str):
        player = table.roster.seat(named).player
        yield from first(unfit(player))
        yield e.KalmaChosen(player)
        return
    player, partner = (table.roster.seat(name).player for name in named)
    if player == partner:
        raise ParseError(f"{player} can only share the kalma's part with another player", "K5")
    yield from first(unfit(player), unfit(partner))
    yield e.KalmaShared((player, partner))


# K1 and K2: the table and the characters, and the table's own rulings on them.


@rulebook
def bring(table: KalmaTable, move: m.Bring) -> Outcomes:
    seat = None if move.by == TABLE else table.roster.seat(move.by)
    new: dict[str, str] = {}
    for name in move.mementoes:
        check_unreserved(name)
        if fold_thing(name) in table.memento_names or fold_thing(name) in new:
            yield Breach("K1", f"{the(name)} is already on the table, and names must differ")
        else:
            new[fold_thing(name)] = name
    total = len(table.mementoes) + len(new)
    check_room(total, "mementoes")
    if seat:
        own = len(new) + sum(memento.brought_by == seat.id for memento in table.mementoes.values())
        if own > MEMENTOES_EACH:
            yield Breach("K1", f"each player brings three mementoes, and {seat.player} has {own}")
    elif total > MEMENTOES_EACH * len(table.roster.seats):
        yield Breach("K1", f"each player brings three mementoes, so {total} are too many")
    for name in new.values():
        yield e.MementoBrought(name, seat.id if seat else None)


@rulebook
def use_as_bowl(table: KalmaTable, move: m.UseAsBowl) -> Outcomes:
    bowls = [memento.name for memento in table.mementoes.values() if memento.status == "bowl"]
    if bowls:
        yield Breach("K1", f"{the(bowls[0])} is already the bowl")
    elif table.mementoes[move.memento].status != "unowned":
        yield Breach("K1", f"{the(move.memento)} has been played, so cannot become the bowl")
    yield e.BowlChosen(move.memento)


@rulebook
def create(table: KalmaTable, move: m.Create) -> Outcomes:
    seat = table.roster.seat(move.by)
    if seat.character and fold(move.name) in table.roster.people:
        raise ParseError(f"{seat.player} has already created {seat.character}", "K1")
    claim_name(table, move.name, seat)
    if seat.character:
        check_free_seat(table)
        yield Breach("K1", f"each player has one character, and {seat.player} has {seat.character}")
    typed: dict[Trait, int] = {"tired": move.tired, "frail": move.frail, "lonely": move.lonely}
    if min(typed.values()) < 1:
        yield Breach("K2", "each trait is at least 1")
    elif (total := sum(typed.values())) != TRAIT_POINTS:
        yield Breach("K2", f"{move.name}'s traits total {total}, and must total {TRAIT_POINTS}")
    traits = {trait: _within(1, value, MAX_TRAIT) for trait, value in typed.items()}
    seat_id = move.name if seat.character else seat.id
    yield CharacterNamed(seat_id, seat.player, move.name, move.pronoun)
    yield e.CharacterCreated(move.name, seat_id, traits, FIRST_BREATH)


@rulebook
def name_flaw(table: KalmaTable, move: m.NameFlaw) -> Outcomes:
    yield e.FlawNamed(table.character(move.by).name, text=move.words)


@rulebook
def name_goal(table: KalmaTable, move: m.NameGoal) -> Outcomes:
    yield e.GoalNamed(table.character(move.by).name, text=move.words)


@rulebook
def tell_first_theft(table: KalmaTable, move: m.TellFirstTheft) -> Outcomes:
    thief = table.character(move.by)
    if thief.first_theft:
        yield Breach("K2", f"{thief.name}'s first theft has been told; a later one is a scene")
    yield e.FirstTheftTold(thief.name, move.victim, text=move.words)


@rulebook
def set_value(table: KalmaTable, move: m.Set) -> Outcomes:
    rule, least, most = ("K3", 0, MAX_BREATH) if move.what == "breath" else ("K7", 1, MAX_TRAIT)
    value = _within(least, move.value, most)
    if value != move.value:
        yield Breach(rule, f"{move.what} runs from {least} to {most}, so cannot be {move.value}")
    yield e.ValueSet(table.character(move.character).name, move.what, value)


def _within(least: int, value: int, most: int) -> int:
    return max(least, min(value, most))


# K11, K12 and K15: giving mementoes up, gathering them, and telling their histories.


@rulebook
def sacrifice(table: KalmaTable, move: m.Sacrifice) -> Outcomes:
    giver, scene = table.character(move.by), table.scene
    objection = inactive(table, giver, "K11", "sacrifice anything")
    if move.memento == FORGOTTEN:
        yield from first(objection)
        yield DoubtRaised(doubt("mementoes", giver.name))
        yield DoubtRaised(doubt("breath", giver.name))
        return
    memento = table.mementoes[move.memento]
    holds = giver.name in memento.holders
    if objection:
        yield objection
    elif not memento.in_play:
        yield from out_of_play(memento, "K11")
    elif not holds:
        message = f"{giver.name} does not hold {the(memento.name)}"
        yield Breach("K11", message, excuse=doubt("mementoes", giver.name))
    elif scene and scene.memento == memento.name and not scene.checked:
        yield Breach("K11", f"{the(memento.name)} is at stake until this scene's check is made")
    shares = holds and SHARED_SACRIFICE not in table.house_rules
    kept_by = tuple(holder for holder in memento.holders if shares and holder != giver.name)
    yield e.MementoSacrificed(memento.name, giver.name, kept_by)
    worth = MAX_BREATH if memento.status == "contested" else BREATH_FOR_OWNED
    yield from regain(giver, worth, "sacrifice")
    if not holds and memento.status == "owned":
        # Had they won it, it would have been contested, and worth more.
        yield DoubtRaised(doubt("breath", giver.name))


@rulebook
def say(table: KalmaTable, move: m.Say) -> Outcomes:
    teller = table.character(move.by)
    if teller.fate == "dead":
        message = f"{teller.name} is dead, and the dead give no accounts"
        yield Breach("K15", message, doubt("status", teller.name))
    else:
        yield from out_of_play(table.mementoes[move.memento], "K15")
    yield e.AccountGiven(move.memento, teller.name, text=move.words)


@rulebook
def give(table: KalmaTable, move: m.Give) -> Outcomes:
    holders = tuple(dict.fromkeys(table.character(name).name for name in move.to))
    status: MementoStatus = "contested" if move.contested or len(holders) > 1 else "owned"
    yield e.MementoTransferred(move.memento, holders, status if holders else "unowned", "ruling")


def near_goals(table: KalmaTable) -> Iterator[Event]:
    """Find who is newly near their goal: by K12, or by K14 from the second death on."""
    holders = [name for memento in table.mementoes.values() for name in memento.holders]
    fewest = min(OWNED_FOR_GOAL, CONTESTED_FOR_GOAL)
    has_two_deaths = len(table.dead) >= 2
    for character in table.characters.values():
        if character.near_goal or character.fate == "dead":
            continue
        if holders.count(character.name) >= fewest and _holds_enough(table, character):
            yield e.GoalNeared(character.name, "mementoes")
        elif has_two_deaths and table.status(character) == "active":
            yield e.GoalNeared(character.name, "deaths")


def _holds_enough(table: KalmaTable, character: Character) -> bool:
    held = [
        memento.status for memento in table.mementoes.values() if character.name in memento.holders
    ]
    contested = held.count("contested")
    counted = len(held) if CONTESTED_COUNT in table.house_rules else len(held) - contested
    return counted >= OWNED_FOR_GOAL or contested >= CONTESTED_FOR_GOAL


# K4 to K6, K10, K13 and K14: scenes of each kind, and what is bought and stolen in them.


@rulebook
def frame(table: KalmaTable, move: m.Frame) -> Outcomes:
    framer = table.character(move.by)
    near_death = f"{framer.name} has no breath to frame a scene, and must sacrifice or die"
    yield from first(
        inactive(table, framer, "K4", "frame a scene"), breathless(framer, "K14", near_death)
    )
    memento = None if move.memento == FORGOTTEN else move.memento
    if memento:
        yield from out_of_play(table.mementoes[memento], "K4")
    elif move.kind == "ordinary" and not move.memento:
        yield Breach("K4", "a scene needs a memento: add “with brass key”, or “with ?”")
    if move.kind == "final" and not framer.near_goal:
        yield Breach(
            "K13",
            f"{framer.name} is not near their goal: that takes five owned mementoes, "
            "three contested ones, or two deaths at the table",
            doubt("mementoes", framer.name),
        )
    overdue = framer.scenes_since_near - SCENES_TO_FINAL
    if overdue == 0 or (overdue > 0 and move.kind == "final"):
        yield Reminder("K12", f"{framer.name}'s final scene was due within two of nearing the goal")
    forgotten, past = move.memento == FORGOTTEN, move.time == "past"
    yield e.SceneFramed(
        framer.name, move.kind, memento, forgotten, past, move.when, text=move.words
    )
    yield from take_breath(framer, "scene")
    yield from choose_kalma(table, move.kalma, framer)


@rulebook
def be_kalma(table: KalmaTable, move: m.BeKalma) -> Outcomes:
    yield from _oppose(table, move.by)


@rulebook
def share_kalma(table: KalmaTable, move: m.ShareKalma) -> Outcomes:
    yield from _oppose(table, (move.partner, move.by))


def _oppose(table: KalmaTable, kalma: m.Kalma) -> Outcomes:
    if table.scene is None:
        yield Breach("K5", "no scene is open, so there is nobody to oppose", SCENE)
    else:
        yield from choose_kalma(table, kalma, table.characters[table.scene.framer])


@rulebook
def voice(table: KalmaTable, move: m.Voice) -> Outcomes:
    yield e.PartVoiced(table.roster.seat(move.by).player, move.part)


@rulebook
def want(table: KalmaTable, move: m.Want) -> Outcomes:
    yield e.IntentStated(table.character(move.by).name, text=move.words)


@rulebook
def buy(table: KalmaTable, move: m.Buy) -> Outcomes:
    buyer = table.character(move.by)
    yield from first(
        inactive(table, buyer, "K6", "buy a stance"),
        _no_stance_now(table, buyer, move.stance),
        breathless(buyer, "K6", f"{buyer.name} has no breath to buy a stance with"),
    )
    yield from take_breath(buyer, "stance")
    yield e.StanceBought(buyer.name, move.stance)


def _no_stance_now(table: KalmaTable, buyer: Character, stance: Stance) -> Breach | None:
    if table.scene is None:
        return Breach("K6", "a stance is bought in a scene, and none is open", SCENE)
    if not table.can_check:
        return Breach("K6", "a stance is bought before a check, and none is to come", SCENE)
    if stance in buyer.lost_stances:
        message = f"{buyer.name} lost the {stance} stance in scene {buyer.lost_stances[stance]}"
        return Breach("K6", message, doubt(stance, buyer.name))
    if buyer.name in table.scene.buyers:
        return Breach("K6", f"{buyer.name} has already bought a stance: one stance a scene")
    return None


@rulebook
def steal(table: KalmaTable, move: m.Steal) -> Outcomes:
    thief, scene = table.character(move.by), table.scene
    if scene is None or scene.kind != "theft" or scene.framer != thief.name:
        yield Breach("K10", f"{thief.name} can only steal in a theft of their own framing", SCENE)
    elif not scene.checked:
        yield Breach("K10", f"{thief.name} must succeed in a check before stealing", SCENE)
    elif scene.succeeded is False:
        yield Breach("K10", f"{thief.name} failed the check, so steals nothing", SCENE)
    elif scene.stolen:
        yield Breach("K10", f"{thief.name} has already stolen in this scene")
    die = move.die if isinstance(move.die, int) else None
    if die is not None and not 1 <= die <= DIE:
        yield Breach("K10", f"a theft is one six-sided die, which cannot show {die}")
    yield e.DiceRolled(thief.name, "theft", () if die is None else (die,), die)
    yield e.BreathStolen(thief.name, move.victim, text=move.words)
    if die is None:
        yield DoubtRaised(doubt("breath", thief.name))
    else:
        yield from regain(thief, die, "theft")


@rulebook
def die(table: KalmaTable, move: m.Death) -> Outcomes:
    dying = table.character(move.by)
    if dying.fate == "active" and dying.breath:
        message = f"{dying.name} still has {dying.breath} breath, so is not near death"
        yield Breach("K14", message, doubt("breath", dying.name))
    elif dying.fate != "failed":
        yield from first(inactive(table, dying, "K14", "die"))
    yield e.SceneFramed(dying.name, "death", text=move.words)
    if dying.fate == "dead":
        return
    yield e.CharacterDied(dying.name)
    for memento in table.mementoes.values():
        if dying.name in memento.holders:
            others = tuple(holder for holder in memento.holders if holder != dying.name)
            status = memento.status if others else "unowned"
            yield e.MementoTransferred(memento.name, others, status, "death")


# K7 to K9: checks, and what they win.

Results = dict[str, bool | None]


@rulebook
def check(table: KalmaTable, move: m.Check) -> Outcomes:
    scene = table.scene
    sides = [(table.character(attempt.by), attempt) for attempt in move.attempts]
    rivals = [character for character, _ in sides]
    if move.against and rivals[0] is rivals[1]:
        raise ParseError(f"{rivals[0].name} cannot check against themselves", "K9")
    if scene and rivals[-1].name == scene.framer:
        rivals.reverse()
    objection = _no_check_now(table, move, rivals)
    yield from first(objection)
    if scene and not objection:
        yield from _kalma(table, scene, move, rivals)

    results: Results = {}
    for character, attempt in sides:
        stances = scene.stances_of(character.name) if scene else []
        results[character.name] = succeeded = _succeeded(character, attempt)
        if not objection:
            yield from first(_wrong_dice(attempt, stances), _wrong_outcome(character, attempt))
        yield e.DiceRolled(character.name, "check", _faces(attempt), _total(attempt))
        yield e.CheckResolved(character.name, attempt.trait, succeeded, move.helping)
        if not succeeded:
            yield from _fail(character, attempt, stances, certain=succeeded is False)

    # Another character's roll, after the scene's own check, belongs to no scene that we know of.
    if scene and not move.helping and (scene.framer in results or not scene.checked):
        if scene.kind in ("ordinary", "final"):
            yield from _win(table, scene, results)
        if scene.kind == "final" and scene.framer in results:
            yield from _decide_goal(scene.framer, results[scene.framer])


def _no_check_now(table: KalmaTable, move: m.Check, rivals: list[Character]) -> Breach | None:
    scene, rule = table.scene, "K9" if move.against else "K7"
    if move.helping:
        return Breach("K7", "the rules have no helping roll: only the framer checks")
    if scene is None:
        return Breach("K7", "a check needs a scene, and none is open", SCENE)
    if scene.kind == "death":
        return Breach("K14", "a death scene has no check", SCENE)
    if scene.framer != rivals[0].name:
        return Breach(rule, f"this is {scene.framer}'s scene, and the framer checks", SCENE)
    if not table.can_check:
        return Breach("K7", "this scene has had its check", SCENE)
    objections = (inactive(table, rival, rule, "make a check") for rival in rivals)
    return next(filter(None, objections), None)


def _kalma(table: KalmaTable, scene: Scene, move: m.Check, rivals: list[Character]) -> Outcomes:
    if move.kalma:
        yield from choose_kalma(table, move.kalma, *rivals)
    elif move.against:
        rival = table.seat_of(rivals[1]).player
        if rival in scene.kalmas or not scene.kalmas:
            # If two share the part and one of them rolls, the other carries on alone.
            others = (player for player in scene.kalmas if player != rival)
            yield from choose_kalma(table, next(others, scene.kalma), *rivals)


def _faces(attempt: m.Attempt) -> tuple[int | None, ...]:
    return () if attempt.dice == "roll" else attempt.dice


def _total(attempt: m.Attempt) -> int | None:
    faces = _faces(attempt)
    return sum(filter(None, faces)) if faces and None not in faces else attempt.total


def _by_the_dice(character: Character, attempt: m.Attempt) -> bool | None:
    total = _total(attempt)
    if total is None or attempt.trait is None:
        return None
    return total > character.traits[attempt.trait]


def _succeeded(character: Character, attempt: m.Attempt) -> bool | None:
    return _by_the_dice(character, attempt) if attempt.succeeds is None else attempt.succeeds


def _wrong_dice(attempt: m.Attempt, stances: list[Stance]) -> Breach | None:
    faces, total = _faces(attempt), attempt.total
    for face in faces:
        if face is not None and not 1 <= face <= DIE:
            return Breach("K7", f"a die cannot show {face}; for a sum, write “total {face}”")
    if attempt.trait is None:
        return None
    stance = STANCE_FOR[attempt.trait]
    count = 2 if stance in stances else 1
    dice = f"two dice, with the {stance} stance" if count == 2 else f"one die, unless {stance}"
    message = f"{attempt.by} checks {attempt.trait} on {dice}"
    if faces and faces != (None,) and len(faces) != count:
        return Breach("K6" if stances or len(faces) == 2 else "K7", message, SCENE)
    if total is not None and not count <= total <= count * DIE:
        return Breach("K6" if stances else "K7", f"{message}, so cannot total {total}", SCENE)
    return None


def _wrong_outcome(character: Character, attempt: m.Attempt) -> Breach | None:
    rolled = _by_the_dice(character, attempt)
    if attempt.trait is None or rolled is None or attempt.succeeds in (None, rolled):
        return None
    trait = f"{attempt.trait} {character.traits[attempt.trait]}"
    message = f"{_total(attempt)} against {trait} is a {'success' if rolled else 'failure'}"
    # Only a trait that is already in doubt excuses this; one misread die casts none on it.
    return Breach("K7", message, excuse=doubt(attempt.trait, character.name))


def _fail(
    character: Character, attempt: m.Attempt, stances: list[Stance], *, certain: bool
) -> Outcomes:
    name, trait = character.name, attempt.trait
    if trait is None or not certain:
        for doubted in (trait,) if trait else TRAITS:
            yield DoubtRaised(doubt(doubted, name))
        return
    if character.traits[trait] < MAX_TRAIT:
        yield e.TraitWorsened(name, trait)
    if (stance := STANCE_FOR[trait]) in stances and stance not in character.lost_stances:
        yield e.StanceLost(name, stance)


def _win(table: KalmaTable, scene: Scene, results: Results) -> Outcomes:
    """Hand the scene's memento to whoever succeeded: K8, and K9 for two winners."""
    for name, succeeded in results.items():
        if (scene.memento_forgotten and succeeded is not False) or (
            scene.memento and succeeded is None
        ):
            yield DoubtRaised(doubt("mementoes", name))
    if scene.memento is None:
        return
    memento = table.mementoes[scene.memento]
    winners = tuple(name for name, succeeded in results.items() if succeeded)
    if winners and set(winners) != set(memento.holders):
        contested = len(winners) > 1 or bool(memento.holders)
        yield e.MementoTransferred(
            memento.name, winners, "contested" if contested else "owned", "won"
        )
    if None in results.values():
        yield DoubtRaised(doubt("holders", memento.name))


def _decide_goal(framer: str, succeeded: bool | None) -> Outcomes:
    """K13: the final scene's check decides the goal."""
    if succeeded is None:
        yield DoubtRaised(doubt("status", framer))
        yield DoubtRaised(doubt("breath", framer))
    else:
        yield e.GoalDecided(framer, "fulfilled" if succeeded else "failed")
