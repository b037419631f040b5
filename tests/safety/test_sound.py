"""Sound is kept as safely as words. Each test decodes what is given out, to see who is heard."""

import json
import re
import tarfile
from base64 import b64decode
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from click.testing import CliRunner

from api.app import create_app
from api.cli import tuonela
from api.tokens import Tokens
from journal import Archive, ChatOptions, Edit
from journal.commands import sound as storing
from journal.errors import Damaged
from journal.importers.recordings import encoding
from tests.support.sound import ASIDE, LANTERN, LINES, LONG, RIVER, decoded, lines_in, transcribed


class Table:
    """An imported evening, and a link of each kind to it."""

    def __init__(self, archive, folder, stored=None):
        self.archive, self.folder = archive, folder
        self.client = create_app(archive, "owner").test_client()
        self.id = stored or self.imported()

    def imported(self):
        done = self.archive.import_file(transcribed(self.folder), ChatOptions(campaign="Sull"))
        return done.receipts[0].session

    def link(self, role="reader", session=None, **more):
        return Tokens(self.archive).issue(role, session=session or self.id, **more)[1]

    def ask(self, path, token="owner", session=None, method="GET", headers=(), **more):
        headers = {"Authorization": f"Bearer {token}", **dict(headers)}
        url = f"/api/v1/sessions/{session or self.id}/{path}"
        return self.client.open(url, method=method, headers=headers, **more)

    def heard(self, token="owner", session=None, query=""):
        """Every line that can be heard in any step. A step has sound just if its JSON says so."""
        found = set()
        for step in self.ask(f"steps{query}", token, session).json:
            reply = self.ask(f"steps/{step['id']}/audio{query}", token, session)
            assert reply.status_code == (200 if step["audio"] else 404)
            found |= lines_in(reply.data) if step["audio"] else set()
        return found

    def stored(self):
        rows = self.archive.database.query("SELECT digest, sound FROM clips")
        assert {row["digest"] for row in rows} == set(self.archive.session(self.id).clips())
        return [row["sound"] for row in rows]

    def say(self, step, words):
        line = self.archive.replay(self.id).steps[step - 1].line
        self.archive.edit(self.id, [Edit(step=step, text=f"{line}: {words}")], reason="Corrected")

    def edit_book(self, words, action, **more):
        passages = self.ask("manuscript/lines").json
        [key] = (passage["key"] for passage in passages if words in passage["text"])
        changes = {"changes": [{"action": action, "key": key, **more}]}
        assert self.ask("manuscript/changes", method="POST", json=changes).status_code < 300

    def purge(self, step, session=None):
        self.archive.purge_passage(self.archive.plan_purge(session or self.id, step))


@pytest.fixture
def table(archive, tmp_path):
    return Table(archive, tmp_path)


@pytest.fixture
def one_store(tmp_path):
    with Archive(tmp_path / "archive.db") as archive:
        yield Table(archive, tmp_path)


ALL, REST = set(LINES), set(LINES) - {ASIDE}


def test_each_step_has_its_sound_and_the_times_of_its_words(table):
    assert lines_in(table.ask("steps/1/audio").data) == {LONG, ASIDE}
    assert lines_in(clip := table.ask("steps/3/audio").data) == {LANTERN}
    audio = table.ask("steps").json[2]["audio"]
    assert (audio["start"], audio["seconds"]) == (9.85, 2.4)
    assert len(decoded(clip)) / 48_000 == pytest.approx(2.4, abs=0.02)
    assert audio["words"][0] == ["I", 0.15, 0.483]
    assert audio["words"][-1] == ["Waller", 1.817, 2.15]
    assert len(clip) / 2.4 * 3600 < 12e6
    assert [table.ask(f"steps/{n}/audio").status_code for n in (0, 5, "x")] == [404] * 3


def test_ranges_and_tags_are_of_what_the_caller_may_hear(one_store):
    table, reader = one_store, one_store.link(voices=True)

    def ask(**headers):
        named = {name.replace("_", "-"): value for name, value in headers.items()}
        return table.ask("steps/1/audio", reader, headers=named)

    before = ask()
    tag = before.headers["ETag"]
    assert (before.mimetype, before.headers["Cache-Control"]) == ("audio/ogg", "private, no-cache")
    assert ask(If_None_Match=tag).status_code == 304
    assert ask(Range="bytes=9999999-").status_code == 416
    table.archive.mark(table.id, 2, "private")
    assert ask(If_None_Match=tag).status_code == 200
    assert ask(Range="bytes=0-9", If_Range=tag).status_code == 200
    parts = [ask(Range=f"bytes={part}") for part in ("0-9999", "10000-")]
    assert [part.status_code for part in parts] == [206, 206]
    samples = decoded(b"".join(part.data for part in parts))
    assert np.abs(samples[round(3.1 * 48_000) : round(4.2 * 48_000)]).max() < 1e-4
    assert len(samples) == len(decoded(before.data))
    assert 0.2 < np.abs(samples[5 * 48_000 :]).max() < 0.5


def test_a_link_gives_voices_only_if_asked(table):
    assert table.heard(table.link()) == table.heard(table.link("player", seat="Ida")) == set()
    assert table.heard(table.link(voices=True)) == table.heard(table.link("archivist")) == ALL


def off_the_record(table):
    edits = [
        Edit(after=1, text="@table goes off the record"),
        Edit(after=2, text="@table goes on the record"),
    ]
    table.archive.edit(table.id, edits, reason="Asked")


HIDING = {
    "private": lambda t: t.archive.mark(t.id, 2, "private"),
    "a private span": lambda t: t.archive.mark(t.id, 2, "private", words="Tampere"),
    "off the record": off_the_record,
    "removed": lambda t: t.archive.edit(t.id, [Edit(step=2, remove=True)], reason="Asked"),
    "a word taken out": lambda t: t.say(2, "My sister lives now"),
    "a placeholder": lambda t: t.say(2, "My sister lives in [a town] now"),
    "another name": lambda t: t.say(2, "My sister lives in Helsinki now"),
    "a corrected name": lambda t: t.archive.mark(t.id, 2, words="Tampere", reads="Oulu"),
    "other words": lambda t: t.say(2, "Somebody mentioned family matters, briefly"),
}
EDITING = {
    "cut": lambda t: t.edit_book("Tampere", "cut"),
    "reworded": lambda t: t.edit_book("Tampere", "reword", text="My sister lives in Oulu now"),
}


@pytest.mark.parametrize("how", HIDING | EDITING)
def test_what_is_hidden_is_heard_on_no_track_and_in_no_what_if(one_store, how):
    table = one_store
    what_ifs = [table.archive.fork(table.id, 1), table.archive.fork(table.id)]
    what_ifs.append(table.archive.fork(what_ifs[1]))
    reader, player = table.link(voices=True), table.link("player", seat="Noor", voices=True)
    assert table.heard(reader) == ALL
    (HIDING | EDITING)[how](table)
    assert table.heard(reader) == REST
    assert table.heard(player) == table.heard(query="?as=spectator")
    assert table.heard(player) == (REST if how in HIDING else ALL)
    assert table.heard() == table.heard(session=what_ifs[2]) == ALL
    heard = [table.heard(table.link(session=id, voices=True), id) for id in what_ifs]
    assert heard == [{LONG}, REST, REST]
    if how in HIDING:
        assert table.ask("steps/2/audio?revision=0", reader).status_code == 403
        assert lines_in(table.ask("steps/2/audio?revision=0").data) == {LONG, ASIDE}


OVERHEARD = {
    "a new step": [LONG, ASIDE, ASIDE._replace(start=4.1, speaker="Noor", text="In Tampere")],
    "a stored step": [LONG._replace(text=LONG.text.replace(" of ", " Tampere ")), ASIDE],
}


@pytest.mark.parametrize("where", OVERHEARD)
@pytest.mark.parametrize("how", HIDING | EDITING)
def test_a_better_model_does_not_show_what_another_microphone_caught(one_store, how, where):
    table = one_store
    (HIDING | EDITING)[how](table)
    chat, again = transcribed(table.folder), table.folder / "again"
    again.mkdir()
    lines = [*OVERHEARD[where], LANTERN, RIVER._replace(text="The old man sits by the weir")]
    chat.messages = transcribed(again, lines).messages
    for _ in range(2):
        table.archive.reread(chat)
        seen = table.ask("steps", table.link(voices=True)).text
        assert ("Tampere" in seen, "fog" in seen, "weir" in seen) == (False, True, True)


@pytest.mark.parametrize("where", OVERHEARD)
@pytest.mark.parametrize("words", [None, "lives in Tampere"])
def test_table_talk_that_another_microphone_caught_stays_out_of_the_story(one_store, words, where):
    table = one_store
    table.archive.mark(table.id, 2, "table talk", words=words)
    chat, again = transcribed(table.folder), table.folder / "again"
    again.mkdir()
    lines = [*OVERHEARD[where], LANTERN, RIVER._replace(text="The old man sits by the weir")]
    chat.messages = transcribed(again, lines).messages
    for _ in range(2):
        table.archive.reread(chat)
        story = table.ask("book?format=md").text
        assert ("Tampere" in story, "fog" in story, "weir" in story) == (False, True, True)


def test_a_publication_has_voices_and_table_talk_only_if_asked(one_store, tmp_path):
    table, archive = one_store, one_store.archive
    archive.mark(table.id, 2, "table talk")
    archive.mark(table.id, 4, "table talk", words="by the river")

    def site(*options):
        arguments = ["publish", str(folder := tmp_path / "site"), "--database", archive.location]
        assert CliRunner().invoke(tuonela, [*arguments, *options]).exit_code == 0
        return lines_among(path.read_bytes() for path in folder.rglob("*") if path.is_file())

    def offline(query="", token="owner"):
        headers = {"Authorization": f"Bearer {token}"}
        return table.client.get(f"/sessions/{table.id}/offline?{query}", headers=headers)

    assert site("--voices", "--table-talk") == ALL
    assert site("--voices") == {LONG, LANTERN}
    assert site("--table-talk") == lines_among([offline().data]) == set()
    assert lines_among([offline("voices=true").data]) == {LONG, LANTERN}
    assert lines_among([offline("voices=true&table_talk=true").data]) == ALL
    with ZipFile(BytesIO(table.ask("publication?voices=true").data)) as packed:
        assert lines_among(map(packed.read, packed.namelist())) == {LONG, LANTERN}
    assert table.ask("publication?voices=true", table.link()).status_code == 403
    assert offline("voices=true", table.link()).status_code == 403


def lines_among(files):
    """Every line that is heard in these files, as a clip or within a page."""
    clips = []
    for file in files:
        clips += [file] if file.startswith(b"OggS") else []
        clips += map(b64decode, re.findall(rb"T2dnUw[\w+/=]+", file))
    return set().union(*map(lines_in, clips))


def test_the_archivist_can_vouch_for_a_step_that_she_rewrote(one_store):
    table, reader = one_store, one_store.link(voices=True)
    HIDING["other words"](table)
    assert table.archive.mark(table.id, 2, "public").stored
    assert not table.archive.mark(table.id, 2, "public").stored
    assert table.heard(reader) == ALL


def test_sound_stays_through_corrections_and_transcribing_again(table):
    archive, reader, stored = table.archive, table.link(voices=True), set(table.stored())
    table.say(3, "I take the lantern from Walla")
    archive.mark(table.id, 4, "narration")
    archive.mark(table.id, 1, "table talk", words="very slowly")
    archive.mark(table.id, 4, dies="the old man")
    archive.rename(table.id, "Ida", "Isket")
    archive.edit(table.id, [Edit(after=0, text="A grey morning.")], reason="Added")
    assert table.heard(reader) == ALL
    assert table.ask("steps", reader).json[3]["audio"]["words"][-1] == ["Walla", 1.817, 2.15]

    archive.mark(table.id, 3, "private")
    better = [*LINES[:3], RIVER._replace(text="The old man sits down by the river")]
    archive.reread(transcribed(table.folder, better, late=0.1))
    assert table.heard(reader) == REST
    words = table.ask("steps", reader).json[4]["audio"]["words"]
    assert (words[0][:2], words[4][0]) == (["The", 0.25], "down")
    assert set(table.stored()) == stored


def test_a_purge_erases_sound_from_every_clip_file_and_backup(table, run, database):
    old = [clip for clip in table.stored() if ASIDE in lines_in(clip)]
    # From the middle of each, where Ida speaks.
    packets = [clip[len(clip) // 2 + at :][:30] for clip in old for at in range(0, 600, 100)]
    what_if = table.archive.fork(table.id)
    table.archive.reread(transcribed(table.folder, late=-0.4))
    table.purge(2, what_if)
    assert table.heard() == table.heard(query="?revision=0") == table.heard(session=what_if) == REST
    table.archive.reread(transcribed(table.folder, late=-0.8))
    assert set().union(*map(lines_in, table.stored())) == REST
    run("verify")
    run("backup", "later.zip")
    with (
        ZipFile("later.zip") as backup,
        tarfile.open(backup.extract(f"sound/{table.id}.tar")) as clips,
    ):
        assert set().union(*(lines_in(clips.extractfile(e).read()) for e in clips)) == REST
    if table.archive.can_clear_its_files:
        files = b"".join(path.read_bytes() for path in Path(database).parent.iterdir())
        assert not any(packet in files for packet in packets)
        assert not any(sha256(clip).hexdigest().encode() in files for clip in old)
    table.archive.purge(table.id)
    assert table.archive.database.query("SELECT 1 FROM clips") == []


def test_a_failed_import_leaves_no_orphans_or_leaks_and_goes_on(archive, tmp_path, monkeypatch):
    def failing(file, spans, clips=encoding.clips):
        if file.name == "Ida.wav":
            raise KeyboardInterrupt
        return clips(file, spans)

    with monkeypatch.context() as patch:
        patch.setattr(storing, "_COMMIT_BYTES", 1)
        patch.setattr(encoding, "clips", failing)
        with pytest.raises(KeyboardInterrupt):
            Table(archive, tmp_path)
    table = Table(archive, tmp_path, *archive.sessions.ids())
    archive.mark(table.id, 2, "private")
    assert len(table.stored()) == 2
    assert table.heard(table.link(voices=True)) == {LONG, RIVER}
    for _ in range(2):
        archive.import_file(transcribed(tmp_path).recording)
        assert (table.heard(), len(table.stored())) == (ALL, 4)
        assert len(archive.session(table.id).sounds) == 3


def test_a_backup_restores_sound_and_links_with_voices(table, run, tmp_path):
    reader = table.link(voices=True)
    run("backup", "all.zip")
    run("restore", "all.zip", "--links", "--database", "new.db")
    with Archive(tmp_path / "new.db") as restored:
        again = Table(restored, tmp_path, table.id)
        assert set(again.stored()) == set(table.stored())
        assert again.heard(reader) == ALL


def test_a_backup_with_an_altered_clip_is_refused(one_store, tmp_path):
    with (tmp_path / "all.zip").open("wb") as out:
        one_store.archive.back_up(out)
    with ZipFile(tmp_path / "all.zip") as good, ZipFile(tmp_path / "bad.zip", "w") as bad:
        members = {name: good.read(name) for name in good.namelist()}
        name, manifest = f"sound/{one_store.id}.tar", json.loads(members["manifest.json"])
        members[name] = members[name].replace(b"OpusTags", b"OpusTagz", 1)
        manifest["files"][name] = sha256(members[name]).hexdigest()
        for name, content in (members | {"manifest.json": json.dumps(manifest)}).items():
            bad.writestr(name, content)
    with Archive(tmp_path / "new.db") as new, pytest.raises(Damaged, match=r"clip .* was altered"):
        new.restore(tmp_path / "bad.zip")


@pytest.mark.parametrize("harm", ["DELETE FROM clips", "UPDATE clips SET sound = 'noise'"])
def test_a_lost_clip_is_named_and_a_salvage_saves_the_rest(table, run, tamper, tmp_path, harm):
    digest = sha256(table.ask("steps/3/audio").data).hexdigest()
    tamper(f"{harm} WHERE digest = '{digest}'")
    assert "the clip of step 3 was altered or is missing" in run("verify", status=1).output
    assert table.ask("steps/3/audio").status_code >= 400
    assert digest in run("backup", "all.zip", status=1).output
    assert "It was the sound of step 3" in run("backup", "saved.zip", "--salvage").output
    run("restore", "saved.zip", "--database", "new.db")
    run("verify", "--database", "new.db")
    with Archive(tmp_path / "new.db") as restored:
        again = Table(restored, tmp_path, table.id)
        assert again.heard() == ALL - {LANTERN}
        restored.import_file(transcribed(tmp_path).recording)
        assert again.heard() == ALL
