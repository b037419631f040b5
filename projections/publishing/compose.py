"""From a subject to its book: a session or a campaign, with or without a character."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec import to_builtins

from journal import Archive
from journal.campaign.aggregate import WhoIsWho
from journal.engine.names import SPECTATOR
from journal.engine.table.state import Seat
from journal.errors import NotFound, refusal
from journal.games import require_installed
from journal.session.redaction import Viewer
from journal.session.replay import Replay
from projections.campaign import story as campaign_story
from projections.campaign.campaign import Campaign
from projections.campaign.chronicle import Chronicle
from projections.games import lens_of
from projections.model.deeds import Appeared, Passed, things_by_step
from projections.model.scene import Order
from projections.publishing.formats import markdown
from projections.session.histories import histories
from projections.session.views import find_character
from projections.story.afterword import rival_histories
from projections.story.document import Book, Chapter, Member, Photographs, Story, Telling
from projections.story.illustrating import place_pictures, place_the_rest
from projections.story.keys import give_keys, make_unique

Subject = Replay | Campaign | Sequence[Replay]

_RANGE = re.compile(r"([1-9][0-9]{0,8})?(-)?([1-9][0-9]{0,8})?")


def narrative(
    replay: Replay,
    character: str,
    *,
    order: Order = "table",
    mechanics: bool = False,
    scenes: str | None = None,
) -> str:
    """A character's story in Markdown. `scenes` is a range such as "3-7"."""
    return markdown.render(bind(replay, character, telling(order, mechanics, scenes)))


def telling(order: Order, mechanics: bool, scenes: str | None, last: int | None = None) -> Telling:
    if last is not None and last < 1:
        raise refusal(f"the last {last} sessions hold no story; ask for 1 or more", None, "INPUT")
    if not scenes:
        return Telling(order, mechanics, last_sessions=last)
    found = _RANGE.fullmatch(scenes.replace(" ", "").replace("–", "-").replace("..", "-"))
    if not found or (found[3] and int(found[3]) < int(found[1] or 1)):
        raise refusal(
            f"“{scenes}” is not a range of scenes; write it like 3-7, 3- or 5", None, "INPUT"
        )
    until = found[3] if found[2] else found[1]
    return Telling(order, mechanics, int(found[1] or 1), int(until) if until else None, last)


def compose(archive: Archive, subject: Subject, character: str | None, choices: Telling) -> Book:
    """The document that every format is made from. It holds only what a spectator saw."""
    whole = _compose(archive, subject, character, choices)
    all_scenes = choices.first_scene == 1 and not choices.last_scene
    whole_table = character is None or isinstance(subject, Replay)
    place_the_rest(whole, unnamed=all_scenes and whole_table)
    return whole


def _compose(archive: Archive, subject: Subject, character: str | None, choices: Telling) -> Book:
    if isinstance(subject, Replay):
        whole = bind(subject, character, choices)
        whole.photographs = _attached(archive, subject)
        return whole
    if isinstance(subject, Campaign):
        subject.require_whole()
    if isinstance(subject, Campaign) and all(each.public for each in subject.chronicles):
        return _of_campaign(subject, lambda each: _replay(archive, each), character, choices)
    if isinstance(subject, Campaign):
        subject = [_replay(archive, each) for each in subject.chronicles]
    if not subject:
        raise refusal("a book needs at least one session", None, "INPUT")
    replays = {each.session: _public(each) for each in subject}
    name = subject[0].header.campaign
    campaign = Campaign(
        [Chronicle.of(archive.session(id), replay, 0) for id, replay in replays.items()],
        archive.campaigns.called(name).who_is_who if name else WhoIsWho(),
    )
    return _of_campaign(campaign, lambda each: replays[each.session], character, choices)


def bind(replay: Replay, character: str | None, choices: Telling) -> Book:
    """One session's book, without its photographs."""
    require_installed(replay.header.game)
    replay.require_whole()
    known = find_character(replay, character)[0] if character is not None else None
    replay = _public(replay)
    if known and not replay.table.roster.find(known.id):
        raise NotFound(f"All that {known.name} did is private, or waits for review")
    lens, header = lens_of(replay), replay.header
    seat = find_character(replay, character)[0] if character is not None else None
    if choices.first_scene > 1 and choices.first_scene > (count := len(lens.scenes(replay))):
        has = f"“{header.title}” has {count}"
        raise refusal(f"there is no scene {choices.first_scene}: {has}", None, "INPUT")
    story = lens.story(replay, seat, choices)
    if story.ending:
        story.afterword_title = story.afterword_title or "Afterword"
        story.afterword += _untold_histories(replay, seat, story)
    give_keys(story, replay)
    deeds = (deed for moment in replay.moments() for deed in lens.deeds(replay, moment))
    place_pictures([story], things_by_step(deeds))
    make_unique([story])
    return Book(
        title=story.title,
        subtitle=header.title if seat else header.campaign or "",
        stories=[story],
        players=_once(_players(replay, seat)),
        game_masters=_once([header.gm]),
        played=header.played,
        credits=_once([lens.credit]),
        cast=list(_cast(replay)),
    )


def _untold_histories(replay: Replay, seat: Seat | None, story: Story) -> list[Chapter]:
    """Those that any table can have, and that the game's own afterword leaves out."""
    quoted = {passage.step for chapter in story.afterword for passage in chapter.passages}
    return [
        rival_histories(to_builtins(history))
        for history in histories(replay)
        if any(each.text and each.step not in quoted for each in history.accounts)
        and (not seat or seat.name in (*history.ever_held_by, *(a.by for a in history.accounts)))
    ]


def _of_campaign(
    campaign: Campaign, replay_of: campaign_story.Open, character: str | None, choices: Telling
) -> Book:
    replays: list[Replay] = []

    def opened(chronicle: Chronicle) -> Replay:
        replays.append(replay := replay_of(chronicle))
        require_installed(replay.header.game)
        return replay

    if character is None:
        stories = campaign_story.of_everyone(campaign, opened, choices)
    else:
        stories = [campaign_story.of_character(campaign, character, opened, choices)]
    cast = campaign.ledger.sheets
    masters = _once(
        [*(r.header.gm for r in replays), *(e.name for e in cast if e.role == "game master")]
    )
    if character is None:
        players = [name for replay in replays for name in _players(replay)]
        # One who only chatted may have been a guest, and their name is an account's.
        players += (each.name for each in cast if each.role == "player" and each.role_is_given)
    else:
        players = _players_of(campaign, character)
    bots = {each.name for each in cast if each.role == "bot"}
    played_by = {name: player for replay in replays for name, player in _cast(replay) if player}
    things = (*campaign.ledger.histories, *sorted(campaign.ledger.common, key=lambda e: e.name))
    return Book(
        title=campaign.name if character is None and campaign.name else stories[0].title,
        subtitle="" if character is None else campaign.name,
        stories=stories,
        players=_once(each for each in players if each not in bots),
        game_masters=masters,
        played=replays[0].header.played,
        credits=_once(lens_of(each).credit for each in replays),
        photographs={
            ("character" if each.sort == "character" else "memento", each.name): found
            for each in (*cast, *things)
            if (found := campaign.photograph(each))
        },
        cast=[
            Member(each.name, played_by.get(each.name))
            for each in cast
            if each.role == "character" or campaign.photograph(each)
        ],
    )


def _public(replay: Replay) -> Replay:
    return replay if replay.viewer == Viewer(None) else replay.seen_by(Viewer(None))


def _replay(archive: Archive, chronicle: Chronicle) -> Replay:
    revision = chronicle.entry["revision"]
    if chronicle.replay and chronicle.public:
        return chronicle.replay
    return archive.replay(
        chronicle.session, step=chronicle.step, revision=revision, viewer=SPECTATOR
    )


def _attached(archive: Archive, replay: Replay) -> Photographs:
    """Of what a spectator saw. An object's may be under its kind, if it had no exact name yet."""
    attached = dict(archive.session(replay.session).photographs)
    if not attached:
        return {}
    replay, lens = _public(replay), lens_of(replay)
    deeds = (deed for moment in replay.moments() for deed in lens.deeds(replay, moment))
    things = {each.thing for each in deeds if isinstance(each, Appeared | Passed)}
    histories = list(lens.histories(replay))
    things |= {each.name for each in histories}
    for history in histories:
        if history.also_called and (digest := attached.get(("memento", history.name))):
            attached.setdefault(("memento", history.also_called), digest)
            things.add(history.also_called)
    seen = {"memento": things, "character": {each.name for each in _cast(replay)}}
    return {
        (subject, name): (replay.session, digest)
        for (subject, name), digest in attached.items()
        if name in seen[subject]
    }


def _cast(replay: Replay) -> Iterator[Member]:
    for seat in replay.table.roster.seats.values():
        yield Member(seat.name, seat.player if seat.player != seat.name else None)


def _players_of(campaign: Campaign, character: str) -> list[str]:
    """Under any of the character's names. Nobody else at the table gets the credit."""
    seats = campaign.ledger.sheets[campaign.character(character)].latest.values()
    return [seat["player"] for seat in seats if seat.get("player") not in (None, seat["name"])]


def _players(replay: Replay, only: Seat | None = None) -> Iterator[str]:
    """Where anyone can speak, a speaker's name is a character's unless the log says otherwise."""
    if only:
        yield from {only.player} - {only.name}
        return
    for seat in replay.table.roster.seats.values():
        if replay.game.has_seats or seat.player != seat.name or seat.id in replay.header.players:
            yield seat.player


def _once(names: Iterable[str | None]) -> list[str]:
    return list(dict.fromkeys(filter(None, names)))
