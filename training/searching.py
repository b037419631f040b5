"""Score search on questions about the first 30 episodes of CRD3's second campaign.

    tuonela import FOLDER/C2E0{01..30}.txt --campaign Nein
    tuonela search --prepare
    python -m training.searching DATABASE

A question is *answered* if one of its first five hits has a step within five of those that
`questions.json` gives. Accept no suggestions first, since scenes would move the steps' numbers.
"""

import json
import statistics
import time
from functools import partial
from pathlib import Path
from typing import Any

import click

from journal import Archive
from projections.searching.finding import find
from projections.searching.hits import Hit
from projections.searching.searchable import SearchableText

FIRST, NEAR = 5, 5


def answers(hit: Hit, question: dict[str, Any]) -> bool:
    last = hit.step + hit.text.count("\n")
    return hit.title == question["episode"] and any(
        hit.step <= stop + NEAR and last >= start - NEAR for start, stop in question["steps"]
    )


@click.command()
@click.argument("database")
@click.option("--use", type=click.Choice(["tune", "test"]), default="test", show_default=True)
def main(database: str, use: str) -> None:
    asked = json.loads((Path(__file__).parent / "questions.json").read_text("utf-8"))[use]
    seconds = []
    with Archive(database) as archive:
        look = partial(SearchableText.of_archive, archive, None, None, private=False)

        def first_hits(question: str) -> list[Hit]:
            start = time.process_time()
            hits = find(look, question, limit=FIRST).hits
            seconds.append(time.process_time() - start)
            return hits

        by_words = in_all = 0
        for question in asked["questions"]:
            right = [hit for hit in first_hits(question["asks"]) if answers(hit, question)]
            by_words += any(hit.match != "meaning" for hit in right)
            in_all += bool(right)
            click.echo(f"{right[0].position if right else '-'} {question['asks']}")
        noisy = [nonsense for nonsense in asked["nonsense"] if first_hits(nonsense)]
    click.echo(f"Answered: {in_all} of {len(asked['questions'])}, and {by_words} by words alone.")
    click.echo(f"Nonsense with hits: {len(noisy)} of {len(asked['nonsense'])} {noisy}")
    click.echo(f"CPU: {seconds[0]:.2f} s for the first, then {statistics.median(seconds):.3f} s.")


if __name__ == "__main__":
    main()
