"""What a cut move did is in no book, and in nothing that is published."""

import random
import re

import pytest

from tests.manuscript.test_one_manuscript import REEDS, Book, link
from tests.support.campaigns import freeform
from tests.support.examples import KALMA, NAMES, example
from tests.support.pictures import picture
from tests.support.web import Caller

JETTY = freeform(
    "The jetty",
    6,
    "@Odo says: Hello.",
    "@Ida says: Evening.",
    "@Odo takes rope",
    "@Odo takes zither: It is mine ((though I have never played one in my whole life)).",
    "@Ida takes bell",
    "@Ida gives bell to Quillon",
    "@Ida plays Hierophant",
    "@Ida remembers the deluge: It was wet.",
    "@Odo says of quince: Sour.",
    "@Xerxes dies",
    "@Odo says: Goodnight.",
)
CUTS = ("mine", "to Quillon", "Hierophant", "wet", "Sour", "Xerxes dies")
CUT_NAMES = "zither|never played|Quillon|Hierophant|deluge|quince|Xerxes"


@pytest.fixture
def api(archive):
    return Caller.owning(archive)


@pytest.fixture
def published(run, tmp_path):
    def publish(*options):
        run("publish", tmp_path / "out", *options)
        files = (file for file in (tmp_path / "out").rglob("*") if file.is_file())
        return " ".join(file.read_text("utf-8", "replace") for file in files)

    return publish


def items(caller, path):
    state = caller.get(f"{path}/state").json
    return {item["name"]: item["holders"] for item in state["items"]}


@pytest.mark.parametrize(
    "options", [(), ("--format", "vault"), ("--format", "vault", "--private")], ids=" ".join
)
def test_a_name_that_only_cut_moves_say_is_in_no_published_file(api, published, options):
    book = Book(api, api.imported(JETTY))
    for words in CUTS:
        book.do("cut", words)
    files = published(*options)
    assert not re.findall(CUT_NAMES, files, re.IGNORECASE)
    assert "Goodnight" in files
    assert "rope" in files


def test_nor_is_it_in_a_book_or_behind_a_readers_link(api):
    path = api.imported(JETTY)
    api.imported(freeform("The mill", 13, "@Odo says: The wheel has stopped."))
    for words in CUTS:
        Book(api, path).do("cut", words)
    reader = link(api, "reader", campaign="Reeds")
    leaves = ("", "/steps", "/events", "/state", "/timeline", "/mementoes/bell", "/characters/Odo")
    replies = [reader.get(path + leaf) for leaf in leaves]
    replies += (
        reader.get(REEDS + leaf) for leaf in ("", "/timeline", "/mementoes/bell", "/characters/Odo")
    )
    replies += [reader.get("/sessions"), reader.get("/search", q="odo")]
    replies += (reader.client.get(page, headers=reader.headers) for page in ("/", path, REEDS))
    for scope in (path, REEDS):
        for leaf in ("book", "characters/Odo/narrative", "characters/Ida/narrative"):
            replies.append(api.get(f"{scope}/{leaf}", format="html", mechanics=True))
    for reply in replies:
        assert reply.status_code == 200, reply.request
        assert not re.findall(CUT_NAMES, reply.text, re.IGNORECASE), reply.request
    assert not any(reader.get("/search", q=name).json for name in CUT_NAMES.split("|"))
    assert items(reader, path) == {"rope": ["Odo"], "bell": ["Ida"]}
    assert "zither" in items(link(api, "player", campaign="Reeds", seat="Odo"), path)


def test_a_later_move_brings_the_thing_back_without_the_move_that_was_cut(api, published):
    moves = "@Odo takes zither: From the drowned man.", "@Odo gives zither to Ida", "@Ida dies"
    book = Book(api, path := api.imported(freeform("The jetty", 6, *moves)))
    book.do("cut", "drowned")
    reader = link(api, "reader", campaign="Reeds")
    assert items(reader, path) == {"zither": ["Ida"]}
    history = reader.get(f"{REEDS}/mementoes/zither").json
    assert [transfer["step"] for transfer in history["transfers"]] == [2]


def test_a_death_still_counts_since_her_book_ends_with_it(api):
    path = api.imported(freeform("The jetty", 6, "@Ida acts: falls and lies still", "@Ida dies"))
    Book(api, path).do("cut", "Ida dies")
    reader = link(api, "reader", campaign="Reeds")
    assert reader.get(f"{path}/state").json["characters"][0]["status"] == "dead"
    assert "Ida dies" not in reader.get(f"{path}/log").text


def test_a_private_vault_can_lose_someone_whose_seat_came_with_a_cut_move(api, published):
    moves = "@Odo gives bell to Ida", "@Ida leaves", "@Odo says: Goodnight."
    Book(api, api.imported(freeform("The jetty", 6, *moves))).do("cut", "gives")
    assert "bell" not in published("--format", "vault", "--private")


def test_an_afterword_that_tells_of_a_cut_move_waits_for_a_look(api):
    book = Book(api, api.imported(JETTY))
    book.do("cut", "mine")
    assert "Odo carries" not in book.told()
    assert "Quillon carries a bell" in book.told()
    [line] = book.get()["needs_a_look"]
    assert line["look"] == "it tells of a move that was cut or reworded"
    book.do("reword", "Odo carries", "Odo carries rope.")
    assert "Odo carries rope." in book.told()


def test_cutting_an_afterword_leaves_the_moves_that_it_sums_up(api):
    path = api.imported(freeform("The jetty", 6, "@Odo takes zither"))
    for scope in (path, REEDS):
        Book(api, scope).do("cut", "Odo carries")
    reader = link(api, "reader", campaign="Reeds")
    assert items(reader, path) == {"zither": ["Odo"]}
    assert "takes zither" in reader.get(f"{path}/log").text


@pytest.mark.parametrize(
    ("edit", "is_left"),
    [
        (("cut", "I take"), False),
        (("reword", "I take", "**Odo:** I take nothing."), False),
        (("reword", "I take", "**Odo:** I lift the zither."), True),
    ],
)
@pytest.mark.parametrize("move", ["@Odo takes zither", "@Odo gains 3 zither"])
def test_a_suggested_move_goes_with_the_words_that_it_was_found_in(api, move, edit, is_left):
    path = api.imported(freeform("The jetty", 6, "@Odo says: I take the zither.", "@Odo says: So."))
    said = api.get(f"{path}/steps").json[0]["id"]
    edits = [{"after": said, "text": move, "rests_on": [said]}]
    assert api.post(f"{path}/amendments", {"edits": edits, "reason": "Found"}).status_code == 201
    book = Book(api, path)
    book.do(*edit)
    reader = link(api, "reader", campaign="Reeds")
    told = reader.get(f"{path}/state").text, book.told(mechanics=True), Book(api, REEDS).told()
    assert {"zither" in text for text in told} == {is_left}


def test_a_memento_that_only_a_cut_move_names_is_hidden(api, published):
    path = api.imported(
        KALMA
        + "@Bea brings zither: It was my aunt’s zither.\n@Harold frames with brass key: The door\n"
    )
    book = Book(api, path)
    assert "zither" in book.told()
    book.do("cut", "zither")
    assert "zither" not in published() + book.told()


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("edit", [{"action": "cut"}, {"action": "reword", "text": "So."}], ids=str)
def test_a_game_can_be_read_whatever_is_edited(api, name, edit):
    book = Book(api, path := api.imported(example(name)))
    reader = link(api, "reader", session=path.rpartition("/")[2])
    keys = [line["key"] for line in book.get("/lines", limit=1000) if line["part"] == "passage"]
    random.Random(name).shuffle(keys)
    for start in range(3):
        changes = [edit | {"key": key} for key in keys[start::3]]
        assert api.post(f"{path}/manuscript/changes", {"changes": changes}).status_code < 300
        for leaf in ("steps", "timeline", "state", "offline"):
            caller = reader.get if leaf != "offline" else reader.client.get
            extra = {"headers": reader.headers} if leaf == "offline" else {}
            assert caller(f"{path}/{leaf}", **extra).status_code == 200
        assert book.told()


@pytest.mark.parametrize(("later", "is_shown"), [("So.", False), ("A fine zither.", True)])
def test_a_photograph_goes_with_the_last_word_of_its_thing(api, run, tmp_path, later, is_shown):
    path = api.imported(freeform("The jetty", 6, "@Odo takes zither", f"@Odo says: {later}"))
    (tmp_path / "found.png").write_bytes(picture())
    run("attach", path.rpartition("/")[2], "zither", "found.png")
    assert "<figure" in api.get(f"{path}/book", format="html").text
    Book(api, path).do("cut", "takes the zither")
    assert ("<figure" in api.get(f"{path}/book", format="html").text) == is_shown


# A rewording takes a name away as a cut does, once nothing that is published says it.

REWORDINGS = {
    "mine": "Odo takes something up.",
    "to Quillon": "Ida gives the bell away.",
    "Hierophant": "Ida plays a card.",
    "wet": "Ida remembers: “It was wet.”",
    "Sour": "Odo makes a face.",
    "Xerxes dies": "A stranger dies.",
}


@pytest.mark.parametrize(
    "options", [(), ("--format", "vault"), ("--format", "vault", "--private")], ids=" ".join
)
def test_a_name_that_was_reworded_away_is_in_no_published_file(api, published, options):
    book = Book(api, path := api.imported(JETTY))
    for words, text in REWORDINGS.items():
        book.do("reword", words, text)
    assert not re.findall(CUT_NAMES, published(*options) + book.told(), re.IGNORECASE)
    reader = link(api, "reader", campaign="Reeds")
    log = reader.get(f"{path}/log").text
    assert [text for text in REWORDINGS.values() if text not in log] == []
    assert "It is mine" not in log
    assert items(reader, path) == {"rope": ["Odo"], "bell": ["Ida"]}
    assert not any(reader.get("/search", q=name).json for name in CUT_NAMES.split("|"))


@pytest.mark.parametrize(
    ("text", "other", "is_shown"),
    [
        ("Odo takes it.", "@Ida says: So.", False),
        ("Odo takes it.", "@Ida says: So. ((Is that a zither?))", False),
        ("Odo takes it.", "@Ida chats: Is that a zither?", False),
        ("Odo takes it.", "@Ida whispers: Is that a zither?", False),
        ("Odo takes it.", "@Ida says: Is that a zither?", True),
        ("Odo takes it.", "@Ida says of zither: Old.", True),
        ("He lifts the *Zither*.", "@Ida says: So.", True),
    ],
)
@pytest.mark.parametrize("words", ["", ": It takes the breath.", ": Odo takes up the zither."])
def test_a_reworded_move_keeps_a_thing_that_is_still_named(api, words, text, other, is_shown):
    book = Book(
        api,
        path := api.imported(
            freeform("The jetty", 6, "@Odo says: Hello.", f"@Odo takes zither{words}", other)
        ),
    )
    book.do("reword", "Odo takes", text)
    reader = link(api, "reader", campaign="Reeds")
    assert items(reader, path) == ({"zither": ["Odo"]} if is_shown else {})
    assert ("Odo carries" in book.told()) == is_shown


def test_a_name_goes_with_the_last_of_its_cuts_and_rewordings(api, published):
    moves = "@Odo takes zither", "@Odo gives zither to Ida", "@Ida loses zither"
    book = Book(api, api.imported(freeform("The jetty", 6, *moves)))
    book.do("cut", "takes")
    book.do("reword", "gives", "Odo gives Ida a present.")
    assert "zither" in published()
    book.do("reword", "loses", "Ida loses it.")
    assert "zither" not in published()
    book.undo()
    assert "zither" in published()


@pytest.mark.parametrize("words", ["It was my aunt’s zither.", "It was my aunt’s."])
def test_a_memento_that_was_reworded_away_is_hidden(api, published, words):
    moves = f"@Bea brings zither: {words}\n@Harold frames with brass key: The door\n"
    book = Book(api, api.imported(KALMA + moves))
    book.do("reword", "zither", "Bea brings something old.")
    assert "zither" not in published() + book.told()


def test_a_thing_that_is_renamed_after_the_rewording_stays_hidden(api, published):
    path = api.imported(freeform("The jetty", 6, "@Odo says: Hello.", "@Odo takes zither"))
    Book(api, path).do("reword", "Odo takes", "Odo takes it.")
    edits = [{"step": 2, "text": "@Odo takes psaltery"}]
    assert api.post(f"{path}/amendments", {"edits": edits, "reason": "Wrong"}).status_code == 201
    assert "psaltery" not in published()


def test_a_reworded_gift_counts_while_an_earlier_session_names_the_thing(api, published):
    first = api.imported(freeform("The jetty", 6, "@Odo says: Hello.", "@Odo takes zither"))
    path = api.imported(freeform("The mill", 13, "@Odo says: So.", "@Odo gives zither to Ida"))
    Book(api, path).do("reword", "Odo gives", "Odo gives it to Ida.")
    reader = link(api, "reader", campaign="Reeds")
    history = reader.get(f"{REEDS}/mementoes/zither").json
    assert [transfer["to"] for transfer in history["transfers"]] == [["Odo"], ["Ida"]]
    assert not Book(api, REEDS).get()["needs_a_look"]
    assert "zither" in published()

    Book(api, first).do("reword", "Odo takes", "Odo takes something.")
    assert items(reader, path) == {}
    assert "zither" not in published() + Book(api, REEDS).told()


def test_a_rewording_that_keeps_a_linked_thing_s_name_keeps_its_move(api, run):
    moves = "@Odo says: Hello.", "@Odo takes zither", "@Ida takes psaltery", "@Odo takes bell"
    book = Book(api, path := api.imported(freeform("The jetty", 6, *moves)))
    run("link", "--campaign", "Reeds", "psaltery", "zither")
    told = book.get("/lines", q="Odo takes")[0]["text"]
    book.do("reword", "Odo takes", told.replace("takes", "lifts"))
    reader = link(api, "reader", campaign="Reeds")
    assert "takes zither" in reader.get(f"{path}/log").text
    book.do("reword", "Odo lifts", "Odo lifts it.")
    assert "zither" not in reader.get(f"{path}/log").text
