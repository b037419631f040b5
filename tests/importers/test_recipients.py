import json

import pytest
from msgspec import json as typed_json

from journal import export
from journal.engine.step import Source, split_source
from journal.importers.chat.transcriber import source_of
from journal.importers.roll20.records import read_chat
from projections import steps
from tests.importers.reading import read
from tests.importers.test_reread import reread, said, stored


@pytest.mark.parametrize("by", [None, "Odo", 'Road to "Ruin"'])
@pytest.mark.parametrize("to", ["", "Ida, Bram", 'Ida" by --> x', "I" * 900])
def test_a_note_reads_back_whatever_its_names_hold(by, to):
    source = source_of("roll20", "m" * 200, None, by, to)
    assert split_source(f"Hush {source.note()}") == ("Hush", source)


def test_a_source_without_recipients_is_written_as_it_always_was():
    source = Source("roll20", "m1", None, "Odo")
    assert source.note() == "<!-- from roll20 m1 by Odo -->"
    assert typed_json.encode(source) == b'{"format":"roll20","message":"m1","at":null,"by":"Odo"}'


def test_roll20_names_them():
    records = {
        "a": {"type": "whisper", "target": "p1", "target_name": "Ida", "content": "hush"},
        "b": {"type": "whisper", "target": "gm", "content": "hush"},
        "c": {"type": "general", "content": "Hello"},
    }
    chat = read_chat(json.dumps([records]).encode(), None)
    assert [each.to for each in chat.messages] == ["Ida", "GM", ""]


def test_foundry_names_a_user_by_their_one_character():
    records = [
        {"_id": "a", "user": "u1", "speaker": {"alias": "Ida", "actor": "x"}, "whisper": []},
        {"_id": "b", "user": "u2", "speaker": {"alias": "Odo"}, "whisper": ["u1", "u3"]},
    ]
    chat = read(json.dumps([each | {"timestamp": 1.7e12, "content": "Hm"} for each in records]))
    assert [each.to for each in chat.messages] == ["", "Ida, user u3"]


def test_a_reread_brings_them_for_archivists_only(archive):
    session = stored(archive, said(1, private=True), said(2))
    after = reread(archive, said(1, private=True, to="Ida"), said(2)).after
    assert [step["source"].get("to") for step in steps(after)] == ["Ida", None]
    for viewer in ("spectator", "Orla"):
        seen = archive.replay(session, viewer=viewer)
        assert "Ida" not in export(seen) + str(list(steps(seen)))
