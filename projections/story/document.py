"""The one model that every format of a story is rendered from."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from msgspec import Struct

from projections.model.scene import Order

Kind = Literal["prose", "link", "account", "echo", "margin", "picture", "speaker"]
Picture = tuple[str, str]  # the stream that holds it, and its hash
Photographs = dict[tuple[str, str], Picture]  # by "character" or "memento", and a name


class Telling(Struct, frozen=True):
    """The reader's choices. Scenes are numbered as in the timeline."""

    order: Order = "table"
    mechanics: bool = False
    first_scene: int = 1
    last_scene: int | None = None
    last_evenings: int | None = None
    alone: bool = False  # whether a session's reader may know nothing of its campaign's others
    # What the cast knows and a session does not.
    thread: frozenset[int] = frozenset()  # the steps that touch the one whose story it is
    counters: dict[str, dict[str, int]] = {}  # of each character, and of nobody else
    narrators: frozenset[str] = frozenset()
    bots: frozenset[str] = frozenset()

    def includes(self, scene: int) -> bool:
        return self.first_scene <= scene <= (self.last_scene or scene)


class Source(NamedTuple):
    """A step, and a part in the telling of it. With no step, the part is in the whole story."""

    step: int | None
    role: str


class Passage(Struct, frozen=True):
    """A paragraph in inline Markdown.

    `prose` is the players' alone, and `link` is ours or holds words of ours. An `account` is a
    history that someone gave, an `echo` is the character's own voice, and a `margin` is mechanics.
    A `picture` is where a photograph of the thing named would stand. A `speaker` is the quiet
    name over a post, which `turns.in_turns` adds when the book is set.

    Its key is made from `step` and `kind`, unless it has `sources`: one for each sentence that
    could have been a passage of its own. `behind` has any other steps that it draws on.
    """

    kind: Kind
    text: str
    step: int | None = None
    sources: tuple[Source, ...] = ()
    behind: tuple[int, ...] = ()
    speaker: str = ""  # whose message it is
    # Binding fills these in. After its own key come those of the sentences that it has taken in.
    keys: tuple[str, ...] = ()
    step_ids: tuple[str, ...] = ()
    session: str = ""
    step_id: str | None = None  # where it leads in that session's replay
    picture: Picture | None = None  # one that an editor placed, whose caption is the text

    @property
    def key(self) -> str:
        return self.keys[0]


class Chapter(Struct):
    """Titles and datelines are plain text. With no title, it is a break in the story."""

    title: str | None
    passages: list[Passage]
    dateline: str | None = None
    step: int | None = None
    step_id: str | None = None
    in_absence: bool = False  # others only speak of the one whose story it is


class Drawing(Struct, frozen=True):
    """A picture that a game makes, to stand after the ending. The caption is plain text."""

    caption: str
    svg: str


class Story(Struct, kw_only=True):
    title: str
    session: str  # the first, if it runs through several
    portrait: str | None = None  # the name of the character whose story it is
    opening: list[Passage] = []
    chapters: list[Chapter] = []
    ending: list[Passage] = []
    afterword_title: str = ""
    afterword: list[Chapter] = []
    drawing: Drawing | None = None

    def sections(self) -> Iterator[list[Passage]]:
        """Every run of passages, in reading order."""
        yield self.opening
        yield from (chapter.passages for chapter in self.chapters)
        yield self.ending
        yield from (chapter.passages for chapter in self.afterword)


class Member(NamedTuple):
    """One of the cast, and who played them if that is known."""

    name: str
    player: str | None = None


class Book(Struct, kw_only=True):
    title: str
    subtitle: str
    stories: list[Story]
    players: list[str]
    game_masters: list[str] = []
    played: str | None
    credits: list[str]
    photographs: Photographs = {}
    cast: list[Member] = []
    language: str | None = None  # a BCP 47 tag, if the record declares one
    # Only a manuscript gives these. The dedication and the epigraph are Markdown.
    author: str = ""
    dedication: str = ""
    epigraph: str = ""
    cover: Picture | None = None
