import json
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing
from textwrap import dedent

import psycopg
import pytest


@pytest.fixture
def sql(database):
    """Runs a statement as an administrator would, with no Tuonela code in between."""
    if database.startswith("postgresql:"):
        connection = psycopg.connect(database, autocommit=True)
    else:
        connection = sqlite3.connect(database, isolation_level=None)

    def run(statement):
        cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else []

    with closing(connection):
        yield run


@pytest.fixture
def session(archive, tower_block):
    """The id of the example, imported."""
    return archive.import_log(tower_block).session


@pytest.fixture
def live(archive, tower_block):
    """The id of the example, stopped where Harold is about to roll for the first time."""
    return archive.import_log(tower_block.partition("@Harold checks")[0]).session


@pytest.fixture
def at_once(database):
    """Runs code in several processes, released together, and gives each one's `result`."""

    def run(code, processes=3, **values):
        program = dedent(f"""
            import json, sys
            import journal.store.{"postgres" if database.startswith("postgresql:") else "sqlite"}
            from journal import Amended, Archive, Imported  # so that loading parts nobody
            print(flush=True)
            globals().update(json.load(sys.stdin))
        """)
        command = [sys.executable, "-c", f"{program}\n{dedent(code)}\nprint(json.dumps(result))"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with ExitStack() as stack:
            children = [
                stack.enter_context(subprocess.Popen(command, **pipes)) for _ in range(processes)
            ]
            for child in children:
                stack.callback(child.kill)
                child.stdout.readline()
            for me, child in enumerate(children):
                child.stdin.write(json.dumps({"database": database, "me": me, **values}).encode())
                child.stdin.close()
            assert [child.wait(120) for child in children] == [0] * processes
            return [json.load(child.stdout) for child in children]

    return run
