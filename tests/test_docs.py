"""The manual must keep up with the product."""

import re
import shutil
from pathlib import Path

import click

from api.app import create_app
from api.cli import tuonela
from journal import Archive

ROOT = Path(__file__).parent.parent


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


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
        for target in re.findall(r"\]\((?!http)([^)#]+)", prose):
            assert (source.parent / target).exists(), f"{source.name} links to {target}"
