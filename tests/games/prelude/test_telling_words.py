"""A move's words do not give away its face-down card."""

LOG = """---
title: Road
game: prelude
players: Amir, Rumi
---
@Amir holds 9h 3c Kd As 5s: Glad of the king of diamonds
@GM sets the scene: Salt
@GM reveals
@GM poses 10c, jointly: Nomads, worth a ten of clubs
@Amir plays 9h red: My nine of hearts, for the well
@Rumi plays 2c black: I bar the gate
"""


def test_words_that_name_a_card_are_for_those_who_see_the_card(run, imported):
    session = imported(LOG)
    seen = run("export", session, "--as", "Rumi").stdout + run("book", session).stdout
    seen += run("replay", session, "--as", "spectator", "--json").stdout
    assert "I bar the gate" in seen
    assert [suit for suit in ("diamonds", "clubs", "hearts") if suit in seen] == []
    assert "nine of hearts" in run("export", session, "--as", "Amir").stdout
