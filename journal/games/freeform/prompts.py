"""How to ask for freeform's moves. Anyone can make them, met before or not."""

from journal.engine.names import TABLE
from journal.engine.prompts import Ask, Choice, Prompt, Prompts
from journal.engine.table.notation import BY_TABLE, seated
from journal.games.freeform import moves as m
from journal.games.freeform.rules import FreeformTable


def prompts(table: FreeformTable) -> Prompts:
    who = seated(table, open=True)
    anyone = Ask("Who", [*(who.choices or ()), Choice(TABLE, "The table")], open=True)
    return {
        m.Speak: Prompt("Speak or act", {"by": anyone}),
        m.Frame: Prompt(
            "Start a scene",
            {
                "by": BY_TABLE,
                "past": Ask("In the past"),
                "when": Ask("Date in the story"),
                "words": Ask("The scene"),
            },
        ),
        m.Roll: Prompt(
            "Roll dice",
            {
                "by": who,
                "formula": Ask("Dice, like 2d6+1"),
                "faces": Ask(rare=True),
                "dropped": Ask("Places of dropped dice, from 0", rare=True),
                "words": Ask("What for"),
            },
        ),
        m.Play: Prompt("Play a card", {"by": who}),
        m.Show: Prompt("Show a card", {"by": who, "words": Ask("Its text")}),
        m.Create: Prompt("Create a character", {"by": who}),
        m.Voice: Prompt("Voice a part", {"by": who}),
        m.Take: Prompt("Take an item", {"by": who}),
        m.Give: Prompt(
            "Give or lose an item",
            {"by": who, "to": Ask("To", who.choices, open=True, none="Nobody: it is lost")},
        ),
        m.Count: Prompt("Change a counter", {"by": who}),
        m.Death: Prompt("Die", {"by": who}),
    }
