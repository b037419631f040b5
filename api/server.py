"""Serving the application."""

import logging
import signal
import sys
from collections.abc import Callable
from contextlib import closing

from waitress.server import create_server

from api.app import create_app
from api.tokens import Tokens
from api.workshop import QUEUE, WORKERS
from api.workshop.messages import Setup
from api.workshop.queue import Workshop
from journal import Archive, TuonelaError
from projections.indexes.upkeep import renew_meanwhile

_THREADS = 8
_FORWARDED = {"x-forwarded-proto", "x-forwarded-host"}


def serve(
    archive: Archive,
    host: str,
    port: int,
    owner_token: str | None,
    say: Callable[[str], None],
    *,
    proxy: str | None = None,
    workers: int = WORKERS,
    queue: int = QUEUE,
) -> None:
    """Runs until it is interrupted."""
    start_logging()
    setup = Setup(archive.location, archive.cache_megabytes, owner_token)
    workshop = Workshop(setup, workers, queue)
    try:
        server = create_server(
            create_app(archive, owner_token, workshop=workshop),
            host=host,
            port=port,
            threads=_THREADS + workshop.capacity,  # a job's request waits in a thread
            channel_request_lookahead=1,  # to notice when its caller has gone
            connection_limit=500,
            asyncore_use_poll=True,
            ident="Tuonela",
            trusted_proxy=proxy,
            trusted_proxy_headers=_FORWARDED if proxy else set(),
        )
    except (OSError, ValueError) as error:
        raise TuonelaError(f"Cannot listen on {host}:{port}: {error}") from None
    bound = getattr(server, "effective_port", None) or server.effective_listen[0][1]  # type: ignore[union-attr]
    shown = "127.0.0.1" if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    address = f"http://{shown}:{bound}"
    say(f"Serving {archive.name} at {address}")
    if not owner_token:
        say(_welcome(Tokens(archive), address))
    renew_meanwhile(archive)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with closing(workshop):
        server.run()


def start_logging() -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s", level=logging.WARNING)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)


def _welcome(tokens: Tokens, address: str) -> str:
    if any(grant.role == "owner" for grant in tokens.grants()):
        return "To sign in again, use your link, or make a new one: tuonela token issue owner"
    _, token = tokens.issue("owner")
    return f"Sign in, and keep this link; it is shown only once:\n{address}/signin?token={token}"
