"""A cut or rewording follows its paragraph's words, however the post around it changes."""

import json
import random
import re
from pathlib import Path

import pytest
from msgspec.structs import replace

from projections import open_manuscript
from projections.manuscript import changes, record

EXPORT = Path(__file__).parents[2] / "examples" / "eel-ferry.json"
NAMES = re.compile(r"\bzq[a-z]+")


class Post:
    """The fifth message of a chat. Each of its paragraphs has one made-up word to know it by."""

    def __init__(self, run):
        self.run, self.exports = run, 0

    def export(self, *names):
        chat = json.loads(EXPORT.read_text("utf-8"))
        self.exports += 1
        chat["messages"][4] |= {
            "content": "\n\n".join(f"Here is zq{name}." for name in names),
            "timestampEdited": f"2026-04-01T00:{self.exports:02}:00+00:00",
        }
        Path("chat.json").write_text(json.dumps(chat))
        title = ("--title", "E") if self.exports == 1 else ()
        self.run("import", "chat.json", "--campaign", "Sull", *title)

    def edit(self, name, new=None):
        blocks = self.run("draft", "E").stdout.split("\n\n")
        if new:
            blocks = [block.replace(f"zq{name}.", f"zq{new}.") for block in blocks]
        Path("draft.md").write_text(
            "\n\n".join(block for block in blocks if f"zq{name}." not in block), "utf-8"
        )
        self.run("revise", "draft.md")

    def book(self):
        return [name[2:] for name in NAMES.findall(self.run("book", "E").stdout)]

    def published(self):
        folder = Path(f"vault{len(list(Path().glob('vault*')))}")
        self.run("publish", folder, "--format", "vault")
        texts = (path.read_text("utf-8") for path in folder.rglob("*.md"))
        return {name[2:] for text in texts for name in NAMES.findall(text)}

    def shows(self, *names):
        assert self.book() == list(names)
        assert self.published() == set(names)

    def looks(self):
        return self.run("edits", "E").stdout


@pytest.fixture
def post(run):
    post = Post(run)
    post.export("fare", "curse", "spit")
    return post


@pytest.fixture
def as_released():
    """Store anchors as format 2 did: by number, and with a digest of the events' `repr`."""

    def anchor(maker, line):
        at = maker._record.anchor(line.passage)
        step = maker._record.step(at.steps[0], at.sessions).public
        return replace(at, paragraph=None, public=record._digest(f"{step.text} {step.events}"))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(changes.EditMaker, "_anchor", anchor)
        yield patch


@pytest.mark.parametrize("mark", ["private", "table talk"])
def test_a_cut_stays_on_its_words_when_an_earlier_paragraph_is_marked(run, post, mark):
    post.edit("curse")
    run("mark", "E", 5, mark, "--words", "Here is zqfare.")
    post.shows("spit")


def test_edits_follow_their_words_through_later_exports(post):
    post.edit("curse")
    post.edit("spit", "nod")
    post.export("new", "fare", "curse", "spit")
    post.shows("new", "fare", "nod")
    post.edit("fare")  # It has the number that the first cut was made under.
    post.shows("new", "nod")
    post.export("spit", "curse", "end")
    post.shows("nod")
    assert "may hold words that were cut" in post.looks()


def test_a_cut_paragraph_that_was_rewritten_keeps_out_all_that_it_may_be(post):
    post.edit("curse")
    post.export("new", "fare", "hex", "spit")
    post.shows("fare", "spit")
    assert "may hold words that were cut" in post.looks()


@pytest.mark.parametrize("new", [None, "charm"])
def test_an_edit_of_the_last_release_keeps_out_a_changed_post(post, as_released, archive, new):
    post.edit("curse", new)
    as_released.undo()
    kept = [new] if new else []
    assert post.book() == ["fare", *kept, "spit"]
    assert "changed" not in post.looks()
    post.export("new", "fare", "curse", "spit")
    post.shows(*kept)
    assert "may hold words that were cut" in post.looks()

    for name in ("fare", "spit"):
        book = open_manuscript(archive, campaign="Sull")
        [key] = (line.key for line in book.edited.lines if f"zq{name}" in line.text)
        book.change([changes.Change("restore", key)])
    post.shows(*kept, "fare", "spit")


def test_a_purge_keeps_no_digest_of_a_cut_paragraph(run, post, archive):
    post.edit("curse")
    run("purge", "E", "--step", 5, "--yes")
    [cut] = open_manuscript(archive, campaign="Sull").edits.of_passages()
    assert (cut.at.words, cut.at.others) == ("", ())


def test_a_rewording_does_not_keep_words_that_became_table_talk(run, post):
    post.edit("spit", "spit, twice")
    run("mark", "E", 5, "table talk", "--words", "zqspit")
    post.shows("fare", "curse")
    assert "now table talk" in post.looks()


@pytest.mark.parametrize("seed", range(3))
def test_no_run_of_edits_and_exports_brings_back_edited_words(post, seed):
    chance = random.Random(seed)
    fresh = (first + second for first in "abcdefg" for second in "abcdefg")
    names, edited = ["fare", "curse", "spit"], {}
    for _ in range(6):
        if shown := [name for name in post.book() if name in names]:
            name = chance.choice(shown)
            edited[name] = chance.choice([None, next(fresh)])
            post.edit(name, edited[name])
        if chance.random() < 0.3:
            names.pop(chance.randrange(len(names)))
        names += [next(fresh), next(fresh)]
        chance.shuffle(names)
        post.export(*names)
        book = post.book()
        assert edited.keys().isdisjoint({*book, *post.published()})
        if edited.keys() <= set(names):
            post.shows(*filter(None, (edited.get(name, name) for name in names)))
