"""The `eventsourcing` library as it comes. Run as a module, it serves a bare Flask route."""

import sys
from typing import Any
from uuid import UUID

from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, event
from flask import Flask, request
from psycopg.conninfo import conninfo_to_dict
from waitress import serve


class Tally(Aggregate):
    def __init__(self) -> None:
        self.moves = 0

    @event("Moved")
    def move(self, character: str, reason: str) -> None:
        self.moves += 1


def application(url: str) -> Application[UUID]:
    """Its tables go beside ours, under the application's own name, or in a file of their own."""
    if not url.startswith("postgresql:"):
        return Application(
            {"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": f"{url}.library"}
        )
    parts = {"password": "unused", **conninfo_to_dict(url)}
    settings = {f"POSTGRES_{key.upper()}": str(value) for key, value in parts.items()}
    return Application(
        {"PERSISTENCE_MODULE": "eventsourcing.postgres", "POSTGRES_POOL_SIZE": "8", **settings}
    )


def saved(library: Application[UUID], events: int) -> UUID:
    tally = Tally()
    for _ in range(events - 1):
        tally.move("Harold", "scene")
    library.save(tally)
    return tally.id


def _serve(url: str, port: int) -> None:
    library, app = application(url), Flask(__name__)

    @app.post("/moves")
    def move() -> tuple[dict[str, Any], int]:
        tally = Tally()
        tally.move(request.json["text"], "scene")
        library.save(tally)
        return {"id": str(tally.id)}, 201

    serve(app, host="127.0.0.1", port=port, threads=8)


if __name__ == "__main__":
    _serve(sys.argv[1], int(sys.argv[2]))
