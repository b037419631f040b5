"""Recordings of invented speech, heard by a real Whisper model."""

import gc
import json
import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

import av
import numpy as np
import pytest

from journal import Archive, ChatOptions, limits
from journal.importers.chat.message import Word
from journal.importers.chat.options import Hearing
from journal.importers.folder import File
from journal.importers.recordings import decoding, engine, recording
from journal.importers.recordings.recording import TrackSpan
from journal.importers.recordings.speech import speech_in
from tests.support import speech
from tests.support.server import TUONELA, until
from tests.support.speech import EVENING, Line
from tests.support.web import Caller
from tests.support.worlds import hero, note, world

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("whisper")]

STEP = re.compile(r"^(?:@(.+?) says: )?(.+) <!-- from transcript ([\d.]+)/", re.MULTILINE)
MARKS = ("fog", "lantern", "river", "bell")  # a word from each line of the evening


@pytest.fixture
def database(new_folder, migrated_sqlite):
    """Hearing is slow, and is the same for both stores."""
    return str(shutil.copy(migrated_sqlite, new_folder() / "archive.db"))


@pytest.fixture
def heard(monkeypatch):
    """Lists each window that the real engine is given, with the names that it was told."""
    windows, hear = [], engine.Engine.hear

    def spy(self, window, *more):
        windows.append((window, self.prompt))
        return hear(self, window, *more)

    monkeypatch.setattr(engine.Engine, "hear", spy)
    return windows


def steps(run, session):
    return STEP.findall(run("export", session.strip()).stdout)


def assert_is_the_evening(found, speakers):
    assert [speaker for speaker, _, _ in found] == speakers
    for (_, text, start), line, mark in zip(found, EVENING, MARKS, strict=True):
        assert mark in text
        assert text[0].isupper()
        assert float(start) == pytest.approx(line.at, abs=0.5)


def checkpoints():
    return list(Path.home().rglob("tuonela/heard/*"))


def test_craigs_zip_is_checked_unheard_and_is_transcribed_once(run, tmp_path, heard):
    path = speech.craig_zip(tmp_path / "craig.zip")
    assert "0:00:20, in 2 tracks (ida, noor)" in run("check", path).stderr
    assert not heard

    session = run("import", path, "--campaign", "Sull", "--zone", "Asia/Tokyo").stdout
    assert_is_the_evening(steps(run, session), ["noor", "ida"] * 2)
    assert "played: 2026-03-14" in run("export", session.strip()).stdout
    assert len(heard) == 2
    assert not checkpoints()

    again = run("import", tmp_path / "craig.tracks", "--title", "Another")
    assert (again.stdout, len(heard)) == (session, 2)
    assert "already there" in again.stderr
    assert json.loads(run("check", path, "--json").stdout)["stored_in"] == [session.strip()]


def test_zooms_folder_is_heard_by_its_tracks_and_not_its_mix(run, tmp_path):
    meeting = speech.zoom_folder(tmp_path)
    session = run("import", meeting).stdout
    assert_is_the_evening(steps(run, session), ["Noor", "Ida"] * 2)
    assert "title: The Eel Ferry" in run("export", session.strip()).stdout


def test_one_file_has_a_turn_for_each_sentence_and_no_speakers(run, tmp_path):
    session = run("import", speech.record(tmp_path / "evening.webm")).stdout
    assert_is_the_evening(steps(run, session), [""] * 4)


def test_any_files_can_be_named_as_tracks(run, tmp_path):
    files = [speech.record(tmp_path / f"{name.title()}.wav", only=name) for name in ("noor", "ida")]
    session = run("import", *files, "--together", "--language", "en").stdout
    assert_is_the_evening(steps(run, session), ["Noor", "Ida"] * 2)


def test_music_among_notes_is_not_transcribed(run, tmp_path, heard):
    (folder := tmp_path / "Marsh").mkdir()
    (folder / "Day 1.md").write_text("Reeds and mud.")
    speech.record(folder / "01-overture.mp3")
    assert "passed over 1 file" in run("import", folder).stderr
    assert not heard


def test_bad_tracks_are_named_and_the_others_go_on(run, tmp_path):
    folder = speech.craig_folder(tmp_path / "craig")
    whole = (folder / "2-ida_0.flac").read_bytes()
    (folder / "2-ida_0.flac").write_bytes(whole[: len(whole) * 3 // 4])
    (folder / "3-odo_0.flac").write_bytes(b"")
    (folder / "4-pim_0.flac").write_bytes(b"fLaC" + bytes(range(256)) * 40)
    speech.write(folder / "5-tavi_0.flac", [], 20)
    result = run("import", speech.zipped(folder, tmp_path / "craig.zip"))
    assert re.search(r"2-ida_0.flac is (cut off|damaged) at 0:00:1\d", result.stderr)
    assert "3-odo_0.flac is empty" in result.stderr
    assert "4-pim_0.flac is damaged" in result.stderr
    assert "nobody speaks in 5-tavi_0.flac" in result.stderr
    assert all(mark in str(steps(run, result.stdout)) for mark in MARKS[:3])


def test_another_download_from_craig_is_the_same_recording(run, tmp_path):
    damaged = speech.craig_folder(tmp_path / "first")
    (damaged / "2-ida_0.flac").write_bytes(b"")
    session = run("import", damaged).stdout.strip()
    run("mark", session, 2, "private")
    whole = speech.craig_folder(tmp_path / "second", suffix=".ogg")
    again = run("import", whole)
    assert again.stdout.strip() == session
    assert "2-ida_0.ogg. To hear these files: tuonela import FILE --reread" in again.stderr
    for copy in (whole, damaged):
        run("import", copy, "--reread")
        seen = run("export", session, "--as", "spectator").stdout
        assert [word in seen for word in ("fog", "lantern", "river")] == [True, True, False]


def test_silence_hiss_and_hum_give_no_words(run, tmp_path, heard):
    hiss = np.random.default_rng(1).normal(0, 0.02, 10 * speech.RATE).astype(np.float32)
    hum = 0.2 * np.sin(np.arange(10 * speech.RATE, dtype=np.float32) * 0.03)
    path = speech.write(tmp_path / "empty room.flac", [(30, hiss), (60, hum)], 90)
    assert "no words were heard" in run("import", path, status=1).stderr
    assert not heard
    assert not checkpoints()


@pytest.mark.parametrize("suffix", [".flac", ".ogg", ".m4a", ".aac", ".mp3", ".wav", ".webm"])
def test_every_format_keeps_its_times_across_silence(tmp_path, suffix):
    said = speech.spoken(EVENING[0].text)
    path = speech.write(tmp_path / f"track{suffix}", [(2, said), (40, said)], 50)
    decoder = decoding.Decoder(file := File.at(path, path.name))
    spans = list(speech_in(decoder.pieces()))
    assert [span.start for span in spans] == pytest.approx([2, 40], abs=0.4)
    assert not decoder.damage
    first, overlapping, silent, second = decoding.cut(
        file, [TrackSpan(2, 4), TrackSpan(3, 4), TrackSpan(20, 21), TrackSpan(40, 42)]
    )
    assert np.array_equal(first[decoding.RATE :], overlapping)
    assert not silent.any()
    assert np.corrcoef(first, second)[0, 1] > 0.9


def test_a_playlist_cannot_open_another_file(run, tmp_path):
    speech.record(tmp_path / "secret.wav")
    (tmp_path / "list.mp3").write_text("ffconcat version 1.0\nfile secret.wav\n")
    assert "is not a recording" in run("import", "list.mp3", status=1).stderr


def test_a_recording_past_a_limit_is_refused_unheard(run, tmp_path, heard, monkeypatch):
    path = speech.craig_zip(tmp_path / "craig.zip")
    with monkeypatch.context() as patch:
        patch.setattr(limits, "TRACKS", 1)
        assert "at most 1 tracks" in run("import", path, status=1).stderr
    monkeypatch.setattr(limits, "RECORDING_HOURS", 0.001)
    assert "1-noor_0.flac is longer" in run("check", path, status=1).stdout
    # This format does not state its length.
    assert "is longer" in run("import", speech.record(tmp_path / "a.aac"), status=1).stderr
    assert not heard


def test_wrong_choices_are_explained(run, tmp_path, monkeypatch):
    path = speech.record(tmp_path / "evening.flac")
    for choice, said in {
        ("--model", "smal"): "one of tiny, base, small",
        ("--model", tmp_path): "is no Whisper model",
        ("--device", "abacus"): "cannot run on the device “abacus”",
        ("--language", "elvish"): "the model's languages are",
    }.items():
        assert said in run("import", path, *choice, status=1).stderr
    monkeypatch.setattr(recording, "find_spec", lambda _: None)
    command = run("import", path, status=1).stderr.partition("pip install ")[2]
    names = re.findall(r'"([\w-]+)[<>=][^"]*"', command)
    assert names == ["av", "ctranslate2", "faster-whisper", "safetensors"]
    assert "tuonela" not in command


def test_a_killed_import_goes_on_where_it_was(run, tmp_path, heard):
    lines = [line._replace(speaker=f"p{number}") for number, line in enumerate(EVENING)]
    path = speech.craig_zip(tmp_path / "craig.zip", lines)
    with subprocess.Popen([*TUONELA, "import", path]) as first:
        [kept] = until(lambda: [each for each in checkpoints() if b"fog" in each.read_bytes()])
        first.send_signal(signal.SIGKILL)
    assert os.name != "posix" or kept.stat().st_mode & 0o077 == 0
    with kept.open("ab") as file:
        file.write(b'\n["a line that was cut sh')

    assert_is_the_evening(steps(run, run("import", path).stdout), ["p0", "p1", "p2", "p3"])
    assert 0 < len(heard) < 4
    assert not checkpoints()


def test_words_that_were_heard_and_never_stored_go_with_a_purge(run, tmp_path):
    path = speech.record(tmp_path / "evening.flac", EVENING[:1])
    session = run("import", path).stdout.strip()
    run("import", path, "--reread", "--dry-run")
    assert checkpoints()
    run("purge", session, "--yes")
    assert not checkpoints()


def test_progress_counts_the_windows_of_speech(database, tmp_path):
    told = []
    hearing = Hearing(stages=lambda name: lambda done, total: told.append((name, done, total)))
    with Archive(database) as archive:
        archive.import_file(speech.craig_zip(tmp_path / "c.zip"), ChatOptions(hearing=hearing))
    assert [report[1:] for report in told if report[0] == "Transcribing"] == [(0, 2), (1, 2)]


def test_the_engine_is_told_the_public_names_and_hears_them(run, database, tmp_path, heard):
    cast = world(
        13,
        hero("Isket", "Rope", player="Ida"),
        note("place", "Varnhollow"),
        note("person", "Zorvath", private=True),
    )
    run("import", "-", "--campaign", "Sull", input="We met at the jetty.")
    with Archive(database) as archive:
        archive.import_snapshot("Sull", cast)
    path = speech.record(tmp_path / "a.flac", [Line(1, "noor", "Then Isket walks to Varnhollow.")])
    [(_, text, _)] = steps(run, run("import", path, "--campaign", "Sull").stdout)
    assert heard[0][1].startswith("Isket, ")
    assert "Zorvath" not in heard[0][1]
    assert "Rope" not in heard[0][1]
    assert "Isket" in text
    assert "Varnhollow" in text


def test_a_server_takes_a_recording_but_no_path_to_a_model(database, tmp_path, tiny_whisper):
    zipped = speech.craig_zip(tmp_path / "craig.zip").read_bytes()
    lone = speech.record(tmp_path / "evening.ogg", EVENING[:1]).read_bytes()
    with Archive(database) as archive:
        api = Caller.owning(archive)
        assert api.post_log(zipped, model=str(tiny_whisper)).status_code == 422
        checked = api.request("POST", "/checks", data=zipped).json
        assert (checked["tracks"], checked["seconds"], checked["steps"]) == (2, 20, None)
        assert api.post_log(zipped).json["speakers"] == ["ida", "noor"]
        assert api.post_log(zipped).status_code == 200
        assert api.post_log(lone, name="The Weir.ogg").json["title"] == "The Weir"


def test_a_private_step_stays_so_when_it_is_heard_as_other_words(run, tmp_path, monkeypatch):
    path = speech.record(tmp_path / "evening.flac")
    session = run("import", path).stdout.strip()
    run("mark", session, 2, "private")
    hear = engine.Engine.hear

    def another_model(*arguments):
        others = [word for word in hear(*arguments) if not 4 < word.start < 8]
        secret = [Word(" Odo", 5.13, 5.5), Word(" lied.", 5.5, 5.9), Word(" Run!", 6.0, 6.4)]
        return sorted([*others, *secret], key=lambda word: word.start)

    monkeypatch.setattr(engine.Engine, "hear", another_model)
    run("import", path, "--reread")
    seen = run("export", session, "--as", "spectator").stdout
    assert "fog" in seen
    assert "lied" not in seen
    assert "Run" not in seen
    assert "lantern" not in seen


def test_decoding_leaves_no_resampler_for_each_turn(tmp_path):
    tone = np.sin(np.arange(speech.RATE, dtype=np.float32)) / 2
    path = speech.write(tmp_path / "noor.flac", [(3 * turn, tone) for turn in range(20)])
    gc.collect()
    gc.disable()
    try:
        assert len(list(decoding.Decoder(File.at(path, path.name)).pieces())) > 20
        assert sum(type(each) is av.filter.Graph for each in gc.get_objects()) < 3
    finally:
        gc.enable()
