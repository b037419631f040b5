"""Importers come from entry points, and the best fit reads a file."""

import json
import os
import subprocess
import sys

import pytest

from journal import Refused
from journal.importers import registry
from journal.importers.importer import Export
from tests.importers.reading import read
from tests.support.chats import SAMPLES

PIGEON = """
from journal.importers.chat.message import Chat, Message
from journal.importers.importer import Claim, Fit, Importer

def read(data, order):
    chat = Chat("pigeon-html", "pigeon")
    for line in data.decode().splitlines()[1:]:
        speaker, _, text = line.partition(": ")
        chat.messages.append(Message(chat.made_up_id(line), None, speaker, text))
    return chat

class Pigeon(Importer):
    label = "Pigeon Post"
    formats = {"pigeon-html": read}

    def detect(self, export):
        return Claim("pigeon-html", Fit.SURE) if export.head.startswith("<html pigeon>") else None
"""


@pytest.mark.slow
def test_another_package_brings_an_importer(tmp_path):
    (tmp_path / "pigeon.py").write_text(PIGEON)
    (package := tmp_path / "pigeon-1.dist-info").mkdir()
    (package / "METADATA").write_text("Name: pigeon\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[tuonela.importers]\nwinged = pigeon:Pigeon\n")
    (tmp_path / "post.html").write_text("<html pigeon>\nVäinö: The loft is empty.\n", "utf-16")

    def tuonela(*arguments):
        command = [sys.executable, "-c", "from api.cli import main; main()", *arguments]
        settings = {"PYTHONPATH": str(tmp_path), "TUONELA_DATABASE": str(tmp_path / "archive.db")}
        return subprocess.check_output(command, env=os.environ | settings, encoding="utf-8")

    log = tuonela("export", tuonela("import", str(tmp_path / "post.html")).strip())
    assert "title: Pigeon Post chat\n" in log
    assert "@Väinö says: The loft is empty. <!-- from pigeon " in log


@pytest.mark.parametrize("sample", sorted(SAMPLES.iterdir()), ids=lambda path: path.name)
def test_the_order_of_importers_does_not_matter(sample, monkeypatch):
    export = Export(sample.read_bytes())
    found = registry.detect(export)
    monkeypatch.setattr(registry, "IMPORTERS", dict(reversed(list(registry.IMPORTERS.items()))))
    assert registry.detect(export) == found


@pytest.mark.parametrize("title", ["Plain", "!messages!", '"chat_archive": "_id":'])
@pytest.mark.parametrize("indent", [None, 2])
def test_a_request_to_open_a_session_is_no_export(title, indent):
    request = json.dumps({"title": title, "game": "freeform"}, indent=indent)
    assert not registry.is_chat(request.encode())


def test_the_command_line_starts_without_loading_an_importer():
    code = "import sys, api.cli.imports; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "journal.importers.registry" in loaded
    assert not {type(each).__module__ for each in registry.IMPORTERS.values()} & set(loaded)


def test_an_export_that_stops_inside_a_character_is_cut_off():
    with pytest.raises(Refused, match="middle of a character"):
        read("Author,Date,Content\nAnn,2025-03-07 20:15,Väinö 🎲".encode()[:-1])
