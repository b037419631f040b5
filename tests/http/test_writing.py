import re

import pytest

from journal import Archive, limits
from tests.support.examples import KALMA
from tests.support.web import Caller

FRAME = {"text": "@Harold frames with brass key, kalma Bea"}


def test_the_same_log_again_is_already_there(api, tower_block):
    first, again = api.post_log(tower_block), api.post_log(tower_block.replace("\n", "\r\n"))
    assert (first.status_code, again.status_code) == (201, 200)
    assert (first.json["steps"], first.json["flags"]) == (118, [])
    assert first.json["id"] == again.json["id"]
    assert first.headers["Location"].endswith(first.json["id"])


def test_a_refused_log_lists_every_problem_and_stores_nothing(api):
    response = api.post_log(KALMA + "@Harlod dies\n@Edith sacrifces brass key\n")
    assert response.status_code == 422
    found = [(each["line"], each["rule"]) for each in response.json["errors"]]
    assert found == [(10, "LOG"), (10, "K14"), (11, "LOG"), (11, "K11")]
    assert "did you mean “sacrifices”" in response.json["errors"][2]["message"]
    assert api.get("/sessions").json == []


def test_a_session_is_started_from_json_and_played_by_typed_moves(api):
    made = api.post("/sessions", {"title": "Act 2: #1", "game": "kalma", "players": ["A, B", "C"]})
    assert (made.status_code, made.json["title"], made.json["steps"]) == (201, "Act 2: #1", 0)
    session = f"/sessions/{made.json['id']}"
    moves = [
        {"type": "bring", "by": "A, B", "mementoes": ["salt and pepper"]},
        {"type": "create", "by": "c", "name": "Ida", "tired": 2, "frail": 2, "lonely": 2},
        {"type": "frame", "by": "Ida", "memento": "salt and pepper", "words": "Tea"},
        {"type": "check", "by": "Ida", "trait": "frail", "dice": [5]},
    ]
    assert [api.post(f"{session}/moves", move).json["step"] for move in moves] == [1, 2, 3, 4]
    assert api.get(f"{session}/characters/Ida").json["owned"] == ["salt and pepper"]
    assert api.post_log(api.get(f"{session}/log").text).status_code == 200


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b'{"text": "Caf\xc3\xa9 \\ud83d\\udd14 \\\\u0000"}', 201),
        (b'{"text": ""}', 422),
        (b'{"text": "a\\u0000b"}', 422),
        (b'{"text": "\\ud800"}', 422),
        (b'{"text": 4}', 422),
        (b'{"text": "Dawn.", "by": "Ann"}', 422),
        (b'{"text": "Dawn."', 400),
        (b'{"text": "\xff"}', 400),
    ],
)
def test_a_move_is_answered_alike_whether_or_not_its_schema_reads_it(api, body, status):
    session = api.imported(KALMA)
    quick, full = (
        api.request("POST", f"{session}/moves{query}", data=body, content_type=kind)
        for query, kind in (
            ("", "application/json"),
            ("?as_played=0", "application/json; charset=utf-8"),
        )
    )
    assert quick.status_code == full.status_code == status
    assert [quick.json.get(key) for key in ("text", "errors")] == [
        full.json.get(key) for key in ("text", "errors")
    ]


def test_the_server_rolls_and_the_log_holds_the_faces(api):
    session = api.imported(KALMA + FRAME["text"] + "\n@Harold buys vigorous")
    moved = api.post(f"{session}/moves", {"text": "@Harold checks frail roll"}).json
    [faces] = [e["data"]["faces"] for e in moved["events"] if e["name"] == "kalma.dice_rolled"]
    assert re.fullmatch(r"@Harold checks frail [1-6]\+[1-6]", moved["text"])
    assert api.get(f"{session}/log").text.endswith(f"frail {faces[0]}+{faces[1]}\n")
    refused = api.post_log(KALMA + FRAME["text"] + "\n@Harold checks frail roll")
    assert "never rolls" in refused.json["detail"]


def test_an_idempotency_key_repeats_the_answer_even_with_a_stale_etag(api):
    session = api.imported(KALMA)
    headers = {"Idempotency-Key": "k", "If-Match": api.get(session).headers["ETag"]}
    first, again = (api.post(f"{session}/moves", FRAME, headers) for _ in range(2))
    assert (first.status_code, again.status_code, first.json) == (201, 201, again.json)
    assert api.post(f"{session}/moves", {"text": "Other."}, headers).status_code == 422
    assert api.get(session).json["steps"] == 4


def test_if_match_fails_once_the_session_has_moved_on(api):
    session = api.imported(KALMA)
    old = {"If-Match": api.get(f"{session}/state").headers["ETag"]}
    new = {"If-Match": api.post(f"{session}/moves", FRAME, old).headers["ETag"]}
    for headers, status in ((old, 412), ({"If-Match": "junk"}, 412), (new, 201)):
        assert api.post(f"{session}/moves", {"text": "Rain."}, headers).status_code == status


def test_bad_bodies_are_problems_and_store_nothing(api):
    session = api.imported(KALMA)
    bodies = {
        b"{": 400,
        b"[]": 422,
        b"[" * 100_000: 400,
        b'{"text": 4}': 422,
        b'{"text": " "}': 422,
        b'{"text": "\\ud800"}': 422,
        b'{"text": "Fine.\\n\\n@Harold dies"}': 422,
        b'{"type": "dance", "by": "Harold"}': 422,
        b'{"type": "die", "by": ""}': 422,
        b'{"type": "voice", "by": "Harold", "part": "\\ud800"}': 422,
    }
    for body, status in bodies.items():
        response = api.request(
            "POST", f"{session}/moves", data=body, content_type="application/json"
        )
        assert (response.status_code, response.mimetype) == (status, "application/problem+json"), (
            body
        )
    assert api.get(session).json["steps"] == 3


def test_a_typed_moves_words_cannot_start_another_move(api):
    session = api.imported(KALMA)
    move = {"type": "want", "by": "Harold", "words": "x\n@Edith leaves"}
    recorded = api.post(f"{session}/moves", move).json
    assert (recorded["first_step"], recorded["step"]) == (4, 4)
    assert recorded["text"].endswith("\\@Edith leaves")


@pytest.mark.parametrize("size", [limits.LOG_BYTES + 1, limits.LOG_BYTES * 3])
def test_a_log_over_the_limit_is_413(api, size):
    response = api.post_log(KALMA.encode().ljust(size))
    assert (response.status_code, "20 MB" in response.json["detail"]) == (413, True)


def test_a_database_that_is_down_is_503_until_it_is_back(own_cluster):
    with Archive(own_cluster.url()) as archive:
        api = Caller.owning(archive)
        session = api.imported(KALMA)
        own_cluster.stop()
        for response in (api.get(session), api.post_log(KALMA), api.client.get("/healthz")):
            assert (response.status_code, response.mimetype) == (503, "application/problem+json")
        own_cluster.start()
        assert api.post(f"{session}/moves", FRAME).status_code == 201


def test_long_json_that_is_no_export_is_not_read_as_notes(api):
    crowded = {"title": "New", "game": "freeform", "players": ["Aino"] * 40_000}
    for body in (crowded, "It rains.\n" * 30_000):
        response = api.post("/sessions", body)
        assert response.status_code == 413
        assert "new session can be at most 200 kB" in response.json["detail"]
    assert api.get("/sessions").json == []
