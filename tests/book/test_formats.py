import html
import re
import shutil
import subprocess
from io import BytesIO
from zipfile import ZipFile

import pytest
from pypdf import PdfReader

from journal import Archive, Refused
from journal.commands import photographs
from journal.filenames import file_name
from projections import book
from tests.support.examples import KALMA, example
from tests.support.pictures import picture

pytestmark = pytest.mark.slow

FORMATS = ["md", "html", "epub", "pdf"]
RIGHT_TO_LEFT = "---\ntitle: המעבורת\ngame: freeform\n---\nהערפל שכב על המים.\uffff\n\nAhoy.\n"
TRAPS = [
    '<script>alert("x")</script>',
    '#read("/etc/passwd")',
    "$x^2$ @ref // no comment",
    "a & b ]]>",
]
SCRIPTS = ["Zażółć gęślą", "Väinö öisin", "Καλημέρα", "Привет"]
ODD = (
    KALMA.replace("Two Chairs", '"A/B: \\"C\\" <i>\\x07"')
    + "@Harold frames with brass key: #panic() <u>\n\n"
    + "\n\n".join([*TRAPS, *SCRIPTS, "Very *soft* rain. %% hush %% ((tea))"])
)


@pytest.fixture
def archive(tmp_path):
    with Archive(tmp_path / "archive.db") as opened:
        yield opened


def replay_of(archive, log):
    return archive.replay(archive.import_log(log).session)


def markup(bound):
    if bound.name.endswith("html"):
        return bound.content.decode()
    files = ZipFile(BytesIO(bound.content))
    return "".join(files.read(name).decode() for name in files.namelist() if "/part" in name)


def text_of(bound):
    if bound.name.endswith("md"):
        text = re.sub(r"\\(.)", r"\1", bound.content.decode().replace("*", ""))
    elif bound.name.endswith("pdf"):
        text = " ".join(page.extract_text() for page in PdfReader(BytesIO(bound.content)).pages)
        text = text.replace("\xad\n", "")
    else:
        text = html.unescape(re.sub("<[^>]*>", "", markup(bound)))
    return " ".join(re.sub("[“”]", '"', text.replace("’", "'")).split())


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_tells_harolds_story_in_order(archive, tower_block, format):
    text = text_of(book(archive, replay_of(archive, tower_block), "Harold", format=format))
    landmarks = [
        "cannot manage the stairs",
        "padlock has rusted",
        "that he apologises",
        "It's Dad.",
    ]
    places = [text.index(each) for each in [*landmarks, "fulfilled", "It was Eino's."]]
    assert places == sorted(places)
    assert "Evensong" not in text


@pytest.mark.parametrize("format", FORMATS)
def test_markup_is_text_and_other_scripts_print(archive, format):
    bound = book(archive, replay_of(archive, ODD), format=format)
    text = text_of(bound)
    assert [
        each for each in [*TRAPS, *SCRIPTS, "#panic() <u>", "Very soft rain."] if each not in text
    ] == []
    assert not re.search("hush|tea", text)
    assert (bound.name, bound.missing) == (f"A B C i.{format}", [])
    if format in ("html", "epub"):
        assert "<em>soft</em>" in markup(bound)
        assert "<script" not in markup(bound)


def test_a_character_that_no_font_has_is_named_and_never_a_box(archive):
    log = KALMA + "@Harold frames with brass key\n\nA sign: \U000f4321."
    bound = book(archive, replay_of(archive, log), "Harold")
    assert bound.missing == ["\U000f4321"]
    assert "A sign: [U+F4321]." in text_of(bound)


def test_the_pdf_is_a5_with_contents_a_photograph_and_margins(archive, tower_block):
    replay = replay_of(archive, tower_block)
    photographs.attach(
        archive.sessions, archive.sessions.get(replay.session), "memento", "brass key", picture()
    )
    bound = book(archive, replay, "Harold", mechanics=True)
    pages = PdfReader(BytesIO(bound.content)).pages
    assert [round(side / 72 * 25.4) for side in pages[0].mediabox.upper_right] == [148, 210]
    assert "Cribbage" in pages[3].extract_text()
    assert [number for number, page in enumerate(pages) if page.images] == [4]
    assert "Edith: tired 2" in text_of(bound)
    assert "breath, scene by scene" in text_of(bound)


def test_html_passages_link_to_their_steps(archive, tower_block):
    replay = replay_of(archive, tower_block)
    page = markup(book(archive, replay, "Harold", format="html", server="https://example.org/"))
    link = f"https://example.org/sessions/{replay.session}?step={replay.steps[14].id}"
    assert f'stopped coughing.<a class="step" href="{link}"' in page


def test_epubcheck_passes_a_campaign_with_everything_in_it(archive, tmp_path):
    program = shutil.which("epubcheck") or pytest.skip("epubcheck is not installed")
    replays = [
        replay_of(archive, log) for log in (example("tower-block"), example("salt-road"), ODD)
    ]
    session = archive.sessions.get(replays[0].session)
    photographs.attach(
        archive.sessions, session, "memento", "brass key", picture("PNG", mode="RGBA")
    )
    photographs.attach(archive.sessions, session, "character", "Harold", picture())
    with open(program, "rb") as file:  # noqa: PTH123
        command = (
            ["java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-jar", program]
            if file.read(2) == b"PK"
            else [program]
        )  # Debian's is a jar
    for bound in (
        book(archive, replays, format="epub", mechanics=True),
        book(archive, replays[0], "Harold", format="epub"),
        book(archive, replay_of(archive, RIGHT_TO_LEFT), format="epub"),
    ):
        (tmp_path / "book.epub").write_bytes(bound.content)
        checked = subprocess.run(
            [*command, "--failonwarnings", tmp_path / "book.epub"], capture_output=True
        )
        assert checked.returncode == 0, checked.stderr.decode()


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("../..", "tuonela.pdf"),
        ("CON", "tuonela.pdf"),
        ("-rf: ü", "rf ü.pdf"),
        ("ż" * 200, "ż" * 60 + ".pdf"),
    ],
)
def test_file_names_are_safe(title, name):
    assert file_name(title, "pdf") == name


def test_lists_quotations_and_short_years_are_set_as_such(archive):
    prose = "1. He got up.\n2. He went out.\n\n> Dear Harold,\n> come home.\n\nIt was '62."
    replay = replay_of(archive, f"{KALMA}@Harold frames with brass key\n\n{prose}")
    page = markup(book(archive, replay, "Harold", format="html"))
    assert "1. He got up.<br/>2. He went out." in page
    assert '<p class="account">Dear Harold, come home.' in page
    pages = PdfReader(BytesIO(book(archive, replay, "Harold").content)).pages
    assert "It was ’62." in "".join(each.extract_text() for each in pages)


@pytest.mark.parametrize("option", ["format", "paper", "order"])
def test_an_unknown_choice_is_refused_by_name(archive, option):
    with pytest.raises(Refused, match=f"“x” is no {option}"):
        book(archive, replay_of(archive, KALMA), "Harold", **{option: "x"})
