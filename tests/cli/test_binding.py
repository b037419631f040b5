import json
from pathlib import Path

from tests.support.pictures import picture


def test_attach_bind_and_search(run, imported, tower_block):
    session = imported(tower_block)
    Path("key.png").write_bytes(picture("PNG"))
    for name in ("the brass key", "Ann"):
        run("attach", session, name, "key.png")
    assert "“brass key”" in run("attach", session, "bras key", "key.png", status=1).stderr
    assert run("narrative", session, "Harold", "--format", "html").stdout.count("image/jpeg") == 2
    run("book", "--campaign", "Winter Table", "-o", "all.pdf")
    run("book", session, "--format", "epub", "-o", ".")
    assert [Path(name).read_bytes()[:2] for name in ("all.pdf", "The Tower Block.epub")] == [
        b"%P",
        b"PK",
    ]
    assert json.loads(run("search", "padlock", "--json").stdout)[0]["step"] == 15
    assert "Harold (fulfilled)" in run("campaign", "winter table").stdout
