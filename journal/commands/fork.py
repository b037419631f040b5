"""What-ifs."""

from msgspec.structs import replace

from journal import limits
from journal.commands.import_log import header_from
from journal.games import require_installed
from journal.session.aggregate import Session
from journal.session.replay import Replay
from journal.session.repository import Sessions


def fork(
    sessions: Sessions, replay: Replay, title: str | None = None, new_id: str | None = None
) -> Session:
    """A what-if from the replay's step. It copies its events, so it needs no parent to be read."""
    require_installed(replay.header.game)
    suffix = f" (what if, from step {replay.step})"
    title = title or replay.header.title[: limits.TITLE_CHARACTERS - len(suffix)] + suffix
    header = replay.header
    checked = header_from({"title": title, "game": header.game, "players": header.players})
    steps, tables = replay.steps[: replay.step], replay.tables[1 : replay.step + 1]
    header = replace(header, title=checked.title)
    return sessions.open(header, steps, tables, digest=None, parent=replay.session, new_id=new_id)
