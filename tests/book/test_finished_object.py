"""Covers, front matter, photographs, and the PDF for a print shop."""

import re
from io import BytesIO
from zipfile import ZipFile

import pytest
from msgspec.structs import replace
from PIL import Image
from pypdf import PdfReader

from journal import Archive
from projections import Change, book, open_campaign, open_manuscript
from projections.publishing.compose import compose
from projections.publishing.layout import Pictures, lay_out
from projections.publishing.typesetting import typeset
from projections.story.document import Book, Chapter, Drawing, Passage, Story, StoryOptions
from tests.support.examples import example
from tests.support.pictures import picture

pytestmark = pytest.mark.slow

PICTURED = [
    ("character", "Harold"),
    ("character", "Edith"),
    ("memento", "brass key"),
    ("memento", "cracked teacup"),  # the bowl
]


@pytest.fixture(scope="module")
def tower(tmp_path_factory):
    with Archive(tmp_path_factory.mktemp("object") / "a.db") as archive:
        session = archive.import_log(example("tower-block")).session
        for width, (subject, name) in enumerate(PICTURED, 10):
            archive.attach(archive.session(session), subject, name, picture(size=(width, 20)))
        manuscript = open_manuscript(archive, session=session)
        manuscript.change(
            [
                Change("set", "author", "Ann <Lee>"),
                Change("set", "dedication", "For *Eino*"),
                Change("set", "epigraph", "The river is wide"),
                Change("set", "cover", picture=picture(size=(30, 45))),
                Change("picture", manuscript.edited.lines[8].key, "Our table", picture=picture()),
            ]
        )
        yield archive, archive.replay(session)


def pages_of(content):
    return PdfReader(BytesIO(content)).pages


def test_every_format_has_the_front_matter_and_every_picture(tower):
    made = {each: book(*tower, format=each).content for each in ("md", "html", "epub", "pdf")}
    epub, pdf = ZipFile(BytesIO(made["epub"])), PdfReader(BytesIO(made["pdf"]))
    pages = "".join(epub.read(each).decode() for each in epub.namelist() if "xhtml" in each)
    printed = "".join(page.extract_text() for page in pdf.pages)
    for text in (made["md"].decode(), made["html"].decode(), pages, printed):
        assert re.search("Lee.*For .{0,4}Eino", text, re.DOTALL)
        assert all(each in text for each in ("river is wide", "Our table"))
    widths = {10, 11, 12, 13, 30, 60}
    assert {each.image.width for page in pdf.pages for each in page.images} == widths
    assert {Image.open(epub.open(n)).width for n in epub.namelist() if ".jpg" in n} == widths
    assert made["html"].count(b"<img") == len(widths)
    assert b"127.0.0.1" not in made["html"]
    assert pdf.pages[0].images[0].image.width == 30
    assert "/StructTreeRoot" in pdf.root_object
    assert pdf.outline


def test_a_campaign_shows_every_photograph_and_a_range_only_its_own(tower):
    archive, replay = tower
    campaign = open_campaign(archive, "Winter Table")
    assert book(archive, campaign, format="html").content.count(b"<img") == len(PICTURED)
    assert b"teacup" not in book(archive, replay, format="html", scenes="1").content


def test_a_photograph_of_what_no_spectator_saw_is_in_no_book(tmp_path):
    with Archive(tmp_path / "a.db") as archive:
        session = archive.import_log(example("tower-block")).session
        archive.attach(archive.session(session), "memento", "hymn book", picture())
        assert compose(archive, archive.replay(session), None, StoryOptions()).photographs
        assert not compose(
            archive, archive.replay(session, step=1), None, StoryOptions()
        ).photographs


def test_the_pdf_for_a_print_shop(tower):
    content = book(*tower, "Harold", print=True).content
    pdf = PdfReader(BytesIO(content))
    assert not pdf.outline
    assert not any(page.get("/Annots") for page in pdf.pages)
    assert not re.search(rb"/SMask|/ca |/Transparency", content)
    texts = [page.extract_text() for page in pdf.pages]
    for title in ("The ninth floor", "Return to sender", "Cribbage", "What Harold left behind"):
        assert [n % 2 for n, text in enumerate(texts, 1) if text.startswith(title)] == [1]


def stories_of_every_length():
    """Their ends fall on every line near the foot of a page."""
    drawing = Drawing("Drawn", '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 30 7"/>')
    stories = []
    for count in range(14, 28):
        lines = [Passage("prose", "The water is wide, and I cannot cross over.")] * count
        note = Passage("margin", "first · 2 · 3 · 4 · 5 · last")
        stories += [
            Story(title="Plain", session="a", opening=lines),
            Story(title="Drawn", session="a", opening=lines, drawing=drawing),
            Story(title="Noted", session="a", chapters=[Chapter("A", [*lines[4:], note])]),
        ]
    return Book(title="T", subtitle="", stories=stories, players=[], played=None, credits=[])


def test_no_page_has_a_stray_line_or_drawing_or_half_a_note():
    pictures = Pictures()
    layout = replace(lay_out(stories_of_every_length(), pictures), first_page=1)
    for page in pages_of(typeset("book", layout, pictures.files, "a5")[0]):
        text = page.extract_text()
        assert text.count("water") > 1
        assert ("first" in text) == ("last" in text)


def test_a_part_goes_on_from_its_page_number_and_keeps_to_the_right_hand():
    whole = stories_of_every_length()
    layout = lay_out(replace(whole, stories=whole.stories[:1]), Pictures(), print=True)
    pages = pages_of(typeset("book", replace(layout, first_page=40), {}, "a5")[0])
    assert [page.extract_text()[-2:] for page in pages] == ["", "41"]
