"""Who a transcript's speaker is taken for, if she says no words. All is invented."""

import json
from pathlib import Path


def test_one_who_only_growls_is_no_player(run):
    lines = "GUS: The fog lifts.\nBRUIN: (growls)\nANA: I look.\nBRUIN: [sniffs]\n"
    Path("call.txt").write_text(lines * 6, "utf-8")
    run("import", "call.txt", "--campaign", "Fen")
    cast = json.loads(run("cast", "--campaign", "Fen", "--json").stdout)
    assert {who["name"]: who["role"] for who in cast["characters"]}["BRUIN"] == "character"
