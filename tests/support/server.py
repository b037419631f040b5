"""A real `tuonela serve`, in a process of its own."""

import os
import re
import subprocess
import sys
from tempfile import TemporaryFile
from time import sleep

import requests

from tests.support.web import OWNER

TUONELA = [sys.executable, "-c", "from api.cli import main; main()"]


def processes(*columns):
    listing = ["ps", "-Aww", *(f"-o{column}=" for column in columns)]
    lines = subprocess.check_output(listing, text=True).splitlines()
    return [line.split(maxsplit=len(columns) - 1) for line in lines]


def until(condition):
    for _ in range(1200):
        if found := condition():
            return found
        sleep(0.05)
    raise TimeoutError


class Server:
    def __init__(self, database, *options, port=0, token=OWNER):
        self._command = [*TUONELA, "serve", "--database", database, *options]
        self._environment = os.environ | {"TUONELA_TOKEN": token}
        self._token = token
        self.port = port

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.kill()

    def start(self):
        self._log = TemporaryFile("a+")  # noqa: SIM115
        command = [*self._command, "--port", str(self.port)]
        self.process = subprocess.Popen(command, env=self._environment, stderr=self._log)
        self.port = int(self.wait_for(r"http://127.0.0.1:(\d+)")[1])
        self.url = f"http://127.0.0.1:{self.port}"
        return self

    def kill(self):
        self.process.kill()
        self.process.wait()
        self._log.close()

    def request(self, method, path, headers=None, timeout=30, **options):
        headers = {"Authorization": f"Bearer {self._token}", **(headers or {})}
        with requests.Session() as client:
            client.trust_env = False  # no proxy stands between a test and its own server
            url = f"{self.url}/api/v1{path}"
            return client.request(method, url, headers=headers, timeout=timeout, **options)

    def workers(self):
        return [
            int(pid)
            for pid, parent, command in processes("pid", "ppid", "args")
            if int(parent) == self.process.pid and "LokyProcess" in command
        ]

    def output(self):
        return os.pread(self._log.fileno(), 2**20, 0).decode()

    def wait_for(self, pattern):
        for _ in range(1200):
            if found := re.search(pattern, self.output()):
                return found
            assert self.process.poll() is None, self.output()
            sleep(0.05)
        raise TimeoutError(self.output())
