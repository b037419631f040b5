"""Cues as the messages of a chat."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, timedelta

from journal.games.freeform.kinds import Kind
from journal.importers.chat.message import Chat, Message, malformed
from journal.importers.transcripts import recording, speakers
from journal.importers.transcripts.cues import Cue, is_numbered
from journal.importers.transcripts.noises import is_hesitation, mark_noises
from journal.importers.transcripts.sentences import paragraphs, sentences


def fill(chat: Chat, cues: list[Cue], name: str) -> Chat:
    """`name` is the file's."""
    chat.left_out["empty cues"] = sum(not (each.text or each.scene) for each in cues)
    speakers.name_speakers(cues)
    mark_noises(cues, chat)
    cues = sentences([each for each in cues if each.text or each.scene])
    if not cues:
        raise malformed("this looks like a transcript, but it holds no words")

    speakers.mend_slips(cues, chat)
    turns = Counter(each.speaker for each in cues if each.speaker)
    groups = speakers.groups_among(turns)
    speakers.warn_of_names(Counter({k: n for k, n in turns.items() if k not in groups}), chat)
    if not turns and (voice := recording.voice_in_heading(_heading(cues))):
        chat.voice = voice
        for cue in cues:
            cue.speaker = voice if cue.kind is Kind.SPEECH else None
    elif len(turns) <= 1 and all(map(is_numbered, turns)):
        chat.voice = recording.voice_in_name(name)

    chat.title, began = recording.title_of(name), recording.start_of(name)
    chat.messages = list(_messages(paragraphs(cues), groups, began))
    if any(each.start is not None for each in cues):
        chat.track = list(_messages(cues, groups, began))
    return chat


def _heading(cues: list[Cue]) -> list[str]:
    return cues[0].text.split("\n") if cues[0].kind is Kind.BOOKKEEPING else []


def _messages(
    cues: Iterable[Cue], groups: dict[str, list[str]], began: datetime | None
) -> Iterator[Message]:
    """A message's id is its start, which an edited copy still has."""
    seen = Counter[str]()
    for cue in cues:
        start = "untimed" if cue.start is None else f"{cue.start:.3f}"
        voices: Sequence[str | None] = groups.get(cue.speaker or "", [cue.speaker or None])
        text = cue.text if voices else f"{cue.speaker}: {cue.text}"
        for speaker in voices or [None]:
            seen[start] += 1
            yield Message(
                start if seen[start] == 1 else f"{start}-{seen[start]}",
                began,
                speaker,
                text,
                kind=Kind.TABLE_TALK if is_hesitation(cue.text) else cue.kind,
                private=cue.private,
                scene=cue.scene,
                timecode=None if cue.start is None else timedelta(seconds=cue.start),
                end=None if cue.end is None else timedelta(seconds=cue.end),
            )
