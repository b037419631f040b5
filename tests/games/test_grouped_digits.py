"""Numbers with their digits in groups, and the sessions that a release stored from them."""

import json

import pytest

HEAD = "---\ntitle: Hoard\ngame: freeform\n---\n"
THOUSANDS = ["1,000", "1 000", "1\u00a0000", "1\u202f000", "1'000", "1’000", "1.000", "1_000"]


def moves(run, session):
    return [line for line in run("export", session).stdout.splitlines() if line.startswith("@")]


@pytest.mark.parametrize("typed", THOUSANDS)
def test_a_thousand_is_a_thousand_in_every_verb(run, imported, typed):
    lines = [
        "@Odo gains {} gold pieces",
        "@Odo spends {} gold",
        "@Odo sets debt to -{}",
        "@Odo rolls 1d6, total {}, privately",
    ]
    log = HEAD + "\n".join([*lines, "@Odo loses {} gold."]).replace("{}", typed)
    expected = [line.format(1000) for line in [*lines, lines[1]]]
    assert moves(run, imported(log)) == expected
    prelude = "---\ntitle: P\ngame: prelude\nplayers: Rumi, Amir\n---\n"
    granted = imported(f"{prelude}@GM grants {typed} options to Rumi", "--as-played")
    assert moves(run, granted) == ["@GM grants Rumi 1000 options"]


def test_longer_numbers_and_what_only_looks_like_one(run, imported):
    lines = {
        "gains 12,500 gold": "gains 12500 gold",
        "gains 12 500 gold": "gains 12500 gold",
        "gains 1.250.000 gold": "gains 1250000 gold",
        "gains 1 250 000 gold coins": "gains 1250000 gold coins",
        "gains 12,50,000 rupees": "gains 1250000 rupees",
        'gains 2 "500 gp gems"': 'gains 2 "500 gp gems"',
        "gains 2, 100 notes": 'gains 2 "100 notes"',
        "gains 2 50 gp gems": 'gains 2 "50 gp gems"',
        "loses 1.5m rope": 'loses "1.5m rope"',
        "rolls 2d100, faces 1,100, total 101": "rolls 2d100, faces 1 100, total 101",
    }
    session = imported(HEAD + "".join(f"@Odo {typed}\n" for typed in lines))
    assert moves(run, session) == [f"@Odo {stored}" for stored in lines.values()]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("gains 1.500 gold", "thousands or a fraction"),
        ("rolls 1d6, total 1.500", "thousands or a fraction"),
        ("gains 2 500 gp gems", "one number or two"),
        ("gains 1,5 gold", "not a whole number"),
        ("loses 2.5 gold", "not a whole number"),
        ("gains 1,000.50 gold", "not a whole number"),
        ("gains 1 000,50 gold", "not a whole number"),
        ("spends 10,00 gold", "not a whole number"),
    ],
)
def test_what_could_be_two_numbers_is_refused(run, typed, cause):
    assert cause in run("import", "-", input=f"{HEAD}@Odo {typed}", status=1).stderr


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        ("gains 1,000 gold", 'gains 1 "000 gold"'),
        ("spends 1 000 000 gold", 'spends 1 "000 000 gold"'),
        ("gains 1,5 gold", 'gains 1 "5 gold"'),
        ("gains 2 500 gp gems", 'gains 2 "500 gp gems"'),
        ("loses 1'000 gold", 'loses "1\'000 gold"'),
    ],
)
def test_what_a_release_misread_stays_as_it_is_and_is_not_doubled(run, imported, typed, stored):
    """`stored` is the line that the last release made of `typed`, and hashed."""
    log = HEAD + "@Odo takes rope\n@Odo gains 2,000,000 debts\n@Odo {}\n"
    session = imported(log.format(stored))
    again = run("import", "-", input=log.format(typed))
    assert (again.stdout.strip(), "read this line differently" in again.stderr) == (session, True)

    exported = run("export", session).stdout
    run("amend", session, "-", "--reason", "R", input=exported.replace("rope", "key"))
    assert moves(run, session)[::2] == ["@Odo takes key", f"@Odo {stored}"]
    assert imported(log.format(typed)) == session
    assert len(json.loads(run("list", "--json").stdout)) == 1


def test_amending_from_the_original_log_mends_the_number(run, imported):
    session = imported(HEAD + '@Odo gains 1 "000 gold"')
    said = run("amend", session, "-", "--reason", "R", input=HEAD + "@Odo gains 1,000 gold")
    assert "gains 1000 gold" in said.output
    assert moves(run, session) == ["@Odo gains 1000 gold"]
