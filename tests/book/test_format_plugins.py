import subprocess
import sys
from io import BytesIO
from types import SimpleNamespace
from zipfile import ZipFile

import pytest

from journal import TuonelaError
from journal.plugins import Plugins
from projections import book, books
from projections.publishing.formats import Format

pytestmark = pytest.mark.slow


class Leaves(Format):
    label = "Loose leaves"
    media_type = "text/plain"

    def render(self, job):
        chapters = job.book.stories[0].chapters
        return {f"leaves/{n}.txt": each.title.encode() for n, each in enumerate(chapters, 1)}


def test_a_format_of_many_files_comes_as_a_zip(archive, tower_block, monkeypatch):
    formats = Plugins("tuonela.formats")
    formats._points = {"leaves": SimpleNamespace(load=lambda: Leaves)}
    monkeypatch.setattr(books, "FORMATS", formats)
    replay = archive.replay(archive.import_log(tower_block).session)
    bound = book(archive, replay, "Harold", format="leaves")
    assert (bound.name, bound.media_type) == ("The Last Days of Harold.zip", "application/zip")
    assert ZipFile(BytesIO(bound.content)).read("leaves/1.txt") == b"The shed"


def test_an_unknown_format_is_refused_with_those_installed(archive):
    with pytest.raises(TuonelaError, match="choose from epub, html, md, pdf"):
        book(archive, [], format="doc")


def test_the_built_in_formats_are_entry_points():
    labels = {name: each.label for name, each in Plugins("tuonela.formats").items()}
    assert labels == {"epub": "EPUB", "html": "HTML", "md": "Markdown", "pdf": "PDF"}


def test_the_command_line_starts_without_the_typesetter():
    program = "import sys, api.cli.books; sys.exit('typst' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
