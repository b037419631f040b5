"""One session's events, without the words of some of its steps."""

from collections.abc import Iterator

from msgspec.structs import replace

from journal.engine.decider import Event, Worded
from journal.engine.source import Source, split_source
from journal.importers.chat.split_sessions import UNREVIEWED
from journal.logfile.asides import without_asides, without_comments
from journal.logfile.setting_aside import GAP, PRIVATE_GAP, UNTOLD_GAP, is_gap
from journal.maintenance.passages.quotation import Quotation
from journal.session import events as j
from journal.session.aggregate import Session
from journal.store.codec import Record

_Explained = j.AmendmentMade | j.SessionWithdrawn | j.PassagePurged


def said(words: str) -> str:
    """What there is to erase in a step's words: nothing that Tuonela itself put there."""
    return "" if is_gap(words) or words == UNREVIEWED else split_source(words)[0].strip()


class Erasure:
    def __init__(self, session: Session, steps: set[str], quotation: Quotation) -> None:
        self.session = session
        self.changed: dict[int, Record[Event]] = {}  # by version
        self.steps: dict[str, None] = {}  # the ids of those that lose words, in order
        self.reasons: list[str] = []  # that quoted them
        self._records = list(session.records)
        for index, record in enumerate(self._records):
            if record.step in steps:
                self._erase(index)
        if self.changed:
            self._erase_annotations()
            self._blot_reasons(quotation)
            self._forget_requests()

    def _erase(self, index: int) -> None:
        match written := self._records[index].data:
            case j.MoveMade(words=words) if said(words):
                carriers = dict(self._carriers(index))
                words, source = _gap(words, is_needed=bool(carriers))
                self._put(index, replace(written, words=words, source=source))
                for place, event in carriers.items():
                    self._put(place, replace(event, text=without_asides(words)))
            case j.ProseWritten(text) if said(text):
                text, source = _gap(text, is_needed=False)
                self._put(index, replace(written, text=text, source=source))
            case _:
                return
        self.steps[self._records[index].step or ""] = None

    def _erase_annotations(self) -> None:
        """A span tells how long some words were, and an outcome may repeat them."""
        for index, record in enumerate(self._records):
            match event := record.data:
                case j.Annotated(steps, span=(_, _)) if steps[0] in self.steps:
                    self._put(index, replace(event, span=(0, 0)))
                case j.StepDecided() if record.step in self.steps:
                    self._put(index, replace(event, lead=""))
                    for place, carrier in self._carriers(index):
                        self._put(place, replace(carrier, text=GAP))

    def _carriers(self, index: int) -> Iterator[tuple[int, Worded]]:
        """The events of a move that repeat its words."""
        for place in range(index + 1, len(self._records)):
            if isinstance(event := self._records[place].data, j.JournalEvent):
                return
            if isinstance(event, Worded) and event.text:
                yield place, event

    def _blot_reasons(self, quotation: Quotation) -> None:
        for index, record in enumerate(self._records):
            event = record.data
            if isinstance(event, _Explained) and quotation.is_in(event.reason):
                self._put(index, replace(event, reason=quotation.blotted(event.reason)))
                self.reasons.append(event.reason)

    def _forget_requests(self) -> None:
        """A request's digest would confirm a guess. Its key stays, so that a retry adds nothing.

        Any later amendment may have been asked for with the whole log.
        """
        times = {record.at for record in self.changed.values()}  # a commit's events share theirs
        first = min(self.changed)
        for version, record in enumerate(self._records, 1):
            is_later = version > first and isinstance(record.data, j.AmendmentMade)
            if record.request and (record.at in times or is_later):
                request = replace(record.request, digest="")
                self.changed[version] = replace(self.changed.get(version, record), request=request)

    def _put(self, index: int, event: Event) -> None:
        self.changed[index + 1] = replace(self._records[index], data=event)


def _gap(words: str, *, is_needed: bool) -> tuple[str, Source | None]:
    """Its source keeps the message's id and time, by which an import knows to leave it out."""
    gap = GAP if is_needed else UNTOLD_GAP if without_comments(words) else PRIVATE_GAP
    if source := split_source(words)[1]:
        source = replace(source, by=None, to=None)
        return f"{gap} {source.note()}", source
    return gap, None
