"""A relay in front of a test's own PostgreSQL, which can be slow, fall silent or lose a reply."""

import socket
from contextlib import suppress
from select import select
from socketserver import BaseRequestHandler, ThreadingTCPServer
from threading import Thread
from time import sleep

# An append is one statement, whose CommandComplete message is sent once it has committed.
_COMMITTED = b"INSERT 0 "


class Relay(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, cluster):
        super().__init__(("127.0.0.1", 0), _Connection)
        self.target = ("127.0.0.1", cluster.port)
        self.losing = None
        self.bytes_a_second = float("inf")
        self.bytes_until_silence = float("inf")

    def __enter__(self):
        Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def url(self, direct):
        return direct.replace(f":{self.target[1]}/", f":{self.server_address[1]}/")

    def lose_next_commit_reply(self, how):
        """`how` is "hang up" or "fall silent"."""
        self.losing = how


class _Connection(BaseRequestHandler):
    def handle(self):
        relay, client = self.server, self.request
        with suppress(OSError), socket.create_connection(relay.target) as postgres:
            while True:
                source = select([client, postgres], [], [])[0][0]
                if not (data := source.recv(2**12)):
                    return
                if source is postgres and relay.losing and _COMMITTED in data:
                    how, relay.losing = relay.losing, None
                    while how == "fall silent" and client.recv(2**16):
                        pass
                    return
                sleep(len(data) / relay.bytes_a_second)
                relay.bytes_until_silence -= len(data)
                if relay.bytes_until_silence > 0:
                    (client if source is postgres else postgres).sendall(data)
