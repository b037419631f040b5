"""Serving the application, and the address at which it is reached behind a proxy."""

import re
import signal
import socket
import sys
import weakref
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from typing import Any, NamedTuple, cast
from urllib.parse import urlsplit
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from waitress.channel import HTTPChannel
from waitress.server import BaseWSGIServer, create_server
from waitress.task import WSGITask
from werkzeug.middleware.proxy_fix import ProxyFix

from api.app import create_app
from api.jobs import JobRunner, start_logging
from api.tokens import Tokens
from journal import Archive, TuonelaError
from journal.limits import QUEUE, WORKERS
from projections.indexes.upkeep import renew_meanwhile

_THREADS = 8
_REPLY_BYTES = 16 * 2**20  # a longer one waits in a temporary file, which a full disk refuses
_SHORT_REPLY_BYTES = 2**16
_PORTS = {"http": 80, "https": 443}
_HOST = re.compile(r"[\w.-]+|\[[\da-f:.]+\]")
_PREFIX = re.compile(r"(/[\w~-][\w.~-]*)*", re.ASCII)  # needs no escaping in a URL or a cookie


class PublicAddress(NamedTuple):
    scheme: str
    host: str  # with its port, unless that is the usual one
    prefix: str

    @classmethod
    def read(cls, url: str) -> "PublicAddress":
        with suppress(ValueError):
            parts = urlsplit(url.strip())
            name = (parts.hostname or "").encode("idna").decode()
            host, prefix = f"[{name}]" if ":" in name else name, parts.path.rstrip("/")
            extras = "@" in parts.netloc or parts.query or parts.fragment
            is_plain = _HOST.fullmatch(host) and _PREFIX.fullmatch(prefix) and not extras
            if parts.scheme in _PORTS and is_plain:
                port = "" if parts.port in (None, _PORTS[parts.scheme]) else f":{parts.port}"
                return cls(parts.scheme, host + port, prefix)
        raise TuonelaError(
            "The public URL should look like https://example.org or https://example.org/tuonela, "
            "with only the letters a to z, digits and - _ . ~ in its path"
        )

    def __str__(self) -> str:
        return f"{self.scheme}://{self.host}{self.prefix}"


def published_at(address: PublicAddress, app: WSGIApplication) -> WSGIApplication:
    """Treat every request as if it came to this address, whatever its headers say."""

    def published(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        path = environ["PATH_INFO"]
        if f"{path}/".startswith(f"{address.prefix}/"):  # unless the proxy took it off
            environ["PATH_INFO"] = path.removeprefix(address.prefix)
        environ["wsgi.url_scheme"] = address.scheme
        environ["HTTP_HOST"] = address.host
        environ["SCRIPT_NAME"] = address.prefix
        return app(environ, start)

    return published


def behind_proxies(proxies: str, app: WSGIApplication) -> WSGIApplication:
    """Trust X-Forwarded-Proto and -Host from these addresses, networks or names only."""
    trusted = [
        network for proxy in proxies.replace(",", " ").split() for network in _networks(proxy)
    ]
    fixed = ProxyFix(app, x_for=0, x_proto=1, x_host=1)

    def forwarded(environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        peer = ip_address(environ["REMOTE_ADDR"])
        return (fixed if any(peer in network for network in trusted) else app)(environ, start)

    return forwarded


def _networks(proxy: str) -> list[IPv4Network | IPv6Network]:
    if proxy == "*":
        return [IPv4Network("0.0.0.0/0"), IPv6Network("::/0")]
    with suppress(ValueError):
        return [ip_network(proxy.strip("[]"), strict=False)]
    with suppress(OSError, UnicodeError):
        if _HOST.fullmatch(proxy):
            return [ip_network(found[4][0]) for found in socket.getaddrinfo(proxy, None)]
    raise TuonelaError(
        f"The proxy “{proxy}” is no address, network or known name. "
        "Give one like 127.0.0.1, 172.16.0.0/12 or localhost, without a port"
    )


def local_address(host: str, bound: str, port: int | str) -> str:
    """Make a URL that a browser on this machine can open. A server on `::` takes no IPv4."""
    shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(bound, host.strip("[]"))
    return f"http://[{shown}]:{port}" if ":" in shown else f"http://{shown}:{port}"


# Waitress, with fewer system calls. At each one, Python's lock passes to another thread.


class _Task(WSGITask):
    def write(self, data: bytes) -> None:
        """Send a short reply together with its header."""
        is_whole = self.complete and self.has_body and len(data) == self.content_length
        if is_whole and not self.wrote_header and len(data) <= _SHORT_REPLY_BYTES:
            self.channel.write_soon(self.build_response_header() + data)
            self.wrote_header, self.content_bytes_written = True, len(data)
        else:
            super().write(data)


class _ServerOf:
    """A channel's server, whose loop is not woken when a reply has left nothing for it to do."""

    def __init__(self, channel: "_Channel") -> None:
        self._channel, self._server = weakref.proxy(channel), channel.server

    def __getattr__(self, name: str) -> Any:
        return getattr(self._server, name)

    def pull_trigger(self) -> None:
        if not self._channel.awaits_only_a_request:
            self._server.pull_trigger()


class _Channel(HTTPChannel):
    task_class = _Task
    _is_listened_to = False

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.server = cast(BaseWSGIServer, _ServerOf(self))

    @property
    def awaits_only_a_request(self) -> bool:
        return self._is_listened_to and super().readable()

    def readable(self) -> bool:
        """Note what the loop is told, since it then listens to the socket or does not."""
        self._is_listened_to = False  # in case another thread looks meanwhile
        self._is_listened_to = super().readable()
        return self._is_listened_to

    def handle_write(self) -> None:
        """Wait for a thread that is sending. Waitress would ask again at once, and starve it."""
        with self.outbuf_lock:
            super().handle_write()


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
    listeners: dict[int, Any] = {}
    try:
        server = create_server(
            app,
            listeners,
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
    for listener in listeners.values():
        if isinstance(listener, BaseWSGIServer):
            listener.channel_class = _Channel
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
