"""A world's own folders, written here by LevelDB itself."""

import json
import random
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from shutil import make_archive
from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from journal import ChatOptions, Refused, limits
from journal.errors import TooLarge
from journal.importing.batches import Input, parts
from journal.importing.reading import as_read
from tests.importers.imported import Imported
from tests.importers.reading import said
from tests.support.foundry import store

SAID = [("Orla", "Who cut the rope?"), ("Noor", "Tea?"), ("Orla", "hush")]


def read(source):
    """The chat of the one world in a folder or a zip."""
    batch = as_read(source, ChatOptions(), None, "")
    return next(parts([Input("", lambda: batch)], ChatOptions())).read()


def message(number, content, **more):
    record = {"_id": f"m{9 - number}", "timestamp": 1773169200000 + number, "content": content}
    return record | {"author": "uNoor", "style": 2, "speaker": {"alias": "Orla"}} | more


@pytest.fixture
def world(tmp_path):
    folder = tmp_path / "ferry"
    older = [message(1, "Who cut the rope?"), message(3, "hush"), message(4, "gone")]
    newer = [message(2, "Tea?", style=1, speaker={}), message(3, "hush", whisper=["uGM"])]
    store(folder / "data", "messages", older, newer, deleted=["m5"])
    store(folder / "data", "users", [{"_id": "uNoor", "name": "Noor", "password": "sesame"}])
    (folder / "data/messages.db").write_text(json.dumps(message(1, "out of date")))
    (folder / "data/users.db").write_text('{"_id": "uNoor", "name": "Old Noor"}')
    (folder / "world.json").write_text('{"title": "The Eel Ferry"}')
    return folder


def files_of(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def zipped(files, prefix=""):
    with ZipFile(data := BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(prefix + name, content)
    return data.getvalue()


@pytest.mark.parametrize("inside", [".", "data", "data/messages"])
def test_a_world_is_read_from_any_of_its_folders_and_left_untouched(world, inside):
    before = files_of(world)
    assert said(read(world / inside)) == SAID
    assert files_of(world) == before


@pytest.mark.parametrize("prefix", ["", "worlds/ferry/", "../../", "/", "ferry\\"])
def test_a_zip_is_read_whatever_its_folders_are_called(world, prefix):
    assert said(read(zipped(files_of(world), prefix))) == SAID


def test_a_worlds_book(world, tmp_path):
    # Like a file manager's, this zip has an entry for each folder too.
    made = Path(make_archive(str(tmp_path / "ferry"), "zip", tmp_path, "ferry"))
    got = Imported(tmp_path, made.name, made.read_bytes())
    got.tells("The Eel Ferry", "Who cut the rope?", but_not=["Tea?", "out of date"])
    assert (got.report["private"], "gone" in got.log, got.warnings) == (1, False, [])


def test_the_messages_folder_alone_has_ids_for_names(world):
    assert said(read(zipped(files_of(world / "data/messages"))))[1] == ("uNoor", "Tea?")


def test_an_older_world_has_names_too(tmp_path):
    (tmp_path / "chat.db").write_text(json.dumps(message(1, "Tea?", style=1, speaker={})))
    (tmp_path / "users.db").write_text('{"_id": "uNoor", "name": "Noor"}\n')
    assert said(read(tmp_path)) == [("Noor", "Tea?")]


def test_another_folder_is_not_claimed(tmp_path):
    (tmp_path / "messages").mkdir()
    (tmp_path / "messages/2026.log").write_text("Notes")
    assert read(tmp_path).format == "notes"


def test_a_lost_log_gets_a_warning_and_a_lost_table_a_refusal(world):
    next(world.glob("data/messages/*.log")).unlink()
    assert "lost its .log" in read(world).warnings[0].message
    next(world.glob("data/messages/*.ldb")).unlink()
    with pytest.raises(Refused, match="damaged or incomplete"):
        read(world)


def test_a_store_cannot_point_outside_its_copy(world):
    files = files_of(world)
    manifest = next(world.glob("data/messages/MANIFEST-*"))
    files["data/messages/CURRENT"] = f"../../../../..{manifest}\n".encode()
    with pytest.raises(Refused, match="damaged"):
        read(zipped(files))


def test_a_cut_off_zip_is_refused(world):
    with pytest.raises(Refused, match="cut off"):
        read(zipped(files_of(world))[:-200])


def test_a_zip_is_bounded_when_unpacked(world, monkeypatch):
    monkeypatch.setattr(limits, "EXPORT_BYTES", 2**20)
    with pytest.raises(TooLarge, match="unpacked"):
        read(zipped(files_of(world) | {"data/messages/000099.log": bytes(2**20)}))


def test_a_store_is_bounded_when_unpacked(tmp_path, monkeypatch):
    store(tmp_path, "messages", [message(1, "a" * 2**21)])
    monkeypatch.setattr(limits, "EXPORT_BYTES", 2**20)
    with pytest.raises(TooLarge, match="unpacked"):
        read(tmp_path)


def test_a_damaged_world_is_read_or_refused_and_a_whisper_stays_private(world):
    chance = random.Random(12)
    # LevelDB's diary has the time of day in it, which would change what is damaged.
    files = {name: data for name, data in sorted(files_of(world).items()) if "LOG" not in name}

    def damaged(data):
        at = chance.randrange(len(data))
        return data[:at] + bytes([data[at] ^ 1 << chance.randrange(8)]) + data[at + 1 :]

    names = sorted(name for name, data in files.items() if data and "messages/" in name)
    for name in names * 6:
        for data in (zipped(files | {name: damaged(files[name])}), damaged(zipped(files))):
            with suppress(Refused):
                chat = read(data)
                assert chat.warnings or all(m.private for m in chat.messages if m.text == "hush")


FOG = '{"_id": "f", "user": "uNoor", "explored": "AAAA", "timestamp": 1700000000000}\n'


@pytest.mark.parametrize("chat", ["messages.db", "actors.db"])
def test_a_world_with_no_chat_is_still_a_world(run, tmp_path, chat):
    (tmp_path / "fen/data").mkdir(parents=True)
    for name, text in {"../world.json": "{}", "fog.db": FOG, chat: ""}.items():
        (tmp_path / "fen/data" / name).write_text(text)
    assert "this world's chat holds no messages" in run("import", "fen", status=1).output
    assert "not chat messages" in run("import", "fen/data/fog.db", status=1).output


def test_a_worlds_users_say_who_narrates(run, tmp_path):
    told = {"style": 1, "speaker": {}}
    chat = [
        message(1, "Fog rolls over the weir.", **told),
        message(2, "The pizza has just arrived.", **told, author="uPim"),
    ]
    store(tmp_path / "data", "messages", chat)
    users = [{"_id": "uNoor", "name": "Noor", "role": 4}, {"_id": "uPim", "name": "Pim", "role": 1}]
    store(tmp_path / "data", "users", users)
    log = run("export", run("import", "data").stdout.strip()).stdout
    assert ("@table narrates: Fog" in log, "@Pim chats: The pizza" in log) == (True, True)


FIRST = json.dumps(message(1, "Hello"))
COUNTLESS = {
    "a zip": (zipped({"data/messages.db": "{}\n" * 2000, "data/users.db": ""}), "1,000 records"),
    "its files": (zipped({f"{n}/chat.db": "" for n in range(101)}), "100 files"),
    "lines": (f"{FIRST}\n" + "{}\r" * 2000, "1,000 records"),
    "an array": (f"[{FIRST}{',{}' * 2000}]", "next to nothing"),
    "a padded array": (f"[{FIRST}{(' ' * 30 + ',{}') * 2000}]", "1,000 records"),
    "one record": (f'[{FIRST[:-1]}, "whisper": [0{",0" * 2000}]}}]', "next to nothing"),
    "text": ("[3/7/2025, 8:15:09 PM] Odo" + "\n" * 2000, "next to nothing"),
}


@pytest.mark.parametrize("name", COUNTLESS)
def test_countless_tiny_records_are_refused(run, monkeypatch, name):
    monkeypatch.setattr(limits, "RECORDS", 1000)
    monkeypatch.setattr(limits, "FOLDER_FILES", 100)
    data, cause = COUNTLESS[name]
    assert cause in run("import", "-", input=data, status=1).output


def test_a_store_of_countless_records_is_refused(run, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "RECORDS", 10)
    store(tmp_path / "data", "messages", [{"_id": str(n)} for n in range(11)])
    assert "at most 10 records" in run("import", "data", status=1).output


@pytest.mark.parametrize("lost", ["messages", "actors"])
def test_what_a_lost_log_may_have_hidden_waits_for_a_review(run, world, lost):
    def public():
        run("publish", "site", "--format", "vault")
        return "".join(path.read_text() for path in Path("site").rglob("*.md"))

    actor = {"_id": "aTull", "name": "Tull", "type": "character", "ownership": {"default": 3}}
    actor["items"] = [{"_id": "iOar", "name": "Black oar", "type": "weapon"}]
    store(world / "data", "actors", [actor], [actor | {"ownership": {"default": 0}}])
    next(world.glob(f"data/{lost}/*.log")).unlink()
    secret = {"messages": "hush", "actors": "Black oar"}[lost]
    imported = run("import", world, "--campaign", "Sull")
    session = imported.stdout.split()[0]
    assert ("its sheets and notes wait" in imported.stderr) == (lost == "actors")
    assert secret not in public()
    run("review", *([session] if lost == "messages" else ["--campaign", "Sull"]))
    assert secret in public()
