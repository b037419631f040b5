"""What runs through a campaign's sessions, session by session."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import cast

from msgspec import Struct
from msgspec.structs import asdict

from projections.campaign.chronicle import Chronicle
from projections.campaign.identities import Identities
from projections.campaign.ledger import CampaignWarning
from projections.indexes.catalogue import CatalogueEntry
from projections.model.history import History


class Appearance(Struct):
    """A character, as one session has them."""

    id: str
    name: str
    player: str | None
    status: str | None
    session: str
    title: str


class SessionHistory(History, kw_only=True):
    title: str  # of its session


class Memento(Struct):
    name: str
    sessions: list[SessionHistory]


class Rolls(Struct):
    """How the dice with so many sides fell, and what chance predicts."""

    sides: int
    rolled: int
    counts: list[int]
    expected: float
    mean: float
    expected_mean: float


class Overview(Struct):
    name: str
    sessions: list[CatalogueEntry]
    characters: list[Appearance]
    mementoes: list[Memento]
    dice: list[Rolls]
    warnings: list[CampaignWarning]


def overview(
    chronicles: Sequence[Chronicle], identities: Identities, warnings: list[CampaignWarning]
) -> Overview:
    mementoes: dict[str, Memento] = {}
    dice: dict[int, Counter[int]] = defaultdict(Counter)
    for chronicle in chronicles:
        for history in chronicle.histories:
            name = identities.of(
                "object", chronicle.session, history.also_called or history.name
            ).name
            titled = SessionHistory(**asdict(history), title=chronicle.title)
            mementoes.setdefault(name, Memento(name, [])).sessions.append(titled)
        for (sides, face), count in chronicle.dice.items():
            dice[sides][face] += count
    return Overview(
        name=chronicles[0].entry["campaign"],
        sessions=[cast(CatalogueEntry, chronicle.entry) for chronicle in chronicles],
        characters=[
            Appearance(**character, session=chronicle.session, title=chronicle.title)
            for chronicle in chronicles
            for character in chronicle.entry["characters"]
        ],
        mementoes=sorted(mementoes.values(), key=lambda memento: -len(memento.sessions)),
        dice=[_against_chance(sides, faces) for sides, faces in sorted(dice.items())],
        warnings=warnings,
    )


def _against_chance(sides: int, faces: Counter[int]) -> Rolls:
    rolled = faces.total()
    return Rolls(
        sides=sides,
        rolled=rolled,
        counts=[faces[face] for face in range(1, sides + 1)],
        expected=rolled / sides,
        mean=sum(face * count for face, count in faces.items()) / rolled,
        expected_mean=(sides + 1) / 2,
    )
