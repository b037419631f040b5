"""The streams that are manuscripts, found by their session or campaign."""

from itertools import dropwhile, islice

from journal.engine.names import fold
from journal.manuscript.aggregate import ManuscriptStream
from journal.manuscript.events import Holder, ManuscriptOpened
from journal.streams.named import NamedStreams


class Manuscripts(NamedStreams[ManuscriptStream]):
    def of(self, holder: Holder, name: str) -> ManuscriptStream:
        return self.named(f"{holder} {fold(name)}", ManuscriptOpened(holder, name))

    def successor(self, stream: ManuscriptStream) -> str:
        """The id that its manuscript will have once this stream is purged."""
        ids = self.ids_for(f"{stream.opened.holder} {fold(stream.opened.of)}")
        return next(islice(dropwhile(lambda each: each != stream.id, ids), 1, None))
