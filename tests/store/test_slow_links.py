"""A slow link to PostgreSQL is no outage, and a silent one is."""

import pytest

from journal import Archive, Unavailable
from journal.store import postgres
from tests.support.relay import Relay

pytestmark = pytest.mark.slow

PATIENCE = 0.7
SPEED = 100_000
LONG = "\n\n".join(["word " * 1000] * 20)


def test_only_silence_is_an_outage(cluster, postgres_url, monkeypatch):
    with Relay(cluster) as relay, Archive(relay.url(postgres_url)) as archive:
        session = archive.start("Far away", "freeform", ["Ann", "Bea"]).session
        monkeypatch.setattr(postgres, "ANSWER_SECONDS", PATIENCE)
        relay.bytes_a_second = SPEED
        archive.record(session, LONG)
        events = archive.database.events(session)
        assert sum(len(each.state) for each in events) > PATIENCE * SPEED

        relay.bytes_until_silence = 10_000
        with pytest.raises(Unavailable, match="did not answer in time"):
            archive.database.events(session)
