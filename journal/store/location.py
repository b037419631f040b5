"""Which database a setting names."""

import os
import re
from pathlib import Path

from journal.errors import Unavailable
from journal.store.database import Database

# This matches a URL or libpq's keywords. Taken for a file's name, they could expose a password.
_OTHER_ADDRESS = re.compile(r"[A-Za-z][\w+:]+?:(?=/)|(host|port|dbname|user|password|service) ?=")
_POSTGRES = ("postgresql://", "postgres://")


def open_database(location: str | os.PathLike[str] | None) -> Database:
    name = _name(location)
    # Imported late, since the PostgreSQL driver is slow to load.
    if name.startswith(_POSTGRES):
        from journal.store.postgres import Postgres

        return Postgres(name)
    if other := _OTHER_ADDRESS.match(name):
        raise Unavailable(
            f"“{other[0]}…” is not a database that Tuonela knows: "
            "give a postgresql:// URL, or the path of an SQLite file"
        )
    from journal.store.sqlite import Sqlite

    return Sqlite(Path(name).expanduser())


def file_of(location: str | os.PathLike[str] | None) -> Path:
    return Path(_name(location)).expanduser().resolve()


def settled(location: str | os.PathLike[str] | None) -> str:
    """Name the database in a way that no change of working folder or settings affects."""
    name = _name(location)
    return name if name.startswith(_POSTGRES) else str(file_of(name))


def may_exist(location: str | os.PathLike[str] | None) -> bool:
    """Return False if opening it would make a new file."""
    name = _name(location)
    return name.startswith(_POSTGRES) or Path(name).expanduser().is_file()


def _name(location: str | os.PathLike[str] | None) -> str:
    return os.fspath(location or os.environ.get("TUONELA_DATABASE") or default_path()).strip()


def default_path() -> Path:
    from platformdirs import user_data_path

    return user_data_path("tuonela", appauthor=False) / "archive.db"
