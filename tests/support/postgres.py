"""A throwaway PostgreSQL cluster, made from whichever server binaries this machine has."""

import hmac
import os
import re
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from base64 import b64encode
from contextlib import contextmanager, suppress
from glob import glob
from hashlib import pbkdf2_hmac, sha256
from pathlib import Path

_HOMES = (
    "/usr/lib/postgresql/*/bin",  # Debian and Ubuntu
    "/usr/pgsql-*/bin",  # Red Hat
    "/opt/homebrew/opt/postgresql*/bin",
    "/usr/local/opt/postgresql*/bin",
    "/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
    "/Applications/Postgres.app/Contents/Versions/*/bin",
)
_WAIT_SECONDS = 60


def find_binaries():
    """The folder with `initdb` and `postgres`: on PATH, in conda, or else the newest installed."""
    folders = [Path(found).resolve().parent for found in [shutil.which("initdb")] if found]
    folders += [Path(os.environ.get("CONDA_PREFIX", sys.base_prefix), "bin")]
    installed = [folder for home in _HOMES for folder in glob(home)]  # noqa: PTH207
    installed.sort(key=lambda folder: [int(n) for n in re.findall(r"\d+", folder)], reverse=True)
    folders += map(Path, installed)
    return next((each for each in folders if os.access(each / "postgres", os.X_OK)), None)


class Cluster:
    """A server on a free loopback port. `with` starts it, and leaves nothing behind.

    It keeps its port and its data through `stop`, `kill`, `crash` and `start`.
    """

    def __init__(self, binaries=None, settings=None):
        self._settings = settings or {}
        self.binaries = binaries or find_binaries()
        self.password = secrets.token_hex(12)
        self.port = free_port()
        self.folder = None
        self._server = None

    def __enter__(self):
        # Root's own temporary folder may be closed to the user that the server runs as.
        self.folder = Path(tempfile.mkdtemp(prefix="tuonela-pg-", dir="/tmp" if _root() else None))
        try:
            self._initialise()
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.kill()
        shutil.rmtree(self.folder, ignore_errors=True)

    def url(self, database="postgres"):
        return f"postgresql://tuonela:{self.password}@127.0.0.1:{self.port}/{database}"

    def create_database(self, options=""):
        """The URL of a new, empty database."""
        name = f"test_{secrets.token_hex(6)}"
        self.execute(f"CREATE DATABASE {name} {options}")
        return self.url(name)

    def drop_database(self, url):
        self.execute(f"DROP DATABASE IF EXISTS {url.rpartition('/')[2]} WITH (FORCE)")

    def cheapen_sign_in(self):
        """The same password, hashed once and not 4,096 times at each connection."""
        salt = secrets.token_bytes(16)
        salted = pbkdf2_hmac("sha256", self.password.encode(), salt, 1)
        stored = sha256(hmac.digest(salted, b"Client Key", "sha256")).digest()
        parts = salt, stored, hmac.digest(salted, b"Server Key", "sha256")
        verifier = "SCRAM-SHA-256$1:{}${}:{}".format(*(b64encode(each).decode() for each in parts))
        self.execute(f"ALTER ROLE tuonela PASSWORD '{verifier}'")

    def execute(self, statement):
        import psycopg  # late, since `find_binaries` is used before anything is installed

        with psycopg.connect(self.url(), autocommit=True, connect_timeout=10) as connection:
            connection.execute(statement)

    def start(self):
        """Start the server, and wait until it takes connections."""
        import psycopg

        settings = {
            "listen_addresses": "127.0.0.1",
            "port": self.port,
            "unix_socket_directories": "",
            "shared_buffers": "32MB",
            "fsync": "off",  # commits still outlive a killed server, though not a power cut
            **self._settings,
        }
        log = self.folder / "log"
        with log.open("ab") as output:
            self._server = subprocess.Popen(
                [self.binaries / "postgres", "-D", "data"]
                + [f"--{name}={value}" for name, value in settings.items()],
                stdout=output,
                stderr=output,
                **self._as_owner(),
            )
        deadline = time.monotonic() + _WAIT_SECONDS
        while self._server.poll() is None and time.monotonic() < deadline:
            with suppress(psycopg.OperationalError):
                return self.execute("SELECT 1")
            time.sleep(0.03)
        raise RuntimeError(f"PostgreSQL did not start:\n{log.read_text(errors='replace')}")

    def stop(self):
        """Shut down cleanly, ending any connections."""
        self._end(signal.SIGINT)

    def kill(self):
        """End every process at once with no checkpoint, so that `start` has to recover."""
        self._end(signal.SIGQUIT)

    def crash(self):
        """As `kill`, but with no chance to say goodbye to clients or to tidy up."""
        for child in self._freeze():
            _signal(child, signal.SIGKILL)
        self._end(signal.SIGKILL)

    @contextmanager
    def frozen(self):
        """Connections stay open, and nothing answers."""
        children = self._freeze()
        try:
            yield
        finally:
            for pid in (*children, self._server.pid):
                _signal(pid, signal.SIGCONT)

    def _freeze(self):
        """Stop the server, so that it starts no more children, and then those. Gives their ids."""
        self._server.send_signal(signal.SIGSTOP)
        os.waitpid(self._server.pid, os.WUNTRACED)
        children = _children(self._server.pid)
        for child in children:
            _signal(child, signal.SIGSTOP)
        return children

    def _end(self, how):
        if self._server:
            self._server.send_signal(how)
            self._server.wait(_WAIT_SECONDS)
            self._server = None

    def _initialise(self):
        (self.folder / "password").write_text(self.password)
        if _root():
            owner = self._as_owner()
            for path in (self.folder, self.folder / "password"):
                os.chown(path, owner["user"], owner["group"])
        options = "-D data -U tuonela --pwfile password -A scram-sha-256 -E UTF8 --no-locale -N"
        done = subprocess.run(
            [self.binaries / "initdb", *options.split()],
            capture_output=True,
            text=True,
            **self._as_owner(),
        )
        if done.returncode:
            raise RuntimeError(f"initdb failed:\n{done.stderr}")

    def _as_owner(self):
        how = {"cwd": self.folder, "stdin": subprocess.DEVNULL}
        how["env"] = {**os.environ, "LC_ALL": "C"}
        if _root():  # which PostgreSQL refuses to run as
            import pwd

            nobody = pwd.getpwnam("nobody")
            how |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        return how


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _children(parent):
    """Each of PostgreSQL's processes leads a group of its own, so they are found by parent."""
    listing = Path(f"/proc/{parent}/task/{parent}/children")
    if listing.exists():
        return [int(pid) for pid in listing.read_text().split()]
    return [int(pid) for pid in subprocess.check_output(["pgrep", "-P", str(parent)]).split()]


def _signal(pid, how):
    with suppress(ProcessLookupError):
        os.kill(pid, how)


def _root():
    return os.geteuid() == 0
