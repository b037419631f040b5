"""A public mark shows only what the archivist saw. The files are invented."""

import random
import re
from contextlib import suppress
from pathlib import Path

import pytest

from journal import Edit, Refused, export
from journal.commands.mark import GOING_OFF, GOING_ON
from journal.games import GAMES
from tests.cli.test_annotations import assert_sound
from tests.importers.test_edits_and_deletions import but, discord, edit, foundry

NOTE = "# Night\n\nWe came to the mill at dusk.\n\n{}\n\nThen we all went home to bed.\n"
CELLAR = "The miller showed us his cellar and his books."


class Chat:
    """One session, whose file is imported again and again. Its third step is the one marked."""

    def __init__(self, run, archive):
        self.run, self.archive, self.session, self.day = run, archive, None, 13

    def bring(self, text, *options, name="chat.json"):
        Path(name).write_text(text, "utf-8")
        result = self.run("import", name, "--campaign", "Sull", "--title", "Weir", *options)
        self.session = self.session or result.stdout.split()[0]
        return result.output

    def reword(self, words):
        self.day += 1
        return self.bring(discord(but(), m2=edit(words, f"2026-03-{self.day}T09:00:00+00:00")))

    def mark(self, *arguments, step=3):
        self.run("mark", self.session, step, *arguments)

    def public(self):
        assert_sound(self.archive, self.session)
        return export(self.archive.replay(self.session, viewer="spectator"))


@pytest.fixture
def chat(run, archive):
    return Chat(run, archive)


@pytest.mark.parametrize("later", ["%% {} He is the murderer. %%", "{} %% The murderer. %%"])
def test_a_public_mark_opens_no_later_comment(chat, later):
    chat.bring(NOTE.format(CELLAR), name="n.md")
    steps = chat.archive.replay(chat.session).steps
    [step] = (number for number, step in enumerate(steps, 1) if CELLAR in step.words)
    chat.mark("private", step=step)
    chat.mark("public", step=step)
    chat.bring(NOTE.format(later.format(CELLAR)), "--reread", name="n.md")
    assert "murderer" in chat.run("export", chat.session).stdout
    assert "murderer" not in chat.public()


@pytest.mark.parametrize("rewritten", [False, True])
@pytest.mark.parametrize(
    ("first", "later"),
    [
        (discord(but()), discord(but(2, end=13))),
        (foundry(but()), foundry(but(end=13), m2={"whisper": ["gm"]})),
    ],
    ids=["deleted", "whispered"],
)
def test_a_public_mark_yields_to_a_later_reason_to_hide(chat, first, later, rewritten):
    chat.bring(first)
    if rewritten:
        log = chat.run("export", chat.session).stdout.replace("Word2.", "Word2, yes.")
        chat.run("amend", chat.session, "-", "--reason", "Mended", input=log)
    chat.mark("private")
    chat.mark("public")
    chat.bring(later)
    assert "Word2" not in chat.public()
    chat.mark("public")
    chat.bring(later)
    assert "Word2" in chat.public()


@pytest.mark.parametrize("words", [[], ["--words", "his books."]])
def test_a_comment_that_matches_a_mark_outlasts_that_mark(chat, words):
    chat.bring(NOTE.format(CELLAR), name="n.md")
    chat.mark("private", *words)
    marked = chat.archive.replay(chat.session).steps[2].words.partition(" <!--")[0]
    chat.bring(NOTE.format(marked if words else f"%% {CELLAR} %%"), "--reread", name="n.md")
    chat.run("undo", chat.session, "--marks", 1)
    assert "his books" not in chat.public()


def test_private_words_that_come_back_are_private_again(chat):
    chat.reword("Twopence. That is not a river.")
    chat.mark("private", "--words", "not a river")
    chat.reword("Twopence. That is no river.")
    chat.mark("public")
    assert "That is no river" in chat.public()
    chat.reword("Twopence. That is not a river.")
    assert "Twopence. That is." in chat.public()
    assert "3 public" in chat.reword("Twopence. That is hardly a river.")
    assert "Twopence" not in chat.public()


def test_public_words_do_not_show_their_repeats(chat):
    chat.reword("Ask the miller. The thief is Odo.")
    chat.mark("private", "--words", "Ask the miller.")
    chat.mark("public", "--words", "miller")
    chat.reword("Ask the miller. The thief is the miller.")
    chat.mark("private", "--words", "The thief is the miller.")
    chat.reword("So. Ask the miller. The thief is the miller.")
    assert "miller" not in chat.public()


@pytest.mark.parametrize("origin", ["model", "importer"])
@pytest.mark.parametrize("marker", ["archivist", "model", "importer"])
@pytest.mark.parametrize("words", [None, "Word2"])
def test_only_the_archivist_takes_back_a_private_mark(chat, origin, marker, words):
    chat.bring(discord(but()))
    chat.archive.mark(chat.session, 3, "private", words=words, origin=marker)
    with pytest.raises(Refused, match="only the archivist"):
        chat.archive.undo(chat.session, marks=1, origin=origin)
    assert "Word2" not in chat.public()
    chat.run("undo", chat.session, "--marks", 1)
    assert "Word2" in chat.public()


@pytest.mark.parametrize("origin", ["model", "importer"])
def test_only_the_archivists_edit_shows_a_secret(chat, imported, origin):
    off, on = map(GAMES["freeform"].write, (GOING_OFF, GOING_ON))
    steps = ["@Orla says: Open %% hush %% words", off, "@Orla says: hush", on]
    chat.session = imported("---\ntitle: Weir\ngame: freeform\n---\n" + "\n".join(steps))
    opened = Edit(step=1, text="@Orla says: Open hush words")
    for change in (Edit(step=2, remove=True), Edit(after=2, text=on), opened):
        with suppress(Refused):
            chat.archive.edit(chat.session, [change], reason="Again", origin=origin)
        assert "hush" not in chat.public()


@pytest.mark.parametrize("seed", range(8))
def test_no_hidden_word_is_public_unless_the_archivist_revealed_it(chat, archive, seed):
    dice = random.Random(seed)
    versions = [{"alder", "birch"}, {"alder", "cedar"}, {"alder", "birch", "damson"}]
    words, whispered, count = versions[0], False, 4
    marks = {}  # from a revision to its mark, and the message as it then was

    def file():
        message = {"content": " ".join(sorted(words)), "whisper": ["gm"] if whispered else []}
        return foundry(range(count), m2=message)

    def mark(kind, word=None):
        amended = archive.mark(session, 3, kind, words=word)
        if amended.stored:
            # A whisper stays hidden though a later file shows it, so her mark reveals it even then.
            marks[amended.revision] = (kind, word, words, "whisper" in history)

    def must_be_hidden():
        whole, spans = whispered, set()
        for kind, word, seen, was_whispered in marks.values():
            if word:
                spans.add(word)
            elif kind == "private":
                whole = True
            elif seen == words and was_whispered >= whispered:
                whole = False
        return words if whole else spans

    chat.bring(file())
    session, history, shown = chat.session, [], set()
    for _ in range(40):
        action = dice.choice(["private", "public", "public", "span", "undo", "edit", "whisper"])
        history.append(action)
        if action == "span":
            mark("private", dice.choice(sorted(words)))
        elif action == "undo" and marks:
            revision = dice.choice([*marks])
            origin = dice.choice(["archivist", "archivist", "model", "importer"])
            with suppress(Refused):
                archive.undo(session, marks=revision, origin=origin)
                if origin == "archivist":
                    del marks[revision]
        elif action in ("edit", "whisper"):
            words = dice.choice(versions) if action == "edit" else words
            whispered = whispered != (action == "whisper")
            count += 1
            chat.bring(file(), *dice.choice([[], ["--reread"]]))
        elif action != "undo":
            mark(action)
        public = set(re.findall(r"\w+", archive.replay(session, viewer="spectator").steps[2].text))
        assert not public & must_be_hidden(), " ".join(history)
        shown |= public
    assert "alder" in shown
    assert_sound(archive, session)
