"""Publishing again makes only what changed, and gives what publishing afresh would."""

import re
from itertools import count

import pytest
from lxml import html

from api.publication import receipts, site
from api.publication.folder import MANIFEST
from projections.manuscript.changes import Change
from projections.manuscript.manuscript import open_manuscript
from tests.publication.test_publish import contents, database, reached_from  # noqa: F401
from tests.support.campaigns import freeform, play
from tests.support.pictures import picture

pytestmark = pytest.mark.slow

LOGS = (
    freeform(
        "Belfry", 1, "@Pia says: The bell tolls for us.", "@Tom takes bell", "@Tom chats: brb"
    ),
    freeform(
        "Weir",
        2,
        "@Noor says: The water is high. %% hushword %%",
        "@table frames: The sluice",
        "@Pia says: A regrettable joke.",
        "@Tom says: I shall swim across it.",
    ),
    freeform("Ferry", 3, "@Noor says: The boat comes.", "@Pia says: I pay the man."),
)


@pytest.fixture
def sessions(archive, monkeypatch):
    monkeypatch.setattr(site, "_LONG_CHAT", 5)
    return play(archive, *LOGS)


@pytest.fixture
def remade(run, monkeypatch):
    """Publishes, and gives the titles of the sessions whose replays or stories were made."""
    titles = set()

    def noting(make):
        def noted(*arguments, **options):
            replay = getattr(arguments[1], "replay", arguments[1])
            titles.add(replay.header.title if replay else "the campaign")
            return make(*arguments, **options)

        return noted

    for name in ("recording", "book"):
        monkeypatch.setattr(site, name, noting(getattr(site, name)))

    def publish(*options, folder="out"):
        titles.clear()
        run("publish", folder, *options)
        return set(titles)

    return publish


def edit(archive, words, action, text=None, **book):
    manuscript = open_manuscript(archive, **book)
    line = next(each for each in manuscript.edited.lines if words in each.text)
    manuscript.change([Change(action, line.key, text)] if text else [Change(action, line.key)])


def test_every_change_renews_its_pages_and_few_others(run, archive, sessions, remade, tmp_path):
    belfry, weir, ferry = sessions
    everything, fresh = {"Belfry", "Weir", "Ferry"}, (f"fresh{number}" for number in count())
    (tmp_path / "bell.png").write_bytes(picture())

    def check(expected, *options):
        before = contents(tmp_path / "out")
        assert remade(*options) == expected
        remade(*options, folder=(other := next(fresh)))
        now, afresh = contents(tmp_path / "out"), contents(tmp_path / other)
        assert now != before
        assert now | {MANIFEST: b""} == afresh | {MANIFEST: b""}

    assert (remade(), remade()) == (everything, set())
    run("mark", weir, "4", "private")
    check({"Weir"})
    run("role", "Pia", "player", "--of", "Ilse", "--campaign", "Reeds")
    check(everything)
    # Who speaks for her later depends on this session alone.
    run("mark", belfry, "1", "--dies", "Ilse")
    check(everything)
    run("attach", belfry, "bell", "bell.png")
    check({"Belfry"})
    edit(archive, "regrettable", "cut", campaign="Reeds")
    check({"Weir"})
    edit(archive, "water is high", "add", "It had rained.", campaign="Reeds")
    check({"the campaign"})
    run("purge", ferry, "--step", "2", "--yes")
    check({"Ferry", "the campaign"})
    archive.import_log(freeform("Shore", 4, "@Noor says: You land."))
    check({"Ferry", "Shore", "the campaign"})
    check({*everything, "Shore", "the campaign"}, "--table-talk")


def test_another_version_makes_everything_again(sessions, remade, monkeypatch):
    first = remade()
    monkeypatch.setattr(receipts, "_program", lambda: "a later one")
    assert remade() == first


def test_a_changed_file_is_kept_and_named_and_a_missing_one_is_written_again(
    run, sessions, remade, tmp_path
):
    remade()
    whole = contents(out := tmp_path / "out")
    [story] = (
        out / path for path, content in whole.items() if b"Ferry</h1>" in content and "book" in path
    )
    story.write_text("My own words")
    (out / "index.html").unlink()
    assert f"Kept {story.relative_to(tmp_path)}" in run("publish", "out", status=1).stderr
    assert contents(out) == whole | {story.relative_to(out).as_posix(): b"My own words"}
    story.unlink()
    assert (remade(), contents(out)) == ({"Ferry"}, whole)


@pytest.mark.parametrize("format", ["site", "vault"])
def test_publishing_leaves_no_words_or_names_in_the_cache(
    run, sessions, tmp_path, monkeypatch, format
):
    monkeypatch.setattr(receipts, "user_cache_path", lambda _: tmp_path / "cache")
    run("publish", "out", "--format", format)
    page = next(path for path in contents(tmp_path / "out") if "bell" in path)
    with (tmp_path / "out" / page).open("a") as file:
        file.write("My own words")
    run("publish", "out", "--format", format, status=int(format == "site"))
    run("purge", sessions[0], "--yes")
    [cached] = contents(tmp_path / "cache").values()
    assert re.fullmatch(rb'(?:[0-9a-f]{64}|[][{}":,])+', cached)


def test_the_folder_shows_no_sign_that_a_secret_changed(run, archive, sessions, remade, tmp_path):
    remade()
    before = contents(tmp_path / "out")
    run("mark", sessions[1], "1", "--words", "hushword", "--reads", "watchword")
    assert remade() == {"Weir"}
    assert contents(tmp_path / "out") == before


def test_a_long_chat_is_told_once_and_leads_from_page_to_page(archive, sessions, remade, tmp_path):
    def follow(page, label):
        [href] = {a.get("href") for a in html.parse(page).iter("a") if a.text_content() == label}
        path, _, anchor = href.partition("#")
        assert not anchor or f'id="{anchor}"' in (page.parent / path).read_text()
        return page.parent / path

    def tellings():
        files = contents(out).items()
        return sum(b"shall swim" in content for path, content in files if "book" in path)

    remade()
    out = tmp_path / "out"
    assert reached_from(out) == contents(out).keys() - {MANIFEST}
    assert tellings() == 1
    [tom] = out.glob("campaigns/*/characters/tom-????????????.html")
    weir = follow(follow(tom, "Read the story"), "The sluice")
    assert "shall swim" in weir.read_text()
    assert "The boat comes" in follow(weir, "Ferry ›").read_text()

    edit(archive, "shall swim", "add", "He could not.", campaign="Reeds", character="Tom")
    remade()
    assert "He could not." in follow(tom, "Read the story").read_text()
    assert tellings() == 2
