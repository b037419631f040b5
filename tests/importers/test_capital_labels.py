"""Labels with a few small letters, in a transcript whose other labels are in capitals."""

import pytest

TURNS = "ANA: I open the door.\nGUS: It creaks.\nBEN: I hold the lamp.\n" * 6


@pytest.fixture
def lines(run, tmp_path):
    def lines(line):
        (tmp_path / "evening.txt").write_text(
            f"{TURNS}{line}\nAnd then it went out.\n{TURNS}", "utf-8"
        )
        run("import", "evening.txt")
        return run("export", "evening").output

    return lines


@pytest.mark.parametrize(
    "label", ["ANA's", "ANA’s", "ANA's PHONE", "McCOY", "MacLEOD", "DiMARCO", "JAN de VRIES"]
)
def test_such_a_label_is_a_speaker(lines, label):
    [turn] = (line for line in lines(f"{label}: My torch is wet.").splitlines() if "torch" in line)
    assert turn.replace('"', "").startswith(f"@{label} says: My torch is wet.")


@pytest.mark.parametrize("words", ["Strength", "Ana's", "It's", "I'm", "The DM's rule"])
def test_ordinary_words_before_a_colon_are_still_words(lines, words):
    assert f"{words}: twelve." in lines(f"{words}: twelve.")
