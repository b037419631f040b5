"""The manual must keep up with the product."""

import inspect
import re
import shlex
import shutil
import tomllib
from pathlib import Path

import click
import pytest
from click.testing import CliRunner
from pypdf import PdfReader

import journal
import projections
from api.app import create_app
from api.cli import tuonela
from journal import Archive
from journal.archive import Terms

ROOT = Path(__file__).parent.parent


def page(name):
    return (ROOT / "docs" / "reference" / name).read_text("utf-8")


def test_the_readme_leads_from_transcripts_to_a_book(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TUONELA_DATABASE", "archive.db")
    readme = (ROOT / "README.md").read_text("utf-8")
    for line in re.findall(r"^tuonela (?!serve)(.+)", readme, re.MULTILINE):
        done = CliRunner().invoke(tuonela, shlex.split(line, comments=True))
        assert done.exit_code == 0, done.output
    book = " ".join(each.extract_text() for each in PdfReader("maren.pdf").pages)
    book = " ".join(book.split())
    assert all(words in book for words in ("The Last Days of Maren", "Bell Tower", "I kept my"))
    assert not any(words in book for words in ("Dermot Quill:", "Annika:", "initiative", "pizza"))


@pytest.mark.slow
def test_a_chat_leads_to_a_book_one_session_at_a_time(run):
    campaign = "--campaign", "The Sull"
    run("import", ROOT / "examples/eel-ferry.json", *campaign, "--title", "The Eel Ferry")
    run("role", *campaign, "Noor", "gm")
    run("propose", "The Eel Ferry", "--accept")
    book = run("narrative", *campaign, "Orla").stdout
    assert "The Last Days of Orla" in book
    assert "Noor:" not in book
    assert "sorry, late" not in book


def test_the_python_example_runs(tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", page("python.md"), re.DOTALL)[1], {})
    assert capsys.readouterr().out.startswith("4\n['Harold']\n# The Last Days of Harold")


def every_option():
    for listed in tuonela.commands.values():
        command = listed.real
        for each in command.commands.values() if isinstance(command, click.Group) else [command]:
            yield from (option for option in each.params if isinstance(option, click.Option))


def test_every_command_and_option_is_documented():
    manual = page("commands.md")
    assert [name for name in tuonela.commands if f"`{name}" not in manual] == []
    assert [option.opts for option in every_option() if option.opts[-1] not in manual] == []


def test_every_option_says_what_it_does():
    helps = {(option.opts[-1], option.help) for option in every_option()}
    assert [name for name, text in helps if not text or text.startswith("Default")] == []


def test_every_documented_option_exists():
    for words, options in re.findall(r"`([a-z]+(?: issue)?) ([^`]*--[^`]*)`", page("commands.md")):
        name, *inner = words.split()
        command = tuonela.commands[name].real
        command = command.commands[inner[0]] if inner else command
        offered = {each for option in command.params for each in option.opts}
        assert set(re.findall(r"--[a-z-]+", options)) <= offered, words


def test_every_documented_python_name_takes_its_documented_arguments():
    tables = page("python.md").split("| `projections` |")
    for package, table in zip((journal, projections), tables, strict=True):
        cells = " ".join(re.findall(r"^\| (`.+?) \|", table, re.MULTILINE))
        names = re.findall(r"`(\.?)(\w+)([^`]*)`", cells.replace("`journal`", ""))
        assert len(names) > 10
        for member, name, arguments in names:
            found = getattr(Archive if member else package, name)
            if keywords := re.findall(r"(\w+)=", re.sub(r"(?<=\w)\(.*?\)", "", arguments)):
                taken = set(inspect.signature(found).parameters)
                taken |= set(Terms.__annotations__) if "terms" in taken else set()
                assert set(keywords) <= taken, name


def test_every_documented_route_exists(tmp_path):
    with Archive(tmp_path / "archive.db") as archive:
        paths = create_app(archive).test_client().get("/api/v1/openapi.json").json["paths"]
    routes = re.findall(r"`(GET|POST|PUT|DELETE) ([/…][^`?]*)", page("api.md"))
    assert len(routes) > 50
    for method, path in routes:
        assert (
            path == "/healthz"
            or method.lower() in paths["/api/v1" + path.replace("…", "/sessions/{id}")]
        )


def test_every_route_is_documented(tmp_path):
    with Archive(tmp_path / "archive.db") as archive:
        paths = create_app(archive).test_client().get("/api/v1/openapi.json").json["paths"]
    for path in paths:
        assert path.removeprefix("/api/v1").replace("/sessions/{id}/", "…/") in page("api.md")


def test_every_direct_dependency_has_its_licence_documented():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    required = [*project["dependencies"], *project["optional-dependencies"]["audio"]]
    names = {re.match(r"[\w.-]+", each)[0] for each in required}
    assert set(re.findall(r"\*\*`(.+?)`\*\*", page("licences.md"))) == names


def test_links_between_pages_lead_somewhere():
    for source in [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")]:
        prose = re.sub(r"`[^`\n]*`", "", source.read_text("utf-8"))
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", prose):
            target = source.parent / path if path else source
            assert target.exists(), f"{source.name} links to {path}"
            assert not anchor or anchor in anchors(target), f"{source.name}: {path}#{anchor}"


def anchors(path):
    headings = re.findall(r"^#+ (.+)", path.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}


def test_nothing_tells_anyone_to_fetch_tuonela_by_its_name():
    """The name is not ours on PyPI. A path, a wheel's file or `@ URL` is safe."""
    by_name = re.compile(r"""install\b[-\w ]* \\?["']?tuonela(?![-\w./]|\[\w+\] @)""")
    places = ("*.md", "docs/**/*.md", "api/**/*.html", "api/**/*.js", "api/**/*.py")
    paths = (path for place in (*places, "journal/**/*.py") for path in ROOT.glob(place))
    assert [path.name for path in paths if by_name.search(path.read_text("utf-8"))] == []
    game = tomllib.loads((ROOT / "docs/example-game/pyproject.toml").read_text("utf-8"))
    assert "tuonela" not in game["project"]["dependencies"]
