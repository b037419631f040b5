"""How the prelude's moves show in a player's notes: mostly as themselves, in the past tense."""

from journal.engine.jotting import moves_in_words
from journal.games.prelude.notation import grammar

_TENSES = {
    **{f"{verb}ed": f"{verb}s" for verb in ("play", "offer", "reveal", "bond", "join", "roll")},
    **{f"{verb}d": f"{verb}s" for verb in ("pose", "create", "trade", "improvise", "rule")},
    "held": "holds",
    "had": "holds",
    "has": "holds",
    "took": "takes",
    "gets": "takes",
    "got": "takes",
    "gave": "gives",
    "lost": "loses",
    "bought": "buys",
    "clashed": "clashes",
    "passed": "passes",
}

CLUES = (moves_in_words(grammar, _TENSES),)
