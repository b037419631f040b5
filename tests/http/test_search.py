import string

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.support.campaigns import freeform
from tests.support.examples import KALMA, example
from tests.support.web import PUBLIC, Caller


def found(api, q, **filters):
    response = api.get("/search", q=q, **filters)
    assert response.status_code == 200
    return [(hit["title"], hit["step"]) for hit in response.json]


def test_search_ignores_case_and_accents_and_takes_phrases_and_filters(api, tower_block):
    api.imported(tower_block)
    api.imported(example("salt-road"))
    api.imported(KALMA + "\nŁódź, ΟΔΌΣ, Straße, 東京の雨.")
    assert found(api, "PADLOCK") == [("The Tower Block", 15)]
    assert found(api, "vaino bet") == found(api, '"Väinö has nothing"') == [("The Tower Block", 82)]
    assert found(api, '"nothing has"') == []
    assert found(api, "lodz οδος strasse 京の") == [("Two Chairs", 4)]
    assert found(api, "salt road") == [("The Salt Road", 0)]
    assert {title for title, _ in found(api, "night")} == {"The Tower Block", "The Salt Road"}
    assert {title for title, _ in found(api, "night", game="prelude")} == {"The Salt Road"}
    assert {title for title, _ in found(api, "night", campaign="winter table")} == {
        "The Tower Block"
    }
    assert (
        found(api, "padlock", character="harold") != found(api, "padlock", character="Edith") == []
    )
    first = api.get("/search", q="key", limit=2)
    assert 'after=2>; rel="next"' in first.headers["Link"]
    assert found(api, "key", after=2) == found(api, "key")[2:]


def test_a_phrase_is_whole_words_in_order_whatever_lies_between_them(api):
    api.imported(KALMA + "\nGrey herons 🔔 — wade.\n\n" + "ha " * 300 + "null")
    assert found(api, '"herons wade"') == found(api, "wade grey") == [("Two Chairs", 4)]
    assert found(api, '"ha null"') == [("Two Chairs", 5)]
    for query in ('"grey wade"', 'herons "grey heron"', "eron", '"wade ha"'):
        assert found(api, query) == []


def test_any_sign_parts_two_words_whether_we_or_the_database_fold_them(api):
    signs = [*(set(string.punctuation) - {"\\", "`"}), "\t", "\n", "…"]
    api.imported(KALMA + "".join(f"\nIVY{sign}Moss\n" for sign in sorted(signs)))
    assert len(found(api, "ivy moss", limit=100)) == len(signs)


def test_search_follows_moves_amendments_and_shelves(api):
    session = api.imported(KALMA + "\nA heron.")
    assert found(api, "heron") == [("Two Chairs", 4)]
    api.post(f"{session}/moves", {"text": "Another heron."})
    api.post(f"{session}/forks", {"step": 5})
    assert found(api, "heron") == [("Two Chairs", 4), ("Two Chairs", 5)]
    api.post(f"{session}/amendments", {"reason": "R", "edits": [{"step": 4, "remove": True}]})
    assert found(api, "heron") == [("Two Chairs", 4)]
    api.request("PUT", f"{session}/withdrawal")
    assert found(api, "heron") == []


def test_only_an_archivist_finds_a_secret(api, run):
    log = example("salt-road").partition("@GM reveals")[0]
    session = api.imported(log + "\nDust %% hushone %%\n\n@table goes off the record\n\nhushtwo")
    for role in ({"role": "reader"}, {"role": "player", "seat": "GM"}):
        token = api.post("/tokens", {**role, "session": session.rpartition("/")[2]}).json
        other = Caller(api.app, token["token"])
        for word in ("hushone", "hush", "9h", "6c", "dust hushone"):
            reply = other.get("/search", q=word)
            assert (reply.json, reply.headers["Tuonela-Found"]) == ([], "0")
        assert [(hit["text"], hit["private"]) for hit in other.get("/search", q="dust").json][
            -1
        ] == ("Dust", False)
    assert found(api, "hush") == found(api, "9h") == []  # she may be playing too
    assert api.post(f"{session}/moves", {"text": "@table ends the game"}).status_code == 201
    hits = api.get("/search", q="hush").json
    assert [(hit["text"], hit["private"]) for hit in hits] == [
        ("Dust hushone", True),
        ("hushtwo", True),
    ]
    assert found(api, "dust") == found(api, "dust", **PUBLIC)
    assert found(api, "hush", **PUBLIC) == []
    assert "(private): hushtwo" in run("search", "hushtwo").stdout
    assert not run("search", "hushtwo", "--public").stdout


CHAT = freeform(
    "Roll20 chat, 2026-03-06",
    6,
    "@Odo says: I play the *harpsichord*, (( badly )).",
    "@Ida rolls 1d20, faces 14, total 14",
    "@table meets again on 2026-03-13",
    "@Ida says: The [harp](https://example.org/notation) is on the table, he says.",
    "@table says: A harp sounds.",
    "@Odo takes harp",
)


def test_a_hit_is_told_as_the_replay_tells_it_on_its_own_evening(api):
    api.imported(CHAT)
    reply = api.get("/search", q="harp")
    assert [(hit["text"], hit["evening"], hit["match"]) for hit in reply.json] == [
        ("Ida: The harp is on the table, he says.", "13 March 2026", "words"),
        ("A harp sounds.", "13 March 2026", "words"),
        ("Odo takes the harp", "13 March 2026", "words"),
        ("Odo: I play the harpsichord, badly.", "6 March 2026", "prefix"),
    ]
    assert reply.headers["Tuonela-Found"] == "4"
    assert api.get("/search", q="harp", limit=1).headers["Tuonela-Found"] == "4"

    def steps(q="", **filters):
        return [step for _, step in found(api, q, **filters)]

    assert steps("says") == steps("table") == [4]
    assert steps("harpsi") == steps("harp", evening="2026-03-06") == [1]
    assert steps('"harpsi"') == steps("ha") == steps("example", **PUBLIC) == []
    assert steps("harp", evening="2026-03") == steps("harp")
    assert steps(character="ida") == [2, 4]
    assert steps(character="Odo", evening="2026-03-13") == [6]
    assert steps() == steps("?!", character="Ida") == []


def test_a_players_line_is_credited_to_her_character(api, run):
    api.imported(
        freeform("Reeds", 6, "@Pia says: I draw the bolt.", "@Pia chats: A bolt of pizza.")
    )
    run("role", "Pia", "player", "--of", "Ilse", "--campaign", "Reeds")
    texts = [hit["text"] for hit in api.get("/search", q="bolt").json]
    assert texts == ["Ilse (Pia): I draw the bolt.", "Pia: A bolt of pizza."]
    assert found(api, "", character="Ilse") == [("Reeds", 1)]


def test_a_very_long_paragraph_is_searchable_to_its_end(api):
    api.imported(
        KALMA + "\n" + " ".join(f"w{number}" for number in range(40_000)) + " " + "x" * 9000
    )
    assert found(api, '"w39998 w39999"') == [("Two Chairs", 4)]


@settings(max_examples=60, suppress_health_check=list(HealthCheck))
@given(st.text("\"'\\*:&|!()<->^%_ ANDORNEä\u0301", max_size=20) | st.text(max_size=20))
def test_any_query_is_safe(api, text):
    status = api.get("/search", q=text, character=text).status_code
    assert status == (422 if "\0" in text else 200)


@pytest.mark.parametrize("name", ["Winter Table", "winter table"])
def test_a_campaign_follows_a_memento_and_counts_its_dice(api, tower_block, name):
    later = KALMA.replace("game:", "campaign: Winter Table\nplayed: 2026-03-01\ngame:")
    session = api.imported(later + "@Edith frames with the Brass Key\n@Edith checks frail 6")
    api.imported(tower_block)
    api.post(f"{session}/forks", {"step": 5})
    campaign = api.get(f"/campaigns/{name}").json
    assert [each["title"] for each in campaign["sessions"]] == ["The Tower Block", "Two Chairs"]
    assert [each["status"] for each in campaign["characters"]][:3] == ["fulfilled", "dead", "dead"]
    assert [each["holders"] for each in campaign["mementoes"][0]["sessions"]] == [
        ["Harold"],
        ["Edith"],
    ]
    [die] = campaign["dice"]
    assert (die["counts"], die["expected"]) == ([3, 5, 6, 3, 4, 4], 25 / 6)
    assert "## Two Chairs" in api.get(f"/campaigns/{name}/book").text
    late = api.get(f"/campaigns/{name}/book", scenes="3-").text
    assert "Harold" in late
    assert "Two Chairs" not in late
    refused = api.get(f"/campaigns/{name}/book", scenes="99").json["detail"]
    assert refused.startswith("Refused: there is no scene 99")
