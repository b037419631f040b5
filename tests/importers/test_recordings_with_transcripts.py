"""A recording that comes with its transcript is attached to it, and needs no model."""

from io import BytesIO
from pathlib import Path

import pytest

from api.app import create_app
from journal.importing import sound as keeping
from tests.support.sound import ASIDE, LANTERN, LINES, LONG, RIVER, lines_in, record, vtt
from tests.support.speech import zipped

ZOOM = "GMT20260313-190000_Recording"
ALL = set(LINES)
WHOLE = [{LONG, ASIDE}, {LONG, ASIDE}, {LANTERN}, {RIVER}]


@pytest.fixture
def database(new_folder):
    return str(new_folder() / "archive.db")


@pytest.fixture(autouse=True)
def _no_model(monkeypatch):
    monkeypatch.setenv("TUONELA_SPEECH_MODEL", "no model at all")


def heard(archive, viewer=None):
    [session] = archive.sessions.ids()
    replay = archive.replay(session, viewer=viewer)
    sound = archive.sound(replay)
    return [lines_in(sound.read(step)) for step in replay.steps if step.id in sound]


def pair(folder, sound=f"{ZOOM}.m4a", words=f"{ZOOM}.transcript.vtt", text=None):
    Path(folder).mkdir(exist_ok=True)
    Path(folder, words).write_text(text or vtt())
    return record(Path(folder, sound)), Path(folder, words)


@pytest.mark.parametrize("how", ["files", "folder", "zip"])
def test_zooms_pair_is_attached_once(run, archive, how):
    files = [*pair("meeting"), record(Path("meeting", f"{ZOOM}_1920x1080.mp4"))]
    given = {"files": files, "folder": ["meeting"], "zip": [zipped(Path("meeting"), Path("m.zip"))]}
    assert "kept the sound of 4 steps" in run("import", *given[how]).stderr
    assert heard(archive) == WHOLE
    assert "already there" in run("import", *given[how]).stderr


@pytest.mark.parametrize(
    ("sound", "words", "options"),
    [
        ("call.webm", "words.vtt", []),
        ("call.wav", "call.wav.en.vtt", []),
        ("call 1.mp3", "words 2.vtt", ["--together"]),
    ],
)
def test_any_recording_goes_with_the_transcript_given(run, archive, sound, words, options):
    run("import", *pair(".", sound, words), *options)
    assert heard(archive) == WHOLE


def test_a_recording_alone_after_its_pair_is_already_there(run, archive):
    sound, words = pair(".")
    session = run("import", sound, words).stdout.strip()
    run("mark", session, "2", "private")
    assert "already there" in run("check", sound).output
    assert run("import", sound).stdout.strip() == session
    assert heard(archive, "spectator") == [{LONG}, {LANTERN}, {RIVER}]


@pytest.mark.parametrize("is_marked", [True, False])
def test_another_transcript_of_the_call_shows_nothing_that_was_hidden(run, is_marked):
    session = run("import", *pair(".")).stdout.strip()
    if is_marked:
        run("mark", session, "2", "private")
    misheard = [
        line._replace(speaker="Voice", text=line.text.replace(" the ", " a ")) for line in LINES
    ]
    Path("whisper.vtt").write_text(vtt(misheard))
    assert ("would be withdrawn" in run("check", "whisper.vtt").stderr) == is_marked
    run("import", "whisper.vtt")
    assert ("Tampere" in run("search", "Tampere", "--public").stdout) != is_marked


def test_another_evenings_recording_is_not_attached(run, archive):
    said = run("import", *pair(".", "evening 1.ogg", "evening 2.vtt"), status=1).stderr
    assert "no model at all" in said
    assert heard(archive) == []


def test_a_stored_transcript_gets_sound_less_what_was_purged(run, archive):
    sound, words = pair(".")
    session = run("import", words).stdout.strip()
    run("mark", session, "4", "private")
    run("purge", session, "--step", "2", "--yes")
    assert "kept the sound of 3 steps" in run("import", sound, words).stderr
    assert heard(archive) == [{LONG}, {LANTERN}, {RIVER}]
    assert heard(archive, "spectator") == [{LONG}, {LANTERN}]


def test_a_line_that_is_taken_out_of_the_transcript_is_not_heard(run, archive):
    sound, words = pair(".")
    run("import", sound, words)
    words.write_text(vtt([LONG, LANTERN, RIVER]))
    run("import", "--reread", words)
    assert heard(archive, "spectator") == [{LONG}, {LANTERN}, {RIVER}]


STARTS_ONLY = """\
[00:00:01] Noor: The boat comes out of the fog very slowly.
Pim: My sister lives in Tampere now.
[00:00:10] Ida: I take the lantern from Waller.
[00:00:14] Noor: The old man sits by the river.
"""


def test_an_untimed_line_hides_the_turn_that_it_lies_in(run, archive):
    session = run("import", *pair(".", "call.ogg", "call.txt", STARTS_ONLY)).stdout.strip()
    assert set().union(*heard(archive, "spectator")) == ALL
    run("mark", session, "2", "private")
    assert set().union(*heard(archive, "spectator")) == {LANTERN, RIVER}
    assert "sound is erased too" in run("purge", session, "--step", "2", "--yes").stderr
    assert set().union(*heard(archive)) == {LANTERN, RIVER}


def test_a_secret_with_no_time_may_be_anywhere(run, archive):
    text = STARTS_ONLY.replace("Pim: My sister lives in Tampere now.", "%% Tampere %%")
    done = run("import", *pair(".", "call.ogg", "call.txt", text))
    assert "only archivists hear" in done.stderr
    assert (heard(archive, "spectator"), set().union(*heard(archive))) == ([], ALL)


def test_the_words_are_stored_if_the_sound_cannot_be(run, archive, monkeypatch):
    sound, words = pair(".")
    whole = sound.read_bytes()
    sound.write_bytes(whole[:200])
    assert f"{ZOOM}.m4a is damaged" in run("import", sound, words).stderr
    record(sound, [LONG, ASIDE])
    assert "or has ended, at the time of 2 steps" in run("import", sound, words).stderr
    sound.write_bytes(whole)
    with monkeypatch.context() as patch:
        patch.setattr(keeping, "find_spec", lambda _: None)
        assert 'pip install "av>=' in run("import", sound, words).stderr
    run("import", sound, words)
    assert heard(archive) == WHOLE


def test_a_pair_is_sent_together(archive, tmp_path):
    tracks = [(BytesIO(path.read_bytes()), path.name) for path in pair(tmp_path)]
    client, owner = create_app(archive, "owner").test_client(), {"Authorization": "Bearer owner"}
    reply = client.post("/api/v1/sessions?together=true", data={"track": tracks}, headers=owner)
    assert (reply.status_code, reply.json["clips"]) == (201, 4)
    assert heard(archive) == WHOLE
