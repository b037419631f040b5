"""A character's sheet as one printed page: each game's own part, and what they carry."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from journal import Archive, Replay
from journal.engine.names import listed
from journal.errors import check_choice
from journal.filenames import file_name
from projections.campaign.cast import Identity
from projections.campaign.ledger import Tie
from projections.campaign.opening import open_scope
from projections.campaign.scope import Campaign
from projections.campaign.summary import SessionSummary
from projections.games import LENSES, PLAIN
from projections.lens import Json, Lens, Printed
from projections.model.facts import Counters
from projections.model.text import one_line
from projections.publishing.formats import PAPERS, Paper, RenderedBook
from projections.publishing.layout import for_print
from projections.story.turns import runs

_PORTRAIT = "portrait.jpg"
_MOST_LISTED = 120  # no page holds more
_MOST_VIEWS = 4
_LONGEST_WORDS = 400


def printed_sheet(
    archive: Archive,
    subject: Replay | Campaign,
    character: str,
    *,
    paper: Paper = "a4",
    photograph: tuple[str, str] | None = None,
) -> RenderedBook:
    """Typeset a sheet. `photograph` is a stream and a hash, for a character with no portrait."""
    # Typst is slow to load, and most commands do without it.
    from projections.publishing.typesetting import typeset

    check_choice("paper", paper, PAPERS)
    campaign = open_scope(archive, subject) if isinstance(subject, Replay) else subject
    campaign.require_whole()
    source = campaign.title
    if not campaign.is_session:
        source += f", as of “{campaign.summaries[-1].title}”"
    who = campaign.character(character)
    photograph = campaign.photograph(who) or photograph
    pictures = {_PORTRAIT: for_print(archive.picture(*photograph)[0])} if photograph else {}
    page = _page(campaign, who) | {"source": source, "portrait": photograph and _PORTRAIT}
    content, missing = typeset("sheet", page, pictures, paper)
    return RenderedBook(content, "application/pdf", file_name(who.name, "pdf"), missing)


def _page(campaign: Campaign, who: Identity) -> Json:
    sheet = campaign.sheet_of(who)
    games = list(_games(campaign, who))
    parts = [lens.printed(own) for _, lens, own in games]
    counters, always = Counters(), [(name, 0) for part in parts for name in part.counters]
    for name, amount in (*sheet.counters.items(), *always):
        counters.count(name, amount)
    notes = {
        campaign.identities.meant("object", summary.session, name): note
        for (summary, _, _), part in zip(games, parts, strict=True)
        for name, note in part.item_notes.items()
    }
    items = Counter(campaign.ledger.sheets[who].items)
    doubts = [field.replace("_", " ") for *_, own in games for field in own.get("uncertain", ())]
    about = (
        sheet.player and f"played by {sheet.player}",
        sheet.status != "active" and sheet.status,
        doubts and f"uncertain: {listed(doubts)}",
    )
    return {
        "name": who.name,
        "about": " · ".join(str(remark) for remark in about if remark),
        "parts": [
            _part(part, summary.title if len(campaign.summaries) > 1 else "")
            for (summary, _, _), part in zip(games, parts, strict=True)
            if part.words or part.tracks or part.numbers
        ],
        "counters": _cut([(name, f"{value:,}") for name, value in counters.as_dict().items()]),
        "items": _cut(
            [
                (item.name + (f" ×{n}" if n > 1 else ""), notes.get(item, ""))
                for item, n in items.items()
            ]
        ),
        "bonds": _ties(sheet.ties, "bond"),
        "rivalries": _ties(sheet.ties, "rivalry"),
        "credits": " ".join(filter(None, (lens.credit for _, lens, _ in games))),
    }


def _games(campaign: Campaign, who: Identity) -> Iterable[tuple[SessionSummary, Lens[Any], Json]]:
    """Yield the character's last session in each game, with its lens and their state in it."""
    own = campaign.ledger.sheets[who].latest
    last = {
        summary.entry["game"]: summary for summary in campaign.summaries if summary.session in own
    }
    for game, summary in last.items():
        lens = PLAIN if summary.entry["needs"] else LENSES.get(game, PLAIN)
        yield summary, lens, own[summary.session]


def _part(part: Printed, title: str) -> Json:
    return {
        "title": title,
        "words": [(label, _styled(text)) for label, text in part.words.items()],
        "tracks": part.tracks,
        "numbers": _cut(list(part.numbers.items())),
    }


def _ties(ties: list[Tie], kind: str) -> Json:
    def views(tie: Tie) -> list[object]:
        return [(view.by, _styled(view.text)) for view in tie.views[-_MOST_VIEWS:]]

    return _cut([(listed(tie.others), views(tie)) for tie in ties if tie.kind == kind])


def _cut(entries: Sequence[object]) -> Json:
    return {"entries": entries[:_MOST_LISTED], "count": len(entries)}


def _styled(markdown: str) -> object:
    line = one_line(markdown)
    return [*runs(line if len(line) <= _LONGEST_WORDS else f"{line[:_LONGEST_WORDS].rstrip()}…")]
