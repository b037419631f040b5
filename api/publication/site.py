"""A static site. The server's own views draw its pages, for a reader with no seat."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache, partial
from hashlib import sha256
from importlib.resources import files
from typing import Any

from flask import Flask, g, render_template, request, url_for
from msgspec import json

from api.publication.audience import Audience
from api.publication.links import Links, Numbering, between
from api.publication.names import digest, picture_name, slug
from api.publication.output import Output, Sources
from api.publication.static_page import SERVER, StaticPage, static_book
from api.publication.words import session_words
from api.web.offline import VOICE_SCRIPTS, recording
from api.web.page_context import segment, within
from api.web.templating import game_style, static
from journal import NotFound, Replay
from journal.archive import Subject
from journal.engine.step import Step
from journal.manuscript import events as m
from journal.manuscript.edits import is_shared
from journal.progress import Stages, counting, unreported
from journal.session.aggregate import Session
from journal.session.soundtrack import Soundtrack
from projections import Campaign
from projections.books import book
from projections.campaign.cast import Identity
from projections.manuscript.manuscript import Manuscript
from projections.model.text import id_of
from projections.searching.notes import searched_text

_ASSETS = (
    "site.css",
    "replay.css",
    "campaign.css",
    "replay.js",
    "replay_gestures.js",
    "replay_recording.js",
    "story.css",
    "story.js",
    "search.css",
    "search.js",
    "swan.svg",
)
# Each book reads the whole record, so in a larger cast only the edited ones are made.
_MOST_BOOKS = 12
# In a chat every book has much the same words, so past this many steps they are told only once.
_LONG_CHAT = 2000

Ways = list[tuple[str, str]]  # the links from a book to other pages: labels and addresses


@dataclass
class _Page:
    url: str
    draw: Callable[[], str] | None  # by default, the view at `url`
    offers: dict[str, str] = field(default_factory=dict)
    scripts: list[str] = field(default_factory=list)


@dataclass
class _Part:
    """Files that are slow to make. With `sources`, they are made again only if those change."""

    name: str
    make: Callable[[], None]
    sources: Sources | None = None


def site(app: Flask, audience: Audience, output: Output, stage: Stages = unreported) -> None:
    _Site(app, audience, output).build(stage)


class _Site:
    """Plans every page before it draws any, in order to know which links lead somewhere."""

    def __init__(self, app: Flask, audience: Audience, output: Output) -> None:
        self._app, self._audience, self._output = app, audience, output
        self._links = Links()
        self._pages: dict[str, _Page] = {}
        self._parts: list[_Part] = []
        self._books: dict[str, str] = {}  # files, by their addresses
        self._pictures: dict[str, str] = {}  # by hash

    def build(self, stage: Stages) -> None:
        self._audience.read(stage)
        with self._visiting("/"):
            self._plan_entrance()
            for campaign in self._audience.campaigns:
                self._plan_campaign(campaign)
            for session in self._audience.sessions.values():
                self._plan_session(session)
        for part in counting(self._parts, stage("Writing the stories and replays")):
            self._output.part(part.name, part.sources, part.make)
        for url, file in self._books.items():
            if self._output.has(file):  # some have no story to tell
                self._links.add(url, file)
        for file, page in counting(self._pages.items(), stage("Drawing the pages")):
            self._output.write(file, self._drawn(file, page))

    @contextmanager
    def _visiting(self, url: str) -> Iterator[None]:
        """Open a request context of its own, so that nothing of the caller's request shows."""
        with self._app.app_context(), self._app.test_request_context(url):
            g.access, g.published = self._audience, True
            g.session_id = (request.view_args or {}).get("id")
            yield

    def _drawn(self, file: str, page: _Page) -> bytes:
        with self._visiting(page.url):
            drawn = StaticPage(page.draw() if page.draw else str(self._app.dispatch_request()))
        for label, url in page.offers.items():
            if self._links.file_at(url):
                drawn.offer(label, url)
        for url in page.scripts:
            drawn.add_script(url)
        return drawn.finished(cache(partial(self._links.relative, page=file)), "/search")

    def _page(self, url: str, file: str, draw: Callable[[], str] | None = None) -> _Page:
        self._links.add(url, file)
        self._pages[file] = _Page(url, draw)
        return self._pages[file]

    def _file(self, url: str, file: str, content: bytes) -> None:
        self._links.add(url, file)
        self._output.write(file, content)

    def _clip(self, page: str, session: str, step: Step, sound: Soundtrack) -> str:
        """Publish a step's sound, and return the link to it from a page."""
        clip = sound.read(step)
        file = f"sounds/{digest(session)}/{sha256(clip).hexdigest()[:16]}.ogg"
        self._output.write(file, clip)
        return between(page, file)

    def _plan_entrance(self) -> None:
        for name in (*_ASSETS, *(VOICE_SCRIPTS if self._audience.grant.voices else ())):
            content = (files("api.web") / "static" / name).read_bytes()
            self._file(static(name), f"static/{name}", content)
        entries = self._audience.entries
        catalogue = partial(render_template, "catalogue.html", entries=entries, shelf="real")
        self._page(url_for("pages.catalogue"), "index.html", catalogue)
        search = partial(render_template, "search.html")
        scripts = self._page(url_for("pages.search"), "search.html", search).scripts
        scripts.append(static("search.js"))

    def _plan_campaign(self, campaign: Campaign) -> None:
        g.campaign, folder = campaign, f"campaigns/{slug(campaign.name)}"
        overview = self._page(within("campaign_pages.overview"), f"{folder}/index.html")
        overview.offers = self._campaign_book(f"{folder}/book.html", campaign, overview)
        for page in ("cast", *["disputes"] * bool(campaign.disputed)):
            self._page(within(f"campaign_pages.{page}"), f"{folder}/{page}.html")
        for order, leaf in _orders(campaign):
            self._page(within("campaign_pages.timeline", order=order), f"{folder}/{leaf}.html")
        for who in campaign.ledger.sheets:
            name, stem = who.name, f"{folder}/characters/{slug(who.name)}"
            sheet = self._page(within("campaign_pages.character", character=name), f"{stem}.html")
            url = within("photographs.show_campaign_character", character=name)
            self._picture(url, campaign.photograph(who))
            if who.role == "character":
                sheet.offers = self._campaign_book(f"{stem}-book.html", campaign, sheet, name)
                for order, leaf in _orders(campaign):
                    url = within("campaign_pages.timeline", order=order, **{"with": name})
                    self._page(url, f"{stem}-{leaf}.html")
        ledger = campaign.ledger
        for thing in (
            *ledger.histories,
            *(note for note in ledger.notes if note not in ledger.sheets),
        ):
            url = within("campaign_pages.memento", memento=thing.name)
            if self._links.file_at(url):  # a place may have the name of a thing
                continue
            self._page(url, f"{folder}/objects/{slug(thing.name)}.html")
            if photograph := campaign.photograph(thing):
                url = within("photographs.show_campaign_memento", memento=thing.name)
                self._picture(url, photograph)
        self._plan_search_of_notes(campaign, f"{folder}/words.js")

    def _plan_search_of_notes(self, campaign: Campaign, file: str) -> None:
        notes = []
        for subject, history in campaign.ledger.described.items():
            kind = "character" if subject in campaign.ledger.sheets else "memento"
            page = self._links.file_at(within(f"campaign_pages.{kind}", **{kind: subject.name}))
            label = f"{campaign.name}, {subject.name}"
            notes.append({"label": label, "href": page, "text": searched_text(subject, history)})
        if notes:
            self._file(f"/{file}", file, b"searchNotes(%b);\n" % json.encode(notes))
            self._pages["search.html"].scripts.append(f"/{file}")

    def _plan_session(self, session: Session) -> None:
        replay, folder = self._audience.replay(session), f"sessions/{digest(session.id)}"
        scope, campaign = self._audience.scope(replay), self._campaign_of(replay)
        here = partial(url_for, id=session.id)
        player = self._plan_replay(session, folder)
        story = self._session_book(f"{folder}/book.html", scope, self._ways_from(replay))
        for order, leaf in _orders(scope):
            self._page(here("pages.timeline", order=order), f"{folder}/{leaf}.html").offers = story
        if scope.disputed:
            self._page(here("pages.disputes"), f"{folder}/disputes.html")
        # What only a world lists is the same in every session, so only the campaign has its page.
        cast = [who for who in scope.ledger.sheets if session.id in who.sessions]
        things = {t: own for t, own in scope.ledger.histories.items() if scope.own_name(t)}
        if campaign:
            self._link_to_campaign(here("redirects.to_campaign"), campaign, "overview")
            held = {thing for who in cast for thing in scope.ledger.sheets[who].items}
            for thing in sorted(held.difference(things), key=lambda thing: thing.name):
                url = here("pages.memento", memento=segment(thing.name))
                self._link_to_campaign(url, campaign, "memento", memento=thing.name)
        for who in cast:
            stem = f"{folder}/characters/{slug(who.name)}"
            is_edited = self._is_edited(scope, who.name)
            if page := self._plan_member(scope, "character", who, f"{stem}.html", is_edited):
                ways = [(f"Back to {who.name}", page.url)]
                page.offers = self._session_book(f"{stem}-book.html", scope, ways, who.name)
        for thing in things:
            self._plan_member(scope, "memento", thing, f"{folder}/objects/{slug(thing.name)}.html")
        listed = {"cast": cast, "things": list(things.values())}
        draw = partial(render_template, "contents.html", replay=replay, **listed)
        contents = self._page(f"/{folder}/cast.html", f"{folder}/cast.html", draw)
        player.offers = {"Cast": contents.url, **story}

    def _plan_replay(self, session: Session, folder: str) -> _Page:
        """Plan the page that replays a session, its recording, and its part of the search index."""
        replay, file = self._audience.replay(session), f"{folder}/index.html"
        player = self._page(url_for("replay.show", id=session.id, step=0), file)
        self._links.add(player.url, file, _step_numbers(replay))
        game = replay.header.game
        style = game_style(game).encode()
        self._file(url_for("replay.style", game=game), f"static/{slug(game)}.css", style)
        steps, words = f"{folder}/recording.js", f"{folder}/words.js"
        for script, page in ((steps, player), (words, self._pages["search.html"])):
            self._links.add(f"/{script}", script)
            page.scripts.append(f"/{script}")

        def make() -> None:
            relative = cache(partial(self._links.relative, page=file))
            with self._visiting(player.url):
                sound, locate = self._audience.sound(replay), partial(self._clip, file)
                self._output.write(
                    steps, recording(session, replay, relative, sound, locate).encode()
                )
                self._output.write(words, session_words(replay, folder))

        def sources() -> object:
            return self._audience.sources(session.id), self._links.within(player.url)

        self._parts.append(_Part(file, make, sources))
        return player

    def _plan_member(
        self,
        scope: Campaign,
        subject: Subject,
        identity: Identity,
        file: str,
        has_book: bool = False,
    ) -> _Page | None:
        """Plan a session's page about a person or thing, its photograph and its campaign link.

        In a long chat the name leads to the campaign's page, unless it has a book to offer.
        """
        [summary], table_name = scope.summaries, scope.table_name(identity)
        campaign = scope.replay and self._campaign_of(scope.replay)

        def address(endpoint: str, name: str) -> str:
            values: dict[str, Any] = {"id": summary.session, subject: name}
            return url_for(endpoint, **values)

        page, own = None, address(f"pages.{subject}", id_of(table_name))
        named = {subject: identity.name}
        is_spared = self._is_long(scope) and not has_book
        if campaign and is_spared and (found := self._file_in(campaign, subject, **named)):
            self._links.add(own, file := found)
        else:
            page = self._page(own, file)
        for name in (identity.name, *identity.names.get(summary.session, ())):
            for part in (id_of(name), segment(name)):
                if not self._links.file_at(url := address(f"pages.{subject}", part)):
                    self._links.add(url, file)
        url = address(f"photographs.show_{subject}", id_of(table_name))
        self._picture(url, self._audience.portrait(scope, identity))
        if campaign:
            url = address("redirects.to_campaign", scope.own_name(identity) or identity.name)
            self._link_to_campaign(url, campaign, subject, **named)
        return page

    def _campaign_of(self, replay: Replay) -> Campaign | None:
        name = replay.header.campaign
        return self._audience.campaign(name) if name and self._audience.campaigns else None

    def _file_in(self, campaign: Campaign, page: str, **values: str) -> str | None:
        g.campaign = campaign
        return self._links.file_at(within(f"campaign_pages.{page}", **values))

    def _link_to_campaign(self, url: str, campaign: Campaign, page: str, **values: str) -> None:
        if file := self._file_in(campaign, page, **values):
            self._links.add(url, file)

    def _picture(self, url: str, photograph: tuple[str, str] | None) -> None:
        if photograph is None:
            return
        if photograph[1] not in self._pictures:
            picture, media_type = self._audience.archive.picture(*photograph)
            self._pictures[photograph[1]] = file = f"pictures/{picture_name(picture, media_type)}"
            self._output.write(file, picture)
        self._links.add(url, self._pictures[photograph[1]])

    # Books. Each method returns the link to offer, which leads nowhere if there is no story.

    def _campaign_book(
        self, file: str, campaign: Campaign, origin: _Page, character: str | None = None
    ) -> dict[str, str]:
        """Plan a whole book, or else a table of contents that leads into the sessions' stories."""
        url = f"/{file}" if character else within("books.campaign_book")
        if self._is_worth_a_book(campaign, character):
            ways = [(f"Back to {character or campaign.name}", origin.url)]
            self._parts.append(_Part(file, partial(self._bind, file, campaign, character, ways)))
            self._books[url] = file
        elif scenes := [s for s in campaign.scenes() if character in (None, *s.characters)]:

            def contents() -> str:
                g.campaign = campaign
                told = defaultdict(list)
                for scene in scenes:
                    told[campaign.evenings.at(scene.session, scene.step)].append(scene)
                values = {"character": character, "told": told, "story_of": _story_of}
                return render_template("story_contents.html", campaign=campaign, **values)

            self._page(url, file, contents)
        return {"Read the story": url}

    def _session_book(
        self, file: str, scope: Campaign, ways: Ways, character: str | None = None
    ) -> dict[str, str]:
        if character and not self._is_worth_a_book(scope, character):
            return {}
        [summary] = scope.summaries

        def sources() -> object:
            return self._audience.sources(summary.session), ways

        # In a chat, what belongs in a character's story depends on who else is in the campaign.
        stands_alone = summary.seated or not character
        make = partial(self._bind, file, scope, character, ways)
        self._parts.append(_Part(file, make, sources if stands_alone else None))
        if character:
            self._books[f"/{file}"] = file
        else:
            self._links.add(f"/{file}", file)
        return {"Read the story": f"/{file}"}

    def _ways_from(self, replay: Replay) -> Ways:
        """List the pages that a session's story leads to."""
        ways = [("Replay", url_for("replay.show", id=replay.session))]
        if not (campaign := self._campaign_of(replay)):
            return [*ways, ("Catalogue", url_for("pages.catalogue"))]
        g.campaign, told = campaign, [id for id in campaign.titles if id in self._audience.sessions]
        place = told.index(replay.session)
        return [
            *((f"‹ {campaign.titles[id]}", _story_of(id)) for id in told[:place][-1:]),
            (campaign.name, within("campaign_pages.overview")),
            *ways,
            *((f"{campaign.titles[id]} ›", _story_of(id)) for id in told[place + 1 :][:1]),
        ]

    def _is_long(self, scope: Campaign) -> bool:
        """Whether the scope is a long chat, or a chat in a campaign that is one."""
        if all(summary.seated for summary in scope.summaries):
            return False
        whole = (scope.replay and self._campaign_of(scope.replay)) or scope
        return sum(summary.step for summary in whole.summaries if not summary.seated) > _LONG_CHAT

    def _is_worth_a_book(self, scope: Campaign, character: str | None) -> bool:
        cast = sum(who.role == "character" for who in scope.ledger.sheets)
        is_cheap = not self._is_long(scope) and (cast <= _MOST_BOOKS or not character)
        return is_cheap or self._is_edited(scope, character)

    def _is_edited(self, scope: Campaign, character: str | None) -> bool:
        archive, replay = self._audience.archive, scope.replay
        holder: m.Holder = "session" if replay else "campaign"
        with suppress(NotFound):
            if archive.manuscripts.of(holder, replay.session if replay else scope.name).revisions:
                revisions = Manuscript(archive, scope, character).revisions.values()
                edits = [edit for revised in revisions for edit in revised.edits]
                # The sessions' stories show the edits that hold in every book.
                return (
                    not all(map(_holds_everywhere, edits)) if self._is_long(scope) else bool(edits)
                )
        return False

    def _bind(self, file: str, scope: Campaign, character: str | None, ways: Ways) -> None:
        archive = self._audience.archive
        voices = self._audience.grant.voices and partial(self._clip, file)
        # A character who is only spoken of in a session can be found only from its replay.
        subject = (character and scope.replay) or scope
        try:
            bound = book(archive, subject, character, format="html", server=SERVER, voices=voices)
        except NotFound:
            if not character:
                raise
            return
        replay_at = cache(partial(self._links.replay_at, page=file))
        links = [(label, self._links.relative(url, file) or "") for label, url in ways]
        scenes = (scene.step for scene in scope.summaries[0].scenes) if scope.replay else ()
        self._output.write(file, static_book(bound.content, replay_at, links, scenes))


def _holds_everywhere(edit: m.Edit) -> bool:
    if isinstance(edit, m.Cut | m.Reworded):
        return is_shared(edit.at) and len(set(edit.at.sessions)) == 1
    return isinstance(edit, m.Restored)


def _story_of(session: str) -> str:
    return f"/sessions/{digest(session)}/book.html"


def _step_numbers(replay: Replay) -> Numbering:
    numbers = {step.id: number for number, step in enumerate(replay.steps, 1)}
    return lambda step: numbers.get(step) or int(step)


def _orders(scope: Campaign) -> list[tuple[str, str]]:
    """List a timeline's orders and their files. Without dates in the story, the two are one."""
    return [("table", "timeline"), *[("story", "timeline-story")] * scope.has_story_dates]
