"""A book is edited, and the edits meet all that can happen to the record."""

import pytest

from journal import Archive, Conflict, NotFound, export
from projections import Change, book, link, open_campaign, open_manuscript
from projections.indexes import upkeep
from tests.support.campaigns import PRELUDE, freeform, play
from tests.support.pictures import picture

FERRY = freeform(
    "The ferry",
    6,
    "@table frames: The jetty",
    "Fog sits on the water.",
    "@Odo says: Who cut the rope?",
    "@Ida chats: back in five",
    "@Ida says: The eels did, for all I know.",
    "@table frames: The far bank",
    "It is gone.",
)


class Editor:
    def __init__(self, archive, **subject):
        self.archive, self.subject = archive, subject

    @property
    def manuscript(self):
        return open_manuscript(self.archive, **self.subject)

    def key(self, words):
        return next(line.key for line in self.manuscript.edited.lines if words in line.text)

    def do(self, action, words, text="", **more):
        return self.manuscript.change([Change(action, self.key(words), text, **more)], author="Ann")

    def told(self, **options):
        now = self.manuscript
        made = book(self.archive, now.subject, now.character, format="md", **options)
        return made.content.decode()

    @property
    def looks(self):
        edited = self.manuscript.edited
        return [line.look for line in edited.lines if line.look] + [e.why for e in edited.set_aside]


@pytest.fixture
def session(archive):
    return play(archive, FERRY)[0]


@pytest.fixture
def editor(archive, session):
    return Editor(archive, session=session)


def amend(archive, session, old, new):
    log = export(archive.replay(session))
    assert old in log
    archive.amend(session, log.replace(old, new), reason="A test")


def test_edits_change_the_book_and_not_the_record(archive, session, editor):
    before = editor.told()
    editor.do("reword", "Fog sits", "Fog *lies* on the water.")
    editor.do("cut", "The far bank")
    editor.do("reword", "The jetty", "Dusk")
    rope = editor.key("Who cut")
    added = [Change("chapter", rope, "An answer"), Change("add", rope, "Ida shrugs.")]
    editor.manuscript.change([*added, Change("set", "title", "Crossing")])
    assert editor.told().split("\n\n")[:8] == [
        "# Crossing",
        "## Dusk",
        "Fog *lies* on the water.",
        "**Odo:** Who cut the rope?",
        "## An answer",
        "Ida shrugs.",
        "**Ida:** The eels did, for all I know.",
        "It is gone.",
    ]
    assert (editor.told(unedited=True), archive.replay(session).revision) == (before, 0)
    assert "shrugs" not in editor.told(scenes="2")
    for _ in range(4):
        editor.manuscript.undo()
    assert editor.told() == before
    with pytest.raises(Conflict, match="no edit to undo"):
        editor.manuscript.undo()
    editor.manuscript.undo(8)
    assert "Fog *lies*" in editor.told()


def test_a_speaker_is_cut_and_table_talk_brought_back(archive, session, editor):
    talk = archive.replay(session).steps[3].id
    editor.manuscript.change([Change("cut speaker", "ida"), Change("recall", talk)])
    assert "the rope?\n\n**Ida:** back in five\n\n## The far bank" in editor.told()
    editor.do("restore", "The eels")
    assert "back in five\n\n**Ida:** The eels" in editor.told()
    with pytest.raises(NotFound, match="did you mean “Odo”"):
        editor.manuscript.change([Change("cut speaker", "Oddo")])


def test_an_edit_that_has_not_seen_anothers_is_refused(editor):
    stale, key = editor.manuscript, editor.key("Fog sits")
    editor.do("reword", "Fog sits", "Mist.")
    with pytest.raises(Conflict, match="It now reads: Mist"):
        stale.change([Change("reword", key, "Haze.", was="Fog sits on the water.")])


@pytest.mark.parametrize(
    ("new", "stays", "looks"),
    [
        ("@Ida says: The eels did, for all I know.\n\nRain.", True, []),
        ("@Ida says: The eels did it.", True, ["its step was reworded or decided again"]),
        ("", False, ["its step was removed"]),
        ("@Ida whispers: The eels did, for all I know.", False, ["its step was made private"]),
        (
            "@Ida says: %% The eels %% did, for all I know.",
            False,
            ["it is left out, since its rewording was set aside", "its step was made private"],
        ),
    ],
)
def test_what_becomes_of_a_rewording_when_its_step_changes(
    archive, session, editor, new, stays, looks
):
    editor.do("reword", "The eels", "Ida blames the eels.")
    amend(archive, session, "@Ida says: The eels did, for all I know.", new)
    assert ("blames the eels" in editor.told(), editor.looks) == (stays, looks)


def test_an_added_paragraph_outlives_its_neighbour_but_quotes_no_secret(archive, session, editor):
    editor.do("add", "Who cut", "Nobody answers.")
    editor.do("add", "It is gone", "As she said, the eels did, for all I know.")
    amend(archive, session, "@Odo says: Who cut the rope?", "")
    assert "Fog sits on the water.\n\nNobody answers." in editor.told()
    amend(archive, session, "@Ida says:", "@Ida whispers:")
    assert "eels" not in editor.told()
    assert editor.looks[1] == "it holds words that are private in the record"


def test_each_book_has_its_own_additions_through_renamings_and_links(archive, session, editor):
    odo, whole = (
        Editor(archive, character="Odo", **e) for e in (editor.subject, {"campaign": "Reeds"})
    )
    odo.do("add", "Fog sits", "Mist.")
    whole.do("add", "Fog sits", "Haze.")
    archive.rename(session, "Odo", "Otto")
    play(archive, freeform("Earlier", 1, "@Otto Eel says: Hello."))
    link(archive, "Reeds", "Otto Eel", "Otto")
    odo.subject["character"], whole.subject["character"] = "Otto", "Otto Eel"
    assert [("Mist." in e.told(), "Haze." in e.told()) for e in (editor, odo, whole)] == [
        (False, False),
        (True, False),
        (False, True),
    ]


def test_a_purge_erases_its_edits_and_the_rest_survive_a_backup(archive, session, editor, tmp_path):
    play(archive, PRELUDE)
    whole = Editor(archive, campaign="Reeds")
    editor.do("reword", "Fog sits", "hush one")
    whole.do("reword", "hush one", "hush two")
    whole.do("picture", "A river", "The river", picture=picture())
    whole.do("add", "The river", "It runs on.")
    archive.purge(session)
    assert [
        row
        for row in archive.database.query("SELECT state FROM stored_events")
        if b"hush" in bytes(row["state"])
    ] == []
    assert (upkeep.verify(archive).faults, len(whole.manuscript.revisions)) == ([], 3)
    with (tmp_path / "all.zip").open("wb") as out:
        archive.back_up(out)
    with Archive(tmp_path / "new.db") as restored:
        restored.restore(tmp_path / "all.zip")
        told = book(restored, open_campaign(restored, "Reeds"), format="md").content.decode()
    assert ("It runs on." in told, told) == (True, whole.told())
