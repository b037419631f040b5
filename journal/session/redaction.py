"""The one place where secrets are removed. Every view is built from what is left."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from journal.engine.decider import (
    Audience,
    Event,
    Move,
    Named,
    Worded,
    is_private,
    needs_audience,
    shown,
    without_names,
)
from journal.engine.format_1 import PlainLine
from journal.engine.game import TABLE_TALK, Game
from journal.engine.names import GM, SPECTATOR, fold, fold_thing, suggestion
from journal.engine.step import ChatThread, Step, split_source
from journal.engine.table.events import BreachFlagged, DoubtRaised, RecordSwitched
from journal.engine.table.state import Roster, T
from journal.errors import NotFound
from journal.logfile.asides import without_comments, without_link_targets, without_talk
from journal.logfile.header import Header

_GOING_OFF = RecordSwitched(off=True)
_REMARKS = (BreachFlagged, DoubtRaised)
_NOT_A_LETTER = re.compile(r"[\W_]+")
# In letters: a shorter run is shared by chance, and a shorter post is said by everyone.
_QUOTED_RUN, _TELLING_POST = 16, 10
_BEFORE_FIRST_POST = 5  # steps, such as an evening's start and a switch of the record

# A header line: the session's thread is named after a post that is hidden in another session.
PRIVATE_THREAD_NAME = "thread name: private"


class Viewer(Struct, frozen=True):
    """Someone who is not an archivist. A spectator has no seat, and the GM's is `GM`."""

    seat: str | None

    @classmethod
    def called(cls, name: str, roster: Roster) -> "Viewer":
        if fold(name) == SPECTATOR:
            return cls(None)
        if seat := cls.seat_called(name, roster):
            return cls(seat)
        hint = suggestion(name, [*roster.people.values(), SPECTATOR])
        raise NotFound(f"Nobody in this session is called “{name}”{hint}")

    @staticmethod
    def seat_called(name: str, roster: Roster) -> str | None:
        return GM if roster.actors.get(fold(name)) == GM else roster.seat_ids.get(fold(name))

    def is_called(self, name: str, roster: Roster) -> bool:
        """Whether a move by this name is this viewer's own."""
        seat = roster.find(name)
        return self.seat == (seat.id if seat else name)

    def is_in(self, audience: Audience) -> bool:
        return audience is None or self.seat in audience


def redact(game: Game[T], step: Step, before: T, viewer: Viewer) -> Step:
    """Redact a step for a viewer. Nothing later is looked at, so the result never changes."""
    seen = _without_marked(game, step, without_comments(step.words), before, viewer)
    return game.redact(seen, before, viewer.seat) if seen else Step(step.id, "", "")


def redact_all(
    game: Game[T], steps: Iterable[Step], tables: Iterable[T], viewer: Viewer
) -> Iterator[Step]:
    """Redact many steps, given the table before each.

    A chat is mostly a few moves over and over, at a table that seldom changes. Once such a move is
    found to hide nothing there, only its words need looking at.
    """
    table = None
    hides_nothing: dict[tuple[str, bool], tuple[Event, ...]] = {}  # by line, and if it has words
    for step, before in zip(steps, tables, strict=False):
        if before is not table:
            table, hides_nothing = before, {}
        words = without_comments(step.words)
        is_plain = step.move and step.audience is None and not before.off_record
        if not is_plain or game.gives_away(words):
            yield redact(game, step, before, viewer)
            continue
        shown_words = without_link_targets(words)
        key = step.line, bool(shown_words)
        whole = Step(step.id, step.line, shown_words, step.events, step.move)
        if step.source and step.source.thread:
            whole = replace(whole, shown_thread=step.source.thread)
        if hides_nothing.get(key) != step.events:
            if (seen := _without_marked(game, step, words, before, viewer)) != whole:
                yield game.redact(seen, before, viewer.seat) if seen else Step(step.id, "", "")
                continue
            hides_nothing[key] = step.events
        yield game.redact(whole, before, viewer.seat)


def _without_marked(
    game: Game[T], step: Step, words: str, before: T, viewer: Viewer
) -> Step | None:
    """Blank the secret fields, or return None to hide the step. `words` have no comments."""
    move = game.move_of(step)
    if isinstance(move, PlainLine) and needs_audience(*step.events):
        move = None  # its events show that the line is not so plain
    unreadable = bool(step.line) and move is None
    off_record = (
        unreadable or before.off_record or _GOING_OFF in step.events or game.gives_away(words)
    )
    # Both must agree, so that a change to a game can hide more of an old session, but never less.
    in_audience = (
        move is not None
        and needs_audience(move, *step.events)
        and viewer.is_in(step.audience)
        and viewer.is_in(game.audience(before, move))
    )
    in_audience = in_audience or _is_own_whisper(step, move, before.roster, viewer)
    events = []
    for event in step.events:
        if isinstance(event, _REMARKS) and event.secret:
            continue
        if (seen_event := shown(event, in_audience=in_audience, off_record=off_record)) is None:
            return None
        events.append(_without_link_targets(seen_event))
    words = "" if off_record else without_link_targets(words)
    if move is None:
        seen = Step(step.id, "", words, tuple(events))
    elif (seen_move := shown(move, in_audience=in_audience, off_record=off_record)) is None:
        return None
    else:
        seen = Step(step.id, step.line, words, tuple(events), step.move)
        if seen_move is not move:
            seen = game.with_move(seen, seen_move)
    if isinstance(move, PlainLine) and any(map(_lost_more_than_words, step.events, events)):
        seen = replace(seen, line="")  # it has no fields from which to write it again
    if (before.off_record or before.secret_names or not words) and not (move and is_private(move)):
        seen = _without_secret_names(game, seen, before)
    if step.source and step.source.thread and not off_record:
        seen = replace(seen, shown_thread=step.source.thread)
    if step.rests_on:
        seen = replace(seen, rests_on=step.rests_on)
    return seen


def _without_link_targets(event: Event) -> Event:
    if isinstance(event, Worded) and "[" in event.text:
        return replace(event, text=without_link_targets(event.text))
    return event


def without_table_talk(game: Game[T], step: Step) -> Step:
    if game.kind_of(step) == TABLE_TALK:
        return Step(step.id, "", "")
    if (words := without_talk(step.words)) == step.words:
        return step
    is_only_talk = game.kind_of(step) not in (None, "roll", "card") and not without_comments(words)
    return Step(step.id, "", "") if is_only_talk else replace(step, words=words)


def without_words(game: Game[T], step: Step) -> Step:
    """Remove a step's words. A message goes whole, but a move stays, since the table needs it."""
    if game.kind_of(step):
        return Step(step.id, "", "")
    events = (replace(e, text="") if isinstance(e, Worded) else e for e in step.events)
    return replace(step, words="", events=tuple(events))


def secret_threads(header: Header, whole: Sequence[Step], seen: Sequence[Step]) -> set[ChatThread]:
    """Find the threads that are named with words which `seen` has lost."""
    if PRIVATE_THREAD_NAME in header.extra:
        return {thread for step in whole if (thread := step.thread)}
    names: dict[str, set[ChatThread]] = {}
    losses, secret = [], set[ChatThread]()
    for step, left in zip(whole, seen, strict=True):
        if thread := step.thread:
            words = split_source(step.words)[0].strip()
            if words != left.words:
                losses.append((thread.id, words, left.words, thread.id not in names))
            is_edited = step.source and step.source.edited
            if is_edited and words and not left.words and thread.id not in names:
                secret.add(thread)  # it may hold words that the first post no longer has
            names.setdefault(thread.id, set()).add(thread)
    return secret | {
        thread
        for id, words, left_words, is_first in losses
        for thread in names[id]
        if name_repeats(thread.name, words, left_words, is_first=is_first)
    }


def with_safe_thread_names(
    whole: Sequence[Step], seen: Sequence[Step], secret: set[ChatThread]
) -> list[Step]:
    def named(step: Step, left: Step) -> Step:
        if not (left.shown_thread and (thread := step.thread)):
            return left
        written = thread.id if thread in secret else thread.written()
        return left if written == left.shown_thread else replace(left, shown_thread=written)

    return list(map(named, whole, seen))


def safe_title(
    header: Header, whole: Sequence[Step], seen: Sequence[Step], secret: set[ChatThread]
) -> str:
    """Replace a title that has a secret thread's name, or the hidden start of the first post."""
    name = name_in_title(header.title)
    is_secret = any(thread.name and thread.name in header.title for thread in secret)
    if name and (index := first_post(whole)) is not None:
        post, left = split_source(whole[index].words)[0], seen[index].words
        # Releases before format 3 did not store that a session is a thread.
        is_secret |= PRIVATE_THREAD_NAME in header.extra and not whole[index].thread
        is_secret |= is_named_after(name, post, left)
    if not is_secret:
        return header.title
    return ", ".join(filter(None, ["Discord chat", header.played]))


def name_in_title(title: str) -> str:
    """Return the channel's part of a title that an import made, such as “Server, channel”."""
    return title.partition(" (from ")[0].partition(", ")[2]


def is_post(step: Step) -> bool:
    return (source := step.origin) is not None and source.format.startswith("discord")


def first_post(steps: Sequence[Step]) -> int | None:
    return next((i for i, step in enumerate(steps[:_BEFORE_FIRST_POST]) if is_post(step)), None)


def is_named_after(name: str, post: str, left: str = "") -> bool:
    """Like `name_repeats`, for what may be a plain channel. A short name must open the post."""
    letters = _letters(name)
    is_first = bool(letters) and _letters(post).startswith(letters)
    return name_repeats(name, post, left, is_first=is_first)


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", text.casefold())


def name_repeats(name: str, post: str, left: str = "", *, is_first: bool) -> bool:
    """Whether a thread's name repeats words of a post that are not in what is `left` of it.

    Discord names a thread with the start of its first post, and may stop within a word. So letters
    are compared, and for that post even a short name counts.
    """
    name, post, left = map(_letters, (name, post, left))
    size = _QUOTED_RUN
    if is_first:
        size = min(size, len(name), max(len(post), _TELLING_POST))
    runs = (name[start : start + size] for start in range(len(name) - size + 1))
    return any(run in post and run not in left for run in runs)


def _lost_more_than_words(event: Event, seen: Event) -> bool:
    fields = (field for field in event.__struct_fields__ if field != "text")
    return type(event) is type(seen) and any(getattr(event, f) != getattr(seen, f) for f in fields)


def _without_secret_names(game: Game[T], step: Step, before: T) -> Step:
    """Hide the names that have not been said on the record, and any line that gives one away."""
    said = game.names_said(before, *step.events)
    withheld: set[str] = set()

    def is_secret(name: str, mark: Named) -> bool:
        key = fold_thing(name)
        if key in said or (before.has_name(name) and key not in before.secret_names):
            return False
        if not (mark.said or before.off_record) and mentions(step.line, {key}):
            return False
        withheld.add(key)
        return True

    def mentions_secret(text: str) -> bool:
        return mentions(text, (before.secret_names | withheld) - said)

    events = [event for caused in step.events if (event := without_names(caused, is_secret))]
    does_nothing = all(isinstance(event, _REMARKS) for event in events)
    if before.off_record:
        hides_line = does_nothing or bool(withheld) or mentions_secret(step.line)
    else:
        hides_line = does_nothing and bool(withheld)
    events = [
        event
        for event in events
        if not (isinstance(event, _REMARKS) and (hides_line or mentions_secret(remarked(event))))
    ]
    if hides_line:
        return Step(step.id, "", "", tuple(events))
    return replace(step, events=tuple(events))


def mentions(text: str, keys: Iterable[str]) -> bool:
    text = fold(text)
    return any(re.search(rf"(?<!\w){re.escape(key)}(?!\w)", text) for key in keys if key in text)


def remarked(remark: BreachFlagged | DoubtRaised) -> str:
    message = remark.message if isinstance(remark, BreachFlagged) else ""
    return f"{message} {(remark.about or '').replace(':', ' ')}"


def _is_own_whisper(step: Step, move: Move | None, roster: Roster, viewer: Viewer) -> bool:
    """Show a private move to its maker only if a player recorded it, as a GM may roll for them."""
    by_player = step.recorder is not None and step.recorder.role == "player"
    return by_player and move is not None and is_private(move) and viewer.is_called(move.by, roster)
