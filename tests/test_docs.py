"""The manual must keep up with the product."""

import re
import shlex
import shutil
from pathlib import Path

import click
from click.testing import CliRunner
from pypdf import PdfReader

from api.app import create_app
from api.cli import tuonela
from journal import Archive

ROOT = Path(__file__).parent.parent


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def test_the_readme_leads_from_an_export_to_a_book(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TUONELA_DATABASE", "archive.db")
    readme = (ROOT / "README.md").read_text("utf-8")
    for line in re.findall(r"^tuonela (?!serve)(.+)", readme, re.MULTILINE):
        done = CliRunner().invoke(tuonela, shlex.split(line, comments=True))
        assert done.exit_code == 0, done.output
    book = " ".join(each.extract_text() for each in PdfReader("orla.pdf").pages)
    assert "The Last Days of Orla" in book
    assert "Noor:" not in book
    assert "sorry, late" not in book


def test_the_python_example_runs(tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", page("python.md"), re.DOTALL)[1], {})
    assert capsys.readouterr().out.startswith("4\n['Harold']\n# The Last Days of Harold")


def test_every_command_and_option_is_documented():
    manual = page("commands.md")
    for name, listed in tuonela.commands.items():
        command = listed.real
        assert f"`{name}" in manual
        for each in command.commands.values() if isinstance(command, click.Group) else [command]:
            for option in each.params:
                assert not isinstance(option, click.Option) or option.opts[-1] in manual


def test_every_route_is_documented(tmp_path):
    with Archive(tmp_path / "archive.db") as archive:
        paths = create_app(archive).test_client().get("/api/v1/openapi.json").json["paths"]
    for path in paths:
        assert path.removeprefix("/api/v1").replace("/sessions/{id}/", "…/") in page("api.md")


def test_links_between_pages_lead_somewhere():
    for source in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        prose = re.sub(r"`[^`\n]*`", "", source.read_text("utf-8"))
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", prose):
            target = source.parent / path if path else source
            assert target.exists(), f"{source.name} links to {path}"
            assert not anchor or anchor in anchors(target), f"{source.name}: {path}#{anchor}"


def anchors(path):
    headings = re.findall(r"^#+ (.+)", path.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}
