"""Reading the amendments of formats 1 and 2.

They did not say who made them, nor what they renamed (see `renamings.inferred_renamings`). They
also stored a whole new version of a step, whether it was rewritten, given to another speaker, or
only decided again.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec.structs import replace

from journal.engine.game import Game
from journal.engine.step import Step
from journal.session import events as j
from journal.session.annotations import Layers, new_speaker, speaker_of

_REASONS_OF_IMPORTS = ("Read again from its export", "Brought up to date from another export")


def origin_of(amendment: j.AmendmentMade) -> j.Origin:
    if amendment.origin:
        return amendment.origin
    return "importer" if amendment.reason in _REASONS_OF_IMPORTS else "archivist"


def with_version(
    game: Game[Any], layers: Layers, step: Step, origin: j.Origin, revision: int
) -> Layers:
    """Work out a step's layers after an old amendment stored this version of it."""
    if step.text == layers.shown.text:
        return layers.showing(step)
    if origin == "archivist" and (speaker := new_speaker(game, layers.shown, step)):
        given = j.Annotated((step.id,), origin, speaker=speaker)
        return layers.annotated(given, revision).showing(step)
    # An import wrote over the archivist's version only to hide it, so that is no new source.
    return layers.with_version(game, step, "archivist" if layers.rewritten else origin)


def renamed(
    game: Game[Any], changes: Iterable[tuple[Layers, Layers]], steps: Iterable[Step]
) -> Iterator[Layers]:
    """Mark the renamings among an old amendment's changes, each given as before and after.

    To give away some of a speaker's steps is no renaming, but to give away all of them is.
    """
    given = [(old, new) for old, new in changes if len(new.annotations) > len(old.annotations)]
    speakers = {speaker_of(game, step) for step in steps} if given else set()
    for old, new in given:
        if speaker_of(game, old.shown) not in speakers:
            *earlier, latest = new.annotations
            yield replace(new, annotations=(*earlier, replace(latest, renames=True)))
