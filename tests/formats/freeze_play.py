"""Freezes answers, worlds and sound in `FORMAT/play/`: `python -m tests.formats.freeze_play`."""

import gzip
import json
from contextlib import chdir
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory

from api.tokens import Tokens
from journal import Archive, ChatOptions
from journal.maintenance.backup_format import FORMAT
from projections import accept, accept_strong, open_campaign, reject, settle, take_back
from projections.campaign.linking import link
from projections.suggestions.finding import answers_in, with_words
from projections.suggestions.kinds import Account, Death, Item, Plays, Scene, TableTalk
from projections.suggestions.record import read_evenings
from tests.formats.freeze import HERE, dump, meaning
from tests.importers import test_together
from tests.support import sound
from tests.support.pictures import picture
from tests.support.postgres import Cluster
from tests.support.web import Caller, app_for
from tests.support.worlds import hero, note, thing, world

CAMPAIGN = "Fen"


def _fill(archive, scratch):
    """Returns the token of a reader who may hear voices."""
    # This comes first, or it would be taken for a copy that shows the next evening's secrets.
    with chdir(scratch):
        _join(archive)
    options = ChatOptions(campaign=CAMPAIGN)
    [receipt] = archive.import_file(sound.transcribed(scratch), options).receipts
    archive.mark(receipt.session, 2, "private")
    archive.mark(receipt.session, 3, words="Waller", reads="Walter")
    _answer(archive, receipt.session)
    ring = thing("ring", text="Plain. %% SECRET %%")
    first = hero("Orla", ring, thing("arrow", 9), player="Ida", hp=9, picture=picture)
    notes = note("place", "The weir", "Wet."), note("handout", "SECRET plan", private=True)
    archive.import_snapshot(CAMPAIGN, world(1, first, hero("Odo", "oar"), hero("Pim"), *notes))
    later = hero("Orla", thing("arrow", 4), player="Ida", hp=3, picture=picture)
    archive.import_snapshot(CAMPAIGN, world(8, later, hero("Odo", ring, "lantern"), *notes))
    settle(archive, CAMPAIGN, "lantern", "Odo")
    link(archive, CAMPAIGN, "Orla", "Odo", apart=True)
    return Tokens(archive).issue("reader", campaign=CAMPAIGN, voices=True)[1]


def _join(archive):
    """A chat that is stored first, and then gives some of its rolls to a spoken evening."""
    options, chat = ChatOptions(campaign="The Sull"), test_together.world()
    archive.import_file(chat, options)
    spoken = Path(test_together.zoom())
    archive.import_together({spoken.name: spoken, chat.name: chat}, options)


def _answer(archive, session):
    """Answers in bulk and one by one, in both kinds of stream, and one of each taken back."""
    scope = open_campaign(archive, CAMPAIGN)
    fog, lantern, river = next(read_evenings(archive.session(session))).turns

    def made(kind, turn, **says):
        placed = {"evidence": [turn.evidence()], "session": session, "id": repr(says)}
        return next(with_words(archive, [kind(score=1, strong=True, **placed, **says)]))

    strong = [
        made(Plays, lantern, player="Ida", character="Orla"),
        made(Scene, fog, title="The fog"),
        made(Item, lantern, thing="lantern", to="Ida"),
    ]
    accept_strong(archive, scope, strong)
    accept(archive, scope, made(Account, lantern, character="Ida", about="lantern"))
    reject(archive, scope, made(Death, river, character="Ida"))
    for undone in made(TableTalk, river), made(Plays, fog, player="Noor", character="Waller"):
        take_back(archive, scope, accept(archive, scope, undone))


def play(archive, token):
    """What the archive says of answers, sheets and sound."""
    scope, reader = open_campaign(archive, CAMPAIGN), Caller(app_for(archive), token)
    [session] = scope.titles
    steps = archive.replay(session).steps
    heard = (reader.get(f"/sessions/{session}/steps/{step.id}/audio") for step in steps)
    sheets = (scope.sheet(name) for name in ("Orla", "Odo"))
    answers = (given.answers for _, given in answers_in(archive, scope))
    said = {
        "sessions": meaning(archive),
        "rests on": [step.rests_on for step in steps],
        "answers": sorted((own.accepted, [r.kind for r in own.rejected]) for own in answers),
        "sheets": [[own[k] for k in ("player", "counters", "items", "pictured")] for own in sheets],
        "apart": [sorted(who.name for who in pair) for pair in scope.identities.kept_apart],
        "ring": reader.get(f"/campaigns/{CAMPAIGN}/mementoes/ring").json["description"],
        "sound": [own.status_code == 200 and sha256(own.data).hexdigest() for own in heard],
    }
    return json.loads(json.dumps(said))


def freeze(folder):
    folder.mkdir()
    with TemporaryDirectory() as scratch, Cluster() as cluster:
        file, url = Path(scratch, "archive.db"), cluster.create_database()
        with Archive(file) as sqlite, Archive(url) as postgres:
            token = _fill(sqlite, Path(scratch))
            with (folder / "backup.zip").open("wb") as out:
                digest = sqlite.back_up(out).digest
            postgres.restore(folder / "backup.zip", links=True)
            expected = {"digest": digest, "token": token, "play": play(sqlite, token)}
        for name, content in {
            "sqlite.db": file.read_bytes(),
            "postgres.sql": dump(cluster, url),
            "expected.json": json.dumps(expected, indent=1).encode(),
        }.items():
            (folder / f"{name}.gz").write_bytes(gzip.compress(content, mtime=0))


if __name__ == "__main__":
    freeze(HERE / str(FORMAT) / "play")
