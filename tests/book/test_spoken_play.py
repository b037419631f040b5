"""What a book leaves out of a transcript, so that it reads well. All is invented."""

import json
from pathlib import Path

import pytest
from pypdf import PdfReader

from tests.support.web import Caller

pytestmark = pytest.mark.slow


@pytest.fixture
def told(run, imported):
    """Tells Orla's story from logs of one evening each, in which GUS is the game master."""

    def told(*evenings, options=()):
        for day, lines in enumerate(evenings, 1):
            imported(f"---\ntitle: S1E{day}\ngame: freeform\ncampaign: Fen\n---\n\n" + lines)
        run("role", "--campaign", "Fen", "GUS", "game master")
        run("role", "--campaign", "Fen", "ANA", "player", "--of", "Orla")
        return run("narrative", "--campaign", "Fen", "Orla", *options).stdout

    return told


def test_the_rooms_sounds_go_and_a_lines_manner_stays(told):
    text = told(
        "@GUS says: The eel rises. (splashing noise) It goes (whoosh) past you. (all laugh)\n"
        "@GUS says: (laughter)\n"
        "@ANA says: (whispers) Is it (laughs) gone? [no audio]\n"
    )
    assert (
        "\nThe eel rises. It goes (whoosh) past you.\n\n**Orla:** (whispers) Is it gone?\n" in text
    )


def test_scraps_go_only_where_table_talk_went(told):
    text = told(
        "@ANA says: Okay. I open the hatch. (( Is that an action? )) So, and then I--\n"
        "@GUS says: Yeah.\n@GUS chats: Roll for it.\n"
        "@GUS says: All right. It opens. Do you go down?\n"
        "@ANA says: Yeah.\n@ANA chats: Pass the crisps.\n"
        "@GUS says: It is dark.\n@ANA says: Wait, I--\n@GUS says: The hatch falls.\n"
    )
    lines = ["**Orla:** I open the hatch.", "It opens. Do you go down?", "**Orla:** Yeah."]
    lines += ["It is dark.", "**Orla:** Wait, I--", "The hatch falls."]
    assert "\n\n".join(lines) in text


def test_no_name_shouts_beside_a_characters(told):
    lines = "@GUS says: Fog.\n@ANA says: I wait.\n@BEN LEE says: So do I.\n"
    page = told(lines, options=("--format", "html"))
    assert "as played by Ana, with Gus as game master" in page
    assert "<strong>Ben Lee:</strong> So do I." in page


def test_capitals_are_judged_in_each_session(told):
    typed = "".join(f"@{name} says: Fog.\n" for name in ("Ida", "Odo", "Una", "Pim", "HAL", "ANA"))
    page = told("@GUS says: Fog.\n@ANA says: I wait.\n", typed, options=("--format", "html"))
    assert "as played by Ana, with Gus as game master" in page
    assert "<strong>HAL:</strong> Fog." in page


@pytest.mark.parametrize("screen_name", ["Orla [Ana]", "Ana (iPad)", "Ana (she/her)"])
def test_a_player_is_credited_by_her_own_name(run, screen_name):
    Path("call.txt").write_text(f"Gus: The fog lifts.\n{screen_name}: I look.\n" * 6, "utf-8")
    run("import", "call.txt", "--campaign", "Fen")
    cast = json.loads(run("cast", "--campaign", "Fen", "--json").stdout)
    [speaker] = (who["name"] for who in cast["characters"] if "Ana" in who["name"])
    run("role", "--campaign", "Fen", speaker, "player", "--of", "Orla")
    page = run("narrative", "--campaign", "Fen", "Orla", "--format", "html").stdout
    assert "as played by Ana<" in page


def test_an_abridged_book_opens_with_a_recap_and_has_no_other(told):
    play = "".join(f"@GUS says: Wave {n} breaks.\n@ANA says: I row on, {n}.\n" for n in range(150))
    second = (
        "Last time, you rowed. The boat was sunk. Now you wake on cold sand. A gull looks at Orla."
    )
    text = told(
        f"@GUS says: Last we left off, you had stolen a boat.\n{play}",
        f"@GUS says: {second}\n@ANA says: I lie still.\n@ANA dies\n",
        options=("--words", 1000),
    )
    assert text.index("you had stolen a boat") < text.index("Wave")
    assert "\nNow you wake on cold sand. A gull looks at Orla.\n" in text
    assert "sunk" not in text


def test_a_pdf_has_dashes_and_no_files_name(told, run):
    told('@ANA says: "Wait--" I say, and-- use --force.\n', "@GUS says: Orla sleeps.\n")
    run("narrative", "--campaign", "Fen", "Orla", "-o", "orla.pdf")
    text = " ".join(page.extract_text() for page in PdfReader("orla.pdf").pages)
    assert "“Wait—” I say, and— use --force." in text
    assert ("Session 2" in text, "S1E2" in text) == (True, False)


def test_an_accepted_death_is_told_once(run):
    for evening in sorted(Path(__file__).parents[2].glob("examples/the-drowned-bell/*")):
        run("import", evening, "--campaign", "Bell")
    run("propose", "--campaign", "Bell", "--accept")
    text = run("narrative", "--campaign", "Bell", "Maren").stdout
    assert text.startswith("# The Last Days of Maren")
    assert text.count("Maren dies") == 1


def test_a_speaker_is_cut_by_the_name_that_the_book_shows(told, run, archive):
    told("@GUS says: Fog lies on Orla.\n@ANA says: I row.\n@BEN says: I bail.\n")
    changes = {"changes": [{"action": "cut speaker", "key": "Orla"}]}
    assert (
        Caller.owning(archive).post("/campaigns/Fen/manuscript/changes", changes).status_code < 300
    )
    text = run("book", "--campaign", "Fen").stdout
    assert ("I row." in text, "I bail." in text, "Fog lies" in text) == (False, True, True)


def test_what_all_say_at_once_is_dialogue(run):
    lines = "GUS: The fog lifts.\nALL: Hooray!\nGUS: It falls again.\nANA: I look.\n"
    Path("call.txt").write_text(lines * 6, "utf-8")
    run("import", "call.txt", "--campaign", "Fen")
    run("role", "--campaign", "Fen", "GUS", "game master")
    text = run("book", "--campaign", "Fen").stdout
    assert "The fog lifts.\n\n**All:** Hooray!\n\nIt falls again." in text
