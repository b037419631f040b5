import pytest

from journal import Archive, check
from journal.games.kalma import events as e
from journal.session.next_move import suggestions
from projections import narrative, state
from tests.games.kalma.tables import FRAME, header, seated

SET_UP = header() + "@Ann brings key\n@Ann creates Harold (he), tired 1, frail 2, lonely 3\n"
TOLD = "@Harold first stole from his father: He bent close.\n"


@pytest.mark.parametrize("verb", ["first stole", "first stole breath", "first steals a breath"])
def test_it_needs_no_scene_and_changes_no_number(verb):
    played = seated().when(f"@Harold {verb} from his father: He bent close.")
    played.then(e.FirstTheftTold("Harold", "his father", text="He bent close."))


def test_there_is_only_one():
    played = seated(TOLD).when("@Harold first stole from the nurse").then_breaks("K2")
    assert played.table.character("Harold").first_theft.victim == "the nurse"


def test_it_is_suggested_until_it_is_told():
    assert "@Harold first stole from " in suggestions(check(SET_UP).replay)
    assert "@Harold first stole from " not in suggestions(check(SET_UP + TOLD).replay)


@pytest.mark.parametrize(
    ("line", "opening"),
    [
        (TOLD, "Harold first stole breath from his father. He bent close."),
        ("@Harold first stole from my father", "I first stole breath from my father."),
        ("@Harold first stole: At sea.", "This is how Harold first stole breath. At sea."),
    ],
)
def test_it_opens_the_story_even_if_told_during_a_scene(line, opening):
    story = narrative(check(f"{SET_UP}{FRAME}\n{line}").replay, "Harold")
    before, _, scenes = story.partition("\n## ")
    assert before.strip().endswith(f"\n\n{opening}")
    assert opening.split(". ")[-1] not in scenes


def test_off_the_record_only_archivists_know_of_it(tmp_path):
    with Archive(tmp_path / "a.db") as archive:
        session = archive.import_log(f"{SET_UP}@table goes off the record\n{TOLD}").session
        whole, seen = archive.replay(session), archive.replay(session, viewer="spectator")
    theft = state(whole)["characters"][0]["first_theft"]
    assert theft == {"victim": "his father", "text": "He bent close."}
    assert state(seen)["characters"][0]["first_theft"] == {"victim": None, "text": ""}
    assert seen.steps[-1].text == "@Harold first stole"
    assert "first stole" not in narrative(seen, "Harold")
