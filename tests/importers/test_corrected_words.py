"""Correcting a misheard word, and hearing the same recording again."""

from itertools import pairwise

import pytest

from journal import Archive, Refused
from journal.commands.proposals import Edit
from journal.session.corrections import Correction
from journal.session.mishearing import only_corrects
from tests.support import sound
from tests.support.sound import LINES

HEARD = "I take the lantern from Waller"


@pytest.fixture
def hear(archive, tmp_path):
    """Imports the evening, with other words for its third line."""

    def hear(*third, reread=False):
        start, share = LINES[2].start, (LINES[2].end - LINES[2].start) / len(third)
        parts = [
            LINES[2]._replace(start=start + n * share, end=start + (n + 1) * share, text=text)
            for n, text in enumerate(third)
        ]
        chat = sound.transcribed(tmp_path, LINES)
        (tmp_path / "again").mkdir(exist_ok=True)
        chat.messages = sound.transcribed(
            tmp_path / "again", [*LINES[:2], *parts, LINES[3]]
        ).messages
        return archive.reread(chat) if reread else archive.import_file(chat).receipts[0].session

    return hear


def said(archive, session, viewer=None):
    steps = archive.session(session).replay(None, viewer).steps
    return [step.words.partition(" <!--")[0] for step in steps]


def is_heard(archive, session, step=3):
    replay = archive.session(session).replay(None, "spectator")
    return replay.steps[step - 1].id in archive.sound(replay)


@pytest.mark.parametrize(
    ("again", "expected"),
    [
        (HEARD, "I take the lantern from Walla"),
        ("I took the lantern from Waller", "I took the lantern from Walla"),
        ("I took the lantern from wall a", "I took the lantern from Walla"),
        ("I took the lantern from Walla", "I took the lantern from Walla"),
        ("Nothing like it at all", "I take the lantern from Walla"),
    ],
)
def test_a_correction_outlasts_each_new_hearing_and_the_rest_improves(
    archive, database, hear, again, expected
):
    session = hear(HEARD)
    archive.mark(session, 3, words="Waller", reads="Walla")
    hear(again, reread=True)
    assert said(archive, session)[2:] == [expected, LINES[3].text]
    hear("I took a lantern from Wallace", reread=True)
    assert said(archive, session)[2:] == ["I took a lantern from Walla", LINES[3].text]
    revision = archive.replay(session).revision
    hear("I took a lantern from Wallace", reread=True)
    with Archive(database) as afresh:
        assert afresh.replay(session).revision == revision
        assert said(afresh, session) == said(archive, session)
        assert is_heard(afresh, session)


def test_a_corrected_step_that_is_heard_as_two_stays_as_it_is(archive, hear):
    session = hear(HEARD)
    archive.mark(session, 3, words="Waller", reads="Walla")
    hear("I take the", "lantern from Waller", reread=True)
    assert said(archive, session)[2:] == ["I take the lantern from Walla", LINES[3].text]


@pytest.mark.parametrize(
    ("text", "words", "reads", "heard", "expected"),
    [
        ("Go to Varn now", "Varn", "Duke Varn", "Go to Duke Varn now.", "Go to Duke Varn now."),
        ("Go to Duke Varn", "Duke ", "", "Run to Duke Varn", "Run to Varn"),
        ("Marron sings well", "Marron", "Maren", "sings badly", "Maren sings badly"),
    ],
)
def test_a_correction_is_made_once_wherever_it_falls(text, words, reads, heard, expected):
    span = text.index(words), text.index(words) + len(words)
    assert Correction(text, span, reads).made_in(heard) == expected


def test_marks_stay_on_their_words_and_can_still_be_taken_back(archive, database, hear):
    session = hear(HEARD)
    archive.mark(session, 3, speaker="Noor")
    talk = archive.mark(session, 3, "table talk", words="take the lantern").revision
    archive.mark(session, 3, "private", words="Waller")
    archive.mark(session, 3, words="lantern", reads="long torch")
    archive.mark(session, 3, words="Waller", reads="Duke Walla")
    assert said(archive, session)[2] == "I (( take the long torch )) from %% Duke Walla %%"
    archive.undo(session, marks=talk)
    hear("I take the lantern from Wallace", reread=True)
    with Archive(database) as afresh:
        assert afresh.replay(session).steps[2].line == "@Noor says"
        assert said(afresh, session, "spectator")[2] == "I take the long torch from"


@pytest.mark.parametrize(
    ("reads", "is_kept"), [("Walla", True), ("Jensen", False), ("", False), ("[Walla]", False)]
)
def test_only_a_misheard_word_keeps_its_sound(archive, hear, reads, is_kept):
    session = hear(HEARD)
    archive.mark(session, 3, words="Waller", reads=reads)
    assert is_heard(archive, session) == is_kept
    hear("I took the lantern from Waller", reread=True)
    assert said(archive, session)[2] == f"I took the lantern from {reads}".strip()
    assert is_heard(archive, session) == is_kept


MISHEARD = [
    ("Marron", "Maren"),
    ("Waller", "Duke Walla"),
    ("wall a", "Walla"),
    ("Molly mock", "Mollymauk"),
    ("take", "took"),
    ("Jester", "Chester"),
    ("the night", "a knight"),
    ("um Smith", "Smyth"),
    ("Aina", "Äinä"),
    ("Марина", "Марена"),
]
CHANGED = [
    ("Tampere", "Helsinki"),
    ("Anna", "Emma"),
    ("Karen", "Kevin"),
    ("Kate", "Cody"),
    ("John Smith", "John Brown"),
    ("Annabelle Li", "Annabel Wu"),
    ("Christopher Moss", "Cristopher"),
    ("Northampton", "Southampton"),
    ("14 Elm Street", "15 Elm Street"),
    ("5551234", "5551235"),
    ("Марина", "Галина"),
    ("田中", "山本"),
]


@pytest.mark.parametrize(("words", "reads"), MISHEARD + CHANGED)
def test_a_mishearing_is_near_in_sound_and_spelling(words, reads):
    is_misheard = only_corrects(f"We met {words} today", f"We met {reads} today")
    assert is_misheard == ((words, reads) in MISHEARD)


def test_a_step_is_judged_by_where_its_corrections_end_up(archive, hear):
    session, heard = hear(HEARD), []
    for words, reads in pairwise(["Waller", "Jensen", "Walla", "Calla", "Carla"]):
        archive.mark(session, 3, words=words, reads=reads)
        heard.append(is_heard(archive, session))
    assert heard == [False, True, False, False]


def test_a_public_mark_vouches_only_for_the_corrections_before_it(archive, run, hear):
    session = hear(HEARD)
    run("mark", session, "3", "--words", "lantern", "--reads", "oar")
    run("mark", session, "3", "public")
    run("mark", session, "3", "--words", "take", "--reads", "took")
    assert is_heard(archive, session)
    run("mark", session, "3", "--words", "Waller", "--reads", "Jensen")
    assert not is_heard(archive, session)
    run("mark", session, "3", "public")
    assert is_heard(archive, session)


def test_the_command_corrects_whole_spoken_words_everywhere(archive, run, hear):
    session = hear("I take the lantern, then the oar")
    archive.edit(session, [Edit(after=4, text="@Ida says: I typed the rest")], reason="More")
    twice = run("mark", session, "3", "--words", "the", "--reads", "a", status=1)
    assert "has “the” 2 times" in twice.stderr
    run("mark", session, "3", "--words", "the", "--reads", "the old", "--followed-by", "oar")
    run("mark", session, "3", "--words", "the", "--reads", "the old", "--everywhere")
    assert said(archive, session) == [
        "The boat comes out of the old fog very slowly",
        LINES[1].text,
        "I take the old lantern, then the old oar",
        "The old man sits by the old river",
        "I typed the rest",
    ]


def test_a_correction_cannot_open_a_secret_or_empty_its_step(archive, hear):
    session = hear(HEARD)
    archive.edit(session, [Edit(step=3, text="@Ida says: I %% rob %% Waller")], reason="Secret")
    with pytest.raises(Refused, match="cannot begin or end a comment"):
        archive.mark(session, 3, words="I rob", reads="I rob")
    with pytest.raises(Refused, match="no words left"):
        archive.mark(session, 2, words=LINES[1].text, reads="")
    archive.mark(session, 3, words="rob", reads="*rub*")
    assert said(archive, session, "spectator")[2] == "I Waller"


def test_a_purge_takes_the_corrections_too(archive, run, hear):
    session = hear(HEARD)
    archive.mark(session, 3, words="Waller", reads="Walla")
    run("purge", session, "--step", "3", "--yes")
    hear(HEARD, reread=True)
    assert "Wall" not in repr(archive.session(session).records)
    run("verify")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--words", "Wallis"], "step 3 cannot be corrected: it does not have the words “Wallis”"),
        (["--words", "waller", "--everywhere"], "no step like step 3 has “waller” as whole words"),
    ],
)
def test_words_that_are_not_there_are_named(run, hear, options, cause):
    said = run("mark", hear(HEARD), "3", *options, "--reads", "Walla", status=1).stderr
    assert (cause in said, "--as-played" in said) == (True, False)


def test_the_archivist_is_told_of_a_silence_and_how_to_end_it(archive, run, hear):
    session = hear(HEARD)
    assert "warning" not in run("mark", session, "3", "--words", "take", "--reads", "took").stderr
    correction = "mark", session, "3", "--words", "Waller", "--reads", "Jensen"
    assert "step 3 silent" in run(*correction, "--dry-run").stderr
    warning = run(*correction).stderr
    assert "step 3 silent" in warning
    assert not is_heard(archive, session)
    assert "warning" not in run(*warning.partition("tuonela ")[2].splitlines()[0].split()).stderr
    assert is_heard(archive, session)
    assert "warning" not in run("mark", session, "3", "--words", "took", "--reads", "take").stderr


def test_she_is_told_of_it_after_an_amendment_too(run, hear, tmp_path):
    session = hear(HEARD)
    log = run("export", session).output.replace("from Waller", "from Jensen")
    (tmp_path / "edited.md").write_text(log, "utf-8")
    assert "step 3 silent" in run("amend", session, "edited.md", "--reason", "A name").stderr


@pytest.mark.parametrize("words", [(), ("--words", "lantern")], ids=["whole", "a word"])
def test_she_is_not_advised_to_make_a_private_step_public(run, hear, words):
    session = hear(HEARD)
    run("mark", session, "3", "private", *words)
    assert (
        "warning" not in run("mark", session, "3", "--words", "Waller", "--reads", "Jensen").stderr
    )


def test_a_transcript_with_no_sound_has_no_silence_to_tell_of(run, tmp_path):
    cues = f"WEBVTT\n\n00:01.000 --> 00:03.000\n<v Ida>{HEARD}\n"
    (tmp_path / "evening.vtt").write_text(cues, "utf-8")
    run("import", "evening.vtt")
    assert (
        "warning"
        not in run("mark", "evening", "1", "--words", "Waller", "--reads", "Jensen").stderr
    )
