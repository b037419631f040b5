"""A log gives the same session however it was saved and typed, or a message with the cause."""

import codecs
import re
import unicodedata

import pytest

from journal import check
from journal.logfile.text import read_text
from tests.logfile.logs import HEADER, OPENING, problem, read, texts, warnings
from tests.support.examples import NAMES, example


def in_moves(change):
    return lambda log: re.sub(r"(?m)^@[^:\n]*", lambda move: change(move[0]), log)


HABITS = {
    "UTF-8 with a mark": lambda log: log.encode("utf-8-sig"),
    "Notepad's Unicode": lambda log: log.replace("\n", "\r\n").encode("utf-16"),
    "big-endian": lambda log: codecs.BOM_UTF16_BE + log.encode("utf-16-be"),
    "UTF-16 with no mark": lambda log: log.encode("utf-16-le"),
    "UTF-32": lambda log: log.encode("utf-32"),
    "Notepad's ANSI": lambda log: log.encode("cp1252"),
    "old Mac line ends": lambda log: log.replace("\n", "\r"),
    "line ends converted twice": lambda log: log.replace("\n", "\r\r\n"),
    "decomposed": lambda log: unicodedata.normalize("NFD", log),
    "blank lines around": lambda log: "\n \n" + log + "\n\n\x1a",
    "spaces at line ends": lambda log: log.replace("\n", " \t\n"),
    "a dash for the header's rule": lambda log: log.replace("---", "—"),
    "odd spaces": in_moves(lambda move: move.replace(" ", "\u00a0\t ")),
    "full stops": in_moves(lambda move: move + "."),
    "semicolons": in_moves(lambda move: move.replace(",", " ;")),
    "full-width signs": in_moves(lambda move: move.replace(", ", "，").replace("@", "＠")),
    "bold": in_moves(lambda move: f"**{move}**"),
    "moves in colour": in_moves(lambda move: f"\x1b[1;32m{move}\x1b[0m"),
    "matches of grep": lambda log: log.replace("\n@", "\n\x1b[01;31m\x1b[K@\x1b[m\x1b[K"),
    "direction marks": in_moves(lambda move: f"\u202b{move}\u202c"),
    "shouted verbs": in_moves(lambda move: re.sub(r"^@\w+ \w+", lambda m: m[0].upper(), move)),
}


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("habit", HABITS)
def test_a_habit_changes_nothing(name, habit):
    clean, saved = check(example(name)).replay, check(HABITS[habit](example(name))).replay
    assert (saved.header, texts(saved), saved.table) == (clean.header, texts(clean), clean.table)


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
@pytest.mark.parametrize("text", ["🎲💀✨", "░▒▓█ ╔══╗", "小明带来了杯子", "encoding: cp1252 é"])
def test_unicode_is_never_taken_for_noise(text, encoding):
    log = HEADER + text * 300
    assert read_text(log.encode(encoding)) == (log, [])


@pytest.mark.parametrize(
    "text", ["Väinö", "Väinö.", "½ × °", "The swan sang.\n" * 3000 + "é"], ids=len
)
def test_windows_1252_is_never_taken_for_utf16(text):
    assert read_text((HEADER + text).encode("cp1252"))[0] == HEADER + text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("title", ["💀✨x12", "ÅÄÖ***ÄäÅÄÖ", "ÉÈÊΟδυσσέας", "░▒▓", "Plain"])
def test_an_odd_opening_does_not_change_the_encoding(title, encoding):
    log = f"---\n# {title}\ngame: kalma\n---\n" + "小明带来了杯子" * 900 * (title != "Plain")
    assert read_text(log.encode(encoding)) == (log, [])


def test_a_mark_overrules_a_named_encoding():
    assert read_text((HEADER + "Väinö").encode("utf-16"), "cp1250") == (HEADER + "Väinö", [])


def test_a_stray_byte_in_utf8_is_pointed_out():
    warning, _no_moves = check((HEADER + "ä\n").encode() + "ä\n".encode("cp1252")).warnings
    assert (warning.line, "not UTF-8" in warning.message) == (7, True)


def test_a_guessed_encoding_earns_a_warning():
    warning, _no_moves = check((HEADER + "Väinö").encode("cp1252")).warnings
    assert warning.line == 6
    assert "Windows-1252" in warning.message


@pytest.mark.parametrize(
    ("text", "encoding"), [("Привет", "cp1251"), ("Małgorzata", "cp1250"), ("Väinö", "mac-roman")]
)
def test_other_old_encodings_must_be_named(text, encoding):
    data = (HEADER + text).encode(encoding)
    assert "--encoding" in check(data).warnings[0].message
    assert texts(check(data, encoding=encoding).replay) == [text]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"PK\x03\x04", "Word document"),
        (b"{\\rtf1", "RTF"),
        (b"%PDF-1.7", "a PDF"),
        (b"\x89PNG\r\n", "a picture"),
        (b"@Ann leaves", "must start with a header"),
        (b"---\ntitle: T\n", "never closed"),
        (HEADER.encode() + b"a\0b", "U+0000"),
        (HEADER.encode() + "あ、".encode("shift-jis"), "not UTF-8"),
    ],
)
def test_a_file_that_is_no_log_is_told_why(data, cause):
    assert cause in problem(data).message


@pytest.mark.parametrize(
    "bullet",
    [*"-*+•–☐§o\uf0b7\uf0a7", "1.", "12)", "(3)", "1.2.", "a)", "iv.", "- [x]", "    - [ ]"],
)
def test_a_move_may_be_a_list_item(bullet):
    assert read(f"{bullet}\t@Ann leaves\n{bullet} @Ann arrives") == ["@Ann leaves", "@Ann arrives"]


FRAME = "@Harold frames with brass key, past 1962, kalma Bea"
EDITH = "@Bea creates Edith (she), tired 1, frail 2, lonely 3"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("@harold frames past 1962, Kalma @Bea, with the Brass Key", FRAME),
        ("@Harold frames with “brass key” in the past (1962), kalma Bea", FRAME),
        ("@[[Harold]] frames with [[brass key]] (past 1962), kalma is Bea", FRAME),
        ("@Bea creates Edith (She/Her), lonely=3, frail=2 and tired=1", EDITH),
        ("@Bea creates **Edith** （she）, 3 lonely, 2 frail, one tired", EDITH),
        ("@Bea creates Edith (she)، tired ١، frail ٢، lonely ٣", EDITH),
        ("@Bea brings a cup, a saucer, and an egg.", "@Bea brings cup, saucer, egg"),
        ("@Bea brings [[cup]]; ‘saucer’ & _egg_", "@Bea brings cup, saucer, egg"),
        ("@Bea brings 杯子，鸡蛋、茶", "@Bea brings 杯子, 鸡蛋, 茶"),
        ("@Bea brings salt and pepper, cup", '@Bea brings "salt and pepper", cup'),
        ('@Bea brings "note: keep"', '@Bea brings "note: keep"'),
        ("@Harold can’t：walk", "@Harold cannot: walk"),
        ("**@Harold hopes:** to **live**", "@Harold hopes: to **live**"),
        ("_@Harold hopes: to live_", "@Harold hopes: to live"),
        ("@Harold buys the Energized stance", "@Harold buys energised"),
        ("@Table goes off-the-record", "@table goes off the record"),
        ("@table meets again on Saturday, 24 January 2026", "@table meets 2026-01-24"),
    ],
)
def test_a_move_is_read_as_it_was_meant(typed, meant):
    assert read(typed) == [meant]


@pytest.mark.parametrize(
    ("name", "typed"),
    [
        ("Mrs. O’Neill", "mrs o'neill"),
        ("Väinö", "VA\u0308INO\u0308"),
        ("Weiß", "WEISS"),
        ("İpek Işık", "ipek IŞIK"),
        ("Οδυσσέας", "ΟΔΥΣΣΈΑΣ"),
        ("Анна-Мария", "анна–мария"),
        ("ليلى", "\u2067ليلى\u2069"),
        ("小明", "小明"),
    ],
)
def test_names_match_in_any_script(name, typed):
    lines = f"@Bea creates {name}, tired 1, frail 2, lonely 3\n@{typed} leaves"
    assert read(lines)[1] == f"@{name} leaves"


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("@Harlod leaves", "did you mean “Harold”?"),
        ("@Harold levaes", "did you mean “leaves”?"),
        ("@midnight the bell rang", "write \\@"),
        ("@Bea brings cup @Cal brings egg", "another move"),
        ("@Bea brings ‘salt and pepper’", "use double ones"),
        ("@Bea brings “cup", "never closed"),
    ],
)
def test_a_move_that_cannot_be_read_is_told_why(typed, cause):
    found = problem(OPENING + typed)
    assert found.line == 8
    assert cause in found.message


@pytest.mark.parametrize(
    ("typed", "doubt"),
    [
        ("@Harold frames with brass key, past 10:30, kalma Bea", "time's colon"),
        ("@table ends: the scene", "ends the game"),
        ("@Harold leaves\n@Harlod arrives", "did you mean “Harold”?"),
    ],
)
def test_a_move_that_may_mean_something_else_earns_a_warning(typed, doubt):
    ((_, message),) = warnings(typed)
    assert doubt in message


COLOURED = OPENING + "\n\x1b[32m@Harold frames with brass key: The shed\x1b[0m\n"


def test_a_move_in_colour_is_imported_as_a_move(run, imported):
    exported = run("export", imported(COLOURED)).stdout
    assert exported.endswith("lonely 3\n@Harold frames with brass key: The shed\n")


def test_a_move_in_colour_is_recorded_as_a_move(archive):
    session = archive.import_log(OPENING).session
    archive.record(session, COLOURED.removeprefix(OPENING).strip())
    assert archive.replay(session).steps[-1].text == "@Harold frames with brass key: The shed"


def test_a_coloured_move_that_was_stored_as_prose_is_not_doubled(run, imported):
    as_a_release_stored_it = COLOURED.replace("---\n", "---\nexported at: revision 0, step 3\n", 1)
    session = imported(as_a_release_stored_it)
    again = run("import", "-", input=COLOURED)
    assert again.stdout.strip() == session
    assert "read this line differently" in again.stderr
    exported = run("export", session).stdout
    assert "\x1b[32m@Harold frames" in exported
    checked = run("import", "-", input=exported)
    assert checked.stdout.strip() == session
    assert "colour codes make this line prose" in checked.stderr


def test_an_aside_between_commas_leaves_one_comma(run, imported):
    words = "It held people, %% a goose %%, and a clock, (( and snacks ))."
    session = imported(f"{OPENING}@Harold frames with brass key: The ferry\n\n{words}\n")
    assert "It held people, and a clock." in run("narrative", session, "Harold").stdout


@pytest.mark.parametrize("header", ["", "---\ntitle: T\ngame: freeform\n---\n"])
def test_a_log_that_is_all_in_colour_is_not_taken_for_notes(run, imported, header):
    log = re.sub(".+", "\x1b[32m\\g<0>\x1b[0m", header + "@Odo whispers: hush\n@Odo takes rope\n")
    session = imported(log, *([] if header else ["--game", "freeform"]))
    assert run("export", session).stdout.endswith("@Odo says privately: hush\n@Odo takes rope\n")


@pytest.mark.parametrize("header", ["", "---\ntitle: T\ngame: freeform\n---\n"])
def test_a_coloured_log_that_was_stored_as_notes_is_not_doubled(run, imported, header):
    log = re.sub(".+", "\x1b[32m\\g<0>\x1b[0m", header + "@Odo whispers: hush\n@Odo takes rope\n")
    as_released = "---\ntitle: weir\ngame: freeform\nexported at: revision 0, step 2\n---\n\n"
    notes = imported(as_released + log.replace("\n", "\n\n"))
    again = run("import", "-", "--game", "freeform", input=log)
    assert again.stdout.strip() == notes
    assert "tuonela withdraw" in again.stderr
    assert imported(log.replace("rope", "oars"), "--game", "freeform") != notes
    run("withdraw", notes)
    session = imported(log, "--game", "freeform")
    assert "@Odo says privately: hush" in run("export", session).stdout
