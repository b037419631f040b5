"""`tuonela propose`: what a record seems to say, and the archivist's answers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from textwrap import fill, shorten

import click
from msgspec import to_builtins

from api.cli.options import author_option, json_option, open_archive
from api.cli.subjects import SessionOrCampaign
from api.cli.terminal import progress, show, show_json, stage, tell
from journal import Amended
from journal.markup import Draft, Row
from journal.plurals import plural
from projections import Campaign, open_campaign
from projections.campaign.opening import open_scope
from projections.indexes.catalogue import Catalogue
from projections.model.text import one_line
from projections.session.amendments import marked_step, preview
from projections.suggestions import answering, finding
from projections.suggestions.kinds import Death, GameMaster, Plays, Run, Suggestion
from projections.suggestions.marking_up import add_to_rows
from projections.suggestions.review import COUNTED_AS, in_words

_WIDTH = 100
_MOST_LISTED, _MOST_DEATHS = 8, 5  # of those that wait
_MOST_NAMED = 12  # parts that were accepted


@click.command(cls=SessionOrCampaign)
@click.option("--game", help="First make a session of this game from the notes.")
@click.option("--players", default="", help="That game's players, with commas between.")
@click.option("--kind", type=click.Choice(list(COUNTED_AS)), help="List all that wait of a kind.")
@click.option("--accept", is_flag=True, help="Take the strong suggestions. The rest wait.")
@click.option("--undo", is_flag=True, help="Take back all that the last --accept took.")
@click.option("--yes", metavar="ID", multiple=True, help="Accept this suggestion.")
@click.option("--no", metavar="ID", multiple=True, help="Reject this suggestion for good.")
@author_option
@json_option
def propose(
    session: str | None,
    campaign: str | None,
    game: str | None,
    players: str,
    kind: str | None,
    accept: bool,
    undo: bool,
    yes: tuple[str, ...],
    no: tuple[str, ...],
    author: str,
    as_json: bool,
) -> None:
    """Find who plays whom, table talk, scenes, deaths and things."""
    if bool(kind) + accept + undo + bool(yes or no) > 1:
        raise click.UsageError("Give only one of --kind, --accept, --undo, and --yes or --no.")
    if game and (session is None or undo or yes or no):
        raise click.UsageError("--game is for one SESSION, and not with --undo, --yes or --no.")
    if both := set(yes) & set(no):
        raise click.UsageError(f"{min(both)} has both --yes and --no.")
    archive = open_archive()
    scope = _open(session, game, players) if session else open_campaign(archive, campaign or "")
    if undo:
        with progress("Taking back") as report:
            count = answering.take_back(archive, scope, author=author, progress=report)
        tell(f"Took back {plural(count, 'suggestion')}.")
        return
    if yes or no:
        _answer(scope, yes, no, author)
        return
    with progress("Reading"):
        found, notices = finding.suggest(archive, scope, stage)
    for notice in notices:
        tell(f"warning: {notice}")
    if accept:
        found = _accept(scope, found, author)
    found = [own for own in found if kind in (None, own.kind)]
    if as_json:
        show_json(_session_json(scope, found) if scope.is_session else found)
    elif scope.replay and scope.replay.game.has_seats and not kind:
        _list_rows(scope, found)
    else:
        _list(scope, found, in_full=bool(kind))


def _open(wanted: str, game: str | None, players: str) -> Campaign:
    archive = open_archive()
    session = Catalogue(archive).find(wanted)
    if game:
        session = archive.adopt(session, game, players.split(",")).session
        tell(f"The game of {game} is session {session}, and the notes are withdrawn")
    return open_scope(archive, archive.replay(session))


def _answer(scope: Campaign, yes: Sequence[str], no: Sequence[str], author: str) -> None:
    """Answer in the order of play, since a move may need those before it."""
    archive = open_archive()
    steps = {id: finding.find(archive, scope, id).step for id in (*yes, *no)}
    for id in sorted(steps, key=steps.__getitem__):
        suggestion = finding.find(archive, scope, id)
        if id in yes:
            answering.accept(archive, scope, suggestion, author=author)
        else:
            answering.reject(archive, scope, suggestion, author=author)
        tell(f"{'Accepted' if id in yes else 'Rejected'}: {one_line(suggestion.describe())}")


def _accept(scope: Campaign, found: list[Suggestion], author: str) -> list[Suggestion]:
    """Accept the strong suggestions, say what was done, and return those that wait."""
    archive = open_archive()
    with progress("Accepting") as report:
        batch = answering.accept_strong(archive, scope, found, author=author, progress=report)
    named = list(finding.with_words(archive, _worth_naming(batch.accepted)))
    if batch.accepted:
        tell(_wrapped(f"Accepted {_counted(batch.accepted)}."))
        if cast := [own.describe() for own in named if not isinstance(own, Death)]:
            tell(_wrapped(". ".join(cast) + ".", indent="  "))
        for death in (own for own in named if isinstance(own, Death)):
            tell(f"  {one_line(death.describe())}: {_place(scope, death)}")
        tell("To take all of that back, give --undo in place of --accept.")
    elif found:
        tell("Nothing was strong enough to accept.")
    for cause, count in Counter(cause for _, cause in batch.refused).items():
        tell(f"warning: {plural(count, 'suggestion')} could not be accepted: {cause}")
    taken = {suggestion.id for suggestion in batch.accepted}
    return list(finding.with_words(archive, (own for own in found if own.id not in taken)))


def _worth_naming(accepted: Sequence[Suggestion]) -> list[Suggestion]:
    """Every death is named, since a false one is the worst mistake."""
    cast = [own for own in accepted if isinstance(own, GameMaster | Plays)]
    return cast[:_MOST_NAMED] + [own for own in accepted if isinstance(own, Death)]


def _list(scope: Campaign, found: Sequence[Suggestion], *, in_full: bool) -> None:
    if not found:
        tell("Nothing waits.")
        return
    shown = found if in_full else _most_useful(found)
    tell(_wrapped(f"Waiting: {_counted(found)}."))
    for suggestion in shown:
        words, strength = suggestion.evidence[0], "strong" if suggestion.strong else "      "
        show(
            f"{suggestion.id}  {suggestion.score:.2f} {strength}  {one_line(suggestion.describe())}"
        )
        said = f"{words.speaker}: {words.text}" if words.speaker else words.text
        show(f"    {_place(scope, suggestion)}: {shorten(one_line(said), _WIDTH, placeholder='…')}")
    if len(shown) < len(found):
        tell(f"To list all of one kind, give --kind, as in --kind '{found[-1].kind}'.")
    _say_how_to_answer(scope, found)


def _most_useful(found: Sequence[Suggestion]) -> list[Suggestion]:
    """Choose a screenful, in which nothing crowds out the likeliest deaths."""
    deaths = [own for own in found if isinstance(own, Death)][:_MOST_DEATHS]
    others = [own for own in found if not isinstance(own, Death | Run)]
    return sorted(deaths + others[: _MOST_LISTED - len(deaths)], key=finding.place_of_kind)


def _list_rows(scope: Campaign, found: Sequence[Suggestion]) -> None:
    """List a game's notes in order, each with its moves, or with why it has none."""
    waiting = {suggestion.step: suggestion for suggestion in found}
    for row in _rows(scope, found):
        suggestion, doubt = waiting.get(row.number), "" if row.proposed.sure else "not sure: "
        lines = [doubt + (e.text or f"({e.kind})") for e in row.proposed.edits if suggestion]
        if lines := lines + [f"not proposed: {cause}" for cause in row.proposed.doubts]:
            show(f"{row.number:4}  {one_line(row.stored.text)}")
            for line in (*lines, *([f"id {suggestion.id}"] if suggestion else [])):
                show(f"        {one_line(line)}")
    tell(f"Waiting: {_counted(found)}." if found else "There is nothing to propose.")
    if found:
        _say_how_to_answer(scope, found)


def _say_how_to_answer(scope: Campaign, found: Sequence[Suggestion]) -> None:
    if strong := sum(suggestion.strong for suggestion in found):
        tell(f"Give --accept to take the {plural(strong, 'strong suggestion')}.")
    page = "the campaign's Review page" if scope.name else "the session's Mark up page"
    tell(f"Answer with --yes ID or --no ID, or on {page} in tuonela serve.")


def _session_json(scope: Campaign, found: Sequence[Suggestion]) -> object:
    """Give the amendment if one was just stored, and otherwise a row for each step."""
    [session] = scope.titles
    latest = open_archive().replay(session)
    if scope.replay and scope.replay.revision != latest.revision:
        return preview(Amended(scope.replay, latest, stored=True))
    by_step: dict[int, list[Suggestion]] = defaultdict(list)
    for suggestion in found:
        by_step[suggestion.step].append(suggestion)
    return [
        to_builtins(marked_step(latest, row)) | {"suggestions": by_step[row.number]}
        for row in _rows(scope, found)
    ]


def _rows(scope: Campaign, found: Sequence[Suggestion]) -> list[Row]:
    session = open_archive().session(scope.summaries[0].session)
    rows = Draft(session).rows(1, session.latest.step)
    add_to_rows(session.latest, rows, found)
    return rows


def _place(scope: Campaign, suggestion: Suggestion) -> str:
    title = "" if scope.is_session else f"{one_line(scope.titles[suggestion.session])}, "
    return f"{title}step {suggestion.step}"


def _counted(suggestions: Iterable[Suggestion]) -> str:
    counts = Counter(own.kind for own in sorted(suggestions, key=finding.place_of_kind))
    return in_words(counts)


def _wrapped(text: str, indent: str = "") -> str:
    return fill(one_line(text), _WIDTH, initial_indent=indent, subsequent_indent="  ")
