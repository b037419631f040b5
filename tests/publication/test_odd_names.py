"""Names and words with characters that cannot be seen, or that XML forbids."""

from io import BytesIO
from pathlib import Path
from urllib.parse import urljoin
from zipfile import ZipFile

import pytest
import yaml
from lxml import etree, html

from tests.support.web import Caller

pytestmark = pytest.mark.slow

ODD = {
    "flag": " 🏴\u200d☠\ufe0f",
    "tags": " 🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
    "non-joiner": "\u200cha",
    "zero-width space": "\u200b",
    "direction": "\u202e",
    "private use": "\ue000",
    "non-character": "\uffff",
    "control": "\x01\x1b\x9b",
}


def log(campaign, title, hero, thing, odd):
    return (
        f"---\ntitle: {title}\ngame: freeform\ncampaign: {campaign}\n---\n"
        f'@table frames: The quay{odd}\n\n@"{hero}" says: Ahoy{odd}.\n\n'
        f'@"{hero}" takes "{thing}"\n\n@"{hero}" says of "{thing}": Mine{odd}.\n\nRain{odd}.\n'
    )


def follow_links(archive):
    """The text of each page that the catalogue leads to."""
    owner, waiting, pages = Caller.owning(archive), ["/"], {}
    while waiting:
        if (url := waiting.pop()) in pages:
            continue
        response = owner.client.get(url, headers=owner.headers, follow_redirects=True)
        assert response.status_code == 200, url
        pages[url] = response.text
        links = (urljoin(url, link) for link in html.fromstring(response.text).xpath("//a/@href"))
        waiting += (
            link
            for link in links
            if link.startswith(("/campaigns/", "/sessions/")) and "step=" not in link
        )
    return pages


@pytest.mark.parametrize("odd", ODD.values(), ids=ODD)
def test_an_odd_name_opens_and_publishes_everywhere(run, imported, archive, odd):
    in_names = "" if odd == ODD["control"] else odd  # a character or a thing cannot be called so
    campaign, title = f"Pirates{odd}", f"Landfall{odd}"
    hero, thing = f"Odo{in_names}", f"chart{in_names}"
    imported(log(campaign, title, hero, thing, odd))

    assert "Ahoy" in run("narrative", title, hero).stdout
    assert "Ahoy" in run("narrative", "--campaign", campaign, hero).stdout
    run("book", "--campaign", campaign, "-o", "book.pdf")
    run("book", "--campaign", campaign, "-o", "book.epub")
    with ZipFile(BytesIO(Path("book.epub").read_bytes())) as epub:
        for name in epub.namelist():
            if name.endswith((".xhtml", ".opf")):
                etree.fromstring(epub.read(name))

    run("publish", "site")
    run("publish", "vault", "--format", "vault")
    [overview] = Path("site").glob("campaigns/*/index.html")
    assert {"Odo", "Landfall"} <= {
        link.text_content()[:length]
        for link in html.parse(overview).xpath("//a[@href]")
        for length in (3, 8)
    }
    notes = [note.read_text("utf-8") for note in Path("vault").rglob("*.md")]
    assert any("Ahoy" in note for note in notes)
    assert all(yaml.safe_load(note.split("---\n")[1]) for note in notes if note.startswith("---"))

    sheet = Caller.owning(archive).get(f"/campaigns/{campaign}/characters/{hero}/sheet.pdf")
    assert sheet.data.startswith(b"%PDF")
    pages = follow_links(archive)
    for kind in ("/characters/", "/mementoes/"):
        assert any(url.startswith("/campaigns/") and kind in url for url in pages)


def test_a_name_is_found_without_typing_what_cannot_be_seen(run, imported):
    imported(log("Pi\u200drates", "Land\u2063fall", "O\u200cdo", "chart", ""))
    assert "Ahoy" in run("narrative", "Landfall", "Odo").stdout
    assert "Ahoy" in run("narrative", "--campaign", "Pirates", "Odo").stdout


@pytest.mark.parametrize("name", ["\u200b", "\u200d", "\x01"])
def test_a_name_with_nothing_to_see_stops_nothing(run, imported, archive, name):
    imported(log(name, name, "Odo", "chart", ""))
    run("publish", "site")
    run("publish", "vault", "--format", "vault")
    assert any(url.startswith("/campaigns/") for url in follow_links(archive))


def test_a_link_does_not_open_a_campaign_that_only_looks_like_its_own(archive):
    owner = Caller.owning(archive)
    own = owner.imported(log("Pirates", "Landfall", "Odo", "chart", ""))
    owner.imported(log("Pi\u200drates", "Mutiny", "Ida", "rope", ""))
    token = owner.post("/tokens", {"role": "reader", "campaign": "Pirates"}).json["token"]
    reader = Caller(owner.app, token)
    assert reader.get("/campaigns/Pirates").status_code == 200
    owner.request("PUT", f"{own}/withdrawal", json={})
    assert reader.get("/campaigns/Pirates").status_code == 404
