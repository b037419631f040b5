"""Pictures, each kept by its hash beside the stream that attached it."""

from hashlib import sha256

from journal.errors import Damaged
from journal.store.database import Database, Sql

_PNG = b"\x89PNG"


def save(sql: Sql, stream: str, digest: str, picture: bytes) -> None:
    statement = "INSERT INTO photographs (session, digest, picture) VALUES (?, ?, ?)"
    sql.run(f"{statement} ON CONFLICT DO NOTHING", stream, digest, picture)


def load(database: Database, stream: str, digest: str) -> bytes:
    if (picture := unchecked(database, stream, digest)) is None:
        raise Damaged(f"Photograph {digest} of {stream} is missing")
    if sha256(picture).hexdigest() != digest:
        raise Damaged(f"Photograph {digest} of {stream} was altered")
    return picture


def unchecked(database: Database, stream: str, digest: str) -> bytes | None:
    statement = "SELECT picture FROM photographs WHERE session = ? AND digest = ?"
    for row in database.query(statement, stream, digest):
        return found if isinstance(found := row["picture"], bytes) else str(found).encode()
    return None


def held(database: Database, stream: str) -> list[str]:
    statement = "SELECT digest FROM photographs WHERE session = ? ORDER BY digest"
    return [row["digest"] for row in database.query(statement, stream)]


def media_type(picture: bytes) -> str:
    return "image/png" if picture.startswith(_PNG) else "image/jpeg"
