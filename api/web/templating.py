"""What templates can call."""

import math
import re
from collections.abc import Callable, Container, Iterator
from importlib.resources import files
from typing import Any, NamedTuple

from flask import g, request, url_for
from jinja2 import ChoiceLoader, Environment, FunctionLoader
from markupsafe import Markup

from api.http.context import access
from api.web.page_context import into, paged, segment, within
from api.web.view_parts import by_campaign, evenings_in, passages, retold, tellers, turns, verdict
from api.web.viewer import secrets_held
from journal import Replay
from journal.engine.names import SPECTATOR, listed
from journal.engine.step import split_source
from journal.games import GAMES
from journal.logfile import asides
from journal.plurals import plural
from journal.session.replay import Moment
from projections.campaign.scope import Campaign
from projections.campaign.speakers import Speakers
from projections.games import LENSES, PLAIN
from projections.indexes.follower import behind
from projections.memorial.view import credit, source_in_words
from projections.model.evenings import day_of
from projections.model.language import UNDETERMINED, language_of
from projections.model.text import id_of
from projections.publishing.formats import FORMATS, PAPERS
from projections.story.turns import as_html

_HUES = 8  # as in story.css
_SAMPLED_STEPS = 20
_LEAST_TO_GUESS = 200  # characters
_QUOTED_ACTOR = re.compile(r'^@"((?:\\.|[^"\\])*)"')
_MARKED = re.compile(r"[\n<%|]|\(\(")  # each line break, comment, spoiler and aside has one
_SPOILER = re.compile(r"<code>[^<]*</code>|\|\|(.+?)\|\|", re.DOTALL)
_TEXT = re.compile(r"(?:^|(?<=>))(?:[^<]|<br/>)+")
_COVER = (
    r'<span class="spoiler" role="button" tabindex="0" aria-label="Show the spoiler">\g<0></span>'
)


def covered(html: Markup) -> Markup:
    """Cover ||spoilers|| until a reader asks for them. They are not secret.

    Each run of text has its own cover, since emphasis may begin or end inside a spoiler.
    """
    if "||" not in html:
        return html
    marked = _SPOILER.sub(
        lambda found: _TEXT.sub(_COVER, found[1]) if found[1] else found[0], str(html)
    )
    return Markup(marked)


def configure(environment: Environment) -> None:
    environment.trim_blocks = environment.lstrip_blocks = True
    environment.filters.update(
        covered=covered,
        day=day_of,
        id_of=id_of,
        listed=listed,
        passages=passages,
        plural=plural,
        prose=as_html,
        retold=retold,
        segment=segment,
        source=source_in_words,
        unquoted=unquoted,
        words=words,
    )
    environment.globals.update(
        # Addresses.
        here=here,
        into=into,
        past_step=past_step,
        static=static,
        to_export=to_export,
        to_page=to_page,
        to_step=to_step,
        within=within,
        # What is installed, and the state of this request.
        formats=FORMATS,
        games=GAMES,
        is_behind=behind.get,
        language=language,
        paged=paged,
        papers=PAPERS,
        secrets_held=secrets_held,
        # Parts of views.
        around=around,
        by_campaign=by_campaign,
        credit=credit,
        evenings_in=evenings_in,
        tellers=tellers,
        turns=turns,
        verdict=verdict,
    )
    if environment.loader:
        environment.loader = ChoiceLoader([environment.loader, FunctionLoader(_game_template)])


def language() -> str:
    """Find the language of the players' words on a page. A campaign has its first session's."""
    if "language" not in g:
        replay = g.get("replay")
        if replay is None and "campaign" in g:
            first = access().archive.session(g.campaign.summaries[0].session, salvage=True)
            replay = first.replay(None, SPECTATOR)
        g.language = "en" if replay is None else _language_of(replay)
    return str(g.language)


def _language_of(replay: Replay) -> str:
    # A viewer's replay lacks this line of the header.
    if declared := access().archive.session(replay.session, salvage=True).latest.header.language:
        return declared
    key = "language", replay.session, replay.viewer
    return access().archive.views.get(key, [replay.steps], lambda: _guessed_language(replay))


def _guessed_language(replay: Replay) -> str:
    steps = replay.steps[:: len(replay.steps) // _SAMPLED_STEPS + 1]
    words = [asides.without_comments(split_source(step.words)[0]) for step in steps]
    tag = language_of(words).tag if sum(map(len, words)) >= _LEAST_TO_GUESS else UNDETERMINED
    return "en" if tag == UNDETERMINED else tag


def _game_template(name: str) -> str | None:
    """Load `games/NAME.html`: the `table.html` of the game's lens, or else the plain one."""
    if not (found := re.fullmatch(r"games/(.+)\.html", name)):
        return None
    own = LENSES.get(found[1], PLAIN).resource("table.html")
    return own or (files("api.web") / "templates" / "plain_table.html").read_text("utf-8")


def game_style(game: str) -> str:
    return LENSES.get(game, PLAIN).resource("table.css") or ""


def static(name: str) -> str:
    """Make the address of a script, a style sheet or the icon. These need no signing in."""
    return url_for("signin.static", filename=name)


def here(endpoint: str, **values: Any) -> str:
    """Make an address in the same session, for the same viewer and revision."""
    view: dict[str, Any] = {
        key: request.args[key] for key in ("as", "for", "revision") if key in request.args
    }
    return url_for(endpoint, **{"id": g.session_id} | view | values)


def to_page(page: str, **values: Any) -> str:
    """Make the address of another page of this session or campaign, at the same moment."""
    if not (replay := g.campaign.replay):
        return within(f"campaign_pages.{page}", **values)
    values.pop("session", None)
    values |= {key: segment(values[key]) for key in ("character", "memento") if key in values}
    return here(f"pages.{page}", **{"step": past_step(replay)} | values)


def to_step(session: str, step: int) -> str:
    return here("replay.show", step=step) if g.campaign.is_session else into(session, step)


def to_export(**values: str) -> str:
    if not (replay := g.campaign.replay):
        return within("export.of_campaign", **values)
    ids = {key: id_of(name) for key, name in values.items()}
    return here("export.of_session", **ids, step=past_step(replay))


def past_step(replay: Replay) -> int | None:
    """Return the step for a link to keep, or None for the last, which is the default."""
    return replay.step if replay.step < len(replay.steps) else None


def unquoted(line: str) -> str:
    """Remove the quotes that a log needs round an odd name at the start of a line."""
    return _QUOTED_ACTOR.sub(lambda found: "@" + re.sub(r"\\(.)", r"\1", found[1]), line)


def words(text: str) -> Markup:
    """Render words as they were typed, with comments and table talk marked as such."""
    if not _MARKED.search(text):
        return as_html(text)
    text = re.sub(r"\\?\n", "\\\\\n", text)  # every line break shows
    pieces = (
        Markup('<span class="{}">{}</span>').format(kind, as_html(piece))
        if kind
        else as_html(piece)
        for kind, piece in _pieces(text)
    )
    return covered(Markup(" ").join(pieces))


def _pieces(text: str) -> Iterator[tuple[str | None, str]]:
    comments = list(asides.comments_in(text))
    talk = asides.talk(asides.mask(text, comments, " "))
    at = 0
    for start, end, kind in sorted(
        [*((*span, "private") for span in comments), *((*span, "talk") for span in talk)]
    ):
        if start >= at:
            yield from ((None, text[at:start]), (kind, text[start:end]))
            at = end
    yield None, text[at:]


def around(index: int, count: int) -> tuple[float, float]:
    """Return a point on the unit circle, for seating people round a drawing."""
    angle = 2 * math.pi * (index + 0.5) / count - math.pi / 2
    return math.cos(angle), math.sin(angle)


class Face(NamedTuple):
    """The name, colour and portrait by which a speaker is known, in the story and on the table."""

    name: str
    note: str
    initial: str
    hue: int | None = None
    photograph: str | None = None


class Faces:
    """Speakers' faces. Colours follow the seats that the viewer knows, so they betray no other."""

    def __init__(self, replay: Replay, pictured: Container[tuple[str, str]] = ()) -> None:
        self._roster, self._pictured = replay.tables[-1].roster, pictured
        self._hues = {seat: place % _HUES for place, seat in enumerate(self._roster.seats)}
        self._speakers = speakers_in(replay)

    def of(self, own: str, moment: Moment | None = None) -> Face:
        """Find who speaks at a moment or, with none, who has the seat that is called `own`."""
        speakers = self._speakers
        name, note = speakers.of_step(own, moment) if moment else speakers.at_the_table(own)
        letters = (char for char in name.removeprefix("The ") if char.isalnum())
        initial = next(letters, "·").upper()
        if not (seat := self._roster.find(own)):
            return Face(name, note, initial)
        if ("character", own) not in self._pictured:
            return Face(name, note, initial, self._hues[seat.id])
        photograph = here("photographs.show_character", character=id_of(own))
        return Face(name, note, initial, self._hues[seat.id], photograph)


def speakers_in(replay: Replay, scope: Callable[[Replay], Campaign] | None = None) -> Speakers:
    """Find what a session's speakers are called. The first answer holds for the whole request."""
    known: dict[str, Speakers] = g.setdefault("speakers", {})
    if replay.session not in known:
        known[replay.session] = Speakers(access().archive, replay, scope or access().scope)
    return known[replay.session]
