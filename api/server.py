"""Serving the application."""

import signal
import sys
from collections.abc import Callable
from contextlib import closing
from wsgiref.types import WSGIApplication

from waitress.server import create_server

from api.addresses import PublicAddress, behind_proxies, local_address, published_at
from api.app import create_app
from api.jobs import JobRunner, start_logging
from api.tokens import Tokens
from journal import Archive, TuonelaError
from journal.limits import QUEUE, WORKERS
from projections.indexes.upkeep import renew_meanwhile

_THREADS = 8
_REPLY_BYTES = 16 * 2**20  # a longer one waits in a temporary file, which a full disk refuses


def serve(
    archive: Archive,
    host: str,
    port: int,
    owner_token: str | None,
    say: Callable[[str], None],
    *,
    proxy: str | None = None,
    public_url: str | None = None,
    workers: int = WORKERS,
    queue: int = QUEUE,
) -> None:
    """Serve the archive until the process is interrupted."""
    start_logging()
    jobs = JobRunner(archive, workers, queue)
    app: WSGIApplication = create_app(archive, owner_token, jobs=jobs)
    if public := PublicAddress.read(public_url) if public_url else None:
        app = published_at(public, app)
    if proxy:
        app = behind_proxies(proxy, app)
    try:
        server = create_server(
            app,
            host=host,
            port=port,
            threads=_THREADS + jobs.capacity,  # a job's request waits in a thread
            channel_request_lookahead=1,  # to notice when its caller has gone
            outbuf_overflow=_REPLY_BYTES,
            connection_limit=500,
            asyncore_use_poll=True,
            ident="Tuonela",
            clear_untrusted_proxy_headers=False,  # only `behind_proxies` reads them
        )
    except (OSError, ValueError) as error:
        raise TuonelaError(f"Cannot listen on {host}:{port}: {error}") from None
    sockets = getattr(server, "effective_listen", None)
    bound = sockets[0] if sockets else (server.effective_host, server.effective_port)  # type: ignore[union-attr]
    address = local_address(host, *bound)
    say(f"Serving {archive.name} at {address}" + (f", as {public}" if public else ""))
    if not owner_token:
        say(_welcome(Tokens(archive), str(public or address)))
    renew_meanwhile(archive)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with closing(jobs):
        server.run()


def _welcome(tokens: Tokens, address: str) -> str:
    if any(grant.role == "owner" for grant in tokens.grants()):
        return "To sign in again, use your link, or make a new one: tuonela token issue owner"
    _, token = tokens.issue("owner")
    return f"Sign in, and keep this link; it is shown only once:\n{address}/signin?token={token}"
