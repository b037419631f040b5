"""Where each photograph stands."""

import re
from collections.abc import Mapping

from projections.model.text import literal
from projections.story.document import Book, Chapter, Passage, Story, about

_THE_REST = "Also on the table"


def place_pictures(stories: list[Story], things: Mapping[str, list[str]]) -> None:
    """Each thing has one place: the first that its game gave it, or after its first step.

    `things` has the names that each step deals with, by the step's id.
    """
    placed: set[str] = set()
    for story in stories:
        for chapter in story.chapters:
            passages = []
            for passage in chapter.passages:
                if passage.kind == "picture":
                    passages += [passage] if passage.text not in placed else []
                    placed.add(passage.text)
                    continue
                passages.append(passage)
                for name, step_id in _named(passage, things):
                    if name not in placed and name not in _pictured(chapter.passages):
                        place = {"session": passage.session, "step_id": step_id}
                        passages.append(about("picture", name, [place], "picture"))
                        placed.add(name)
            chapter.passages = passages


def place_the_rest(book: Book, *, unnamed: bool) -> None:
    """A photograph that no step gave a place follows the first words that name its thing.

    With `unnamed`, those that the book never names close it, and the cast is left whole.
    """
    runs = [passages for story in book.stories for passages in story.sections()]
    placed = {name for passages in runs for name in _pictured(passages)}
    rest = []
    shown = {book.photographs.get(("memento", name)) for name in placed}  # one may have two names
    for (subject, name), photograph in book.photographs.items():
        if subject == "memento" and photograph not in shown:
            shown.add(photograph)
            stream, digest = photograph
            key = f"{stream}.picture-{digest[:8]}"
            picture = Passage("picture", name, keys=(key,), session=book.stories[0].session)
            if found := _first_mention(runs, name):
                found[0].insert(found[1] + 1, picture)
            elif unnamed:
                rest.append(picture)
    if rest:
        last = book.stories[-1]
        last.afterword_title = last.afterword_title or "Afterword"
        last.afterword = [*last.afterword, Chapter(_THE_REST, rest)]
    if not unnamed and book.photographs:
        book.cast = [each for each in book.cast if _first_mention(runs, each.name)]


def _first_mention(runs: list[list[Passage]], name: str) -> tuple[list[Passage], int] | None:
    spelling = f"{re.escape(name)}|{re.escape(literal(name))}"
    mention = re.compile(rf"(?<!\w)(?:{spelling})(?!\w)", re.IGNORECASE)
    for passages in runs:
        for place, each in enumerate(passages):
            if each.kind not in ("margin", "picture") and mention.search(each.text):
                return passages, place
    return None


def _named(passage: Passage, things: Mapping[str, list[str]]) -> list[tuple[str, str]]:
    steps = () if passage.kind == "margin" else passage.step_ids
    return [(name, step_id) for step_id in steps for name in things.get(step_id, ())]


def _pictured(passages: list[Passage]) -> set[str]:
    return {each.text for each in passages if each.kind == "picture"}
