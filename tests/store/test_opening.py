"""Which database is opened, and what the user is told when it cannot be."""

import socket
import sqlite3
import stat
import traceback
from contextlib import closing
from pathlib import Path, PureWindowsPath

import psycopg
import pytest

from journal import Archive, Unavailable
from journal.store import sqlite
from journal.store.location import default_path
from journal.store.sqlite import uri_of


def complaint(location):
    """The message, and everything that a log of the failure would show."""
    with pytest.raises(Unavailable) as caught:
        Archive(location)
    return "".join(traceback.format_exception(caught.value))


def test_the_default_is_a_private_file_in_the_data_folder(tmp_path_factory):
    assert default_path().is_relative_to(tmp_path_factory.getbasetemp())
    Archive().close()
    assert stat.S_IMODE(default_path().stat().st_mode) == 0o600


def test_the_setting_names_the_database(database, session, monkeypatch):
    monkeypatch.setenv("TUONELA_DATABASE", database)
    with Archive() as archive:
        assert archive.replay(session).header.title == "The Tower Block"


@pytest.mark.parametrize("name", ["ä b?mode=memory#%41.db", ":memory:", "new/folder/a.db"])
def test_any_file_name_is_a_file(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Archive(name) as archive:
        session = archive.start("Kept", "kalma", ["Ann", "Bea"]).session
    with Archive(tmp_path / name) as archive:
        assert archive.replay(session).header.title == "Kept"


def test_a_network_path_is_an_address_that_sqlite_takes(tmp_path):
    assert uri_of(PureWindowsPath(r"C:\Our games\a.db")) == "file:///C:/Our%20games/a.db"
    # Two slashes are one here, so the first two folders stand in for a server and its share.
    shared = PureWindowsPath(f"/{tmp_path}/ä b.db")
    assert shared.drive.startswith("\\\\")
    sqlite3.connect(uri_of(shared), uri=True).close()
    assert (tmp_path / "ä b.db").exists()


def test_an_sqlite_that_will_not_do_is_named_before_anything_is_written(tmp_path, monkeypatch):
    monkeypatch.setitem(sqlite._FEATURES, "FTS9", "CREATE VIRTUAL TABLE later USING fts9(word)")
    assert "built without FTS9. Tuonela needs 3.35" in complaint(tmp_path / "new" / "a.db")
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.34.1")
    assert "SQLite is 3.34.1. Tuonela needs 3.35" in complaint(tmp_path / "new" / "a.db")
    assert not list(tmp_path.iterdir())


def test_a_newer_archive_is_refused(archive, database, sql):
    sql("INSERT INTO migrations (number) VALUES (999)")
    assert "newer Tuonela" in complaint(database)


@pytest.mark.parametrize(
    "table", ["migrations (number int)", "migrations (id int)", "events (a int)"]
)
def test_another_programs_database_is_refused(database, sql, table):
    sql(f"CREATE TABLE {table}")
    assert "not a Tuonela archive" in complaint(database)


def test_a_file_that_is_not_an_archive_is_left_alone(tmp_path, tower_block):
    log, other = tmp_path / "log.md", tmp_path / "other.db"
    log.write_text(tower_block, "utf-8")
    with closing(sqlite3.connect(other)) as connection:
        connection.execute("CREATE TABLE recipes (name)")
    for path in (log, other):
        before = path.read_bytes()
        assert f"{path} cannot be used" in complaint(path)
        assert path.read_bytes() == before
    assert "cannot be used" in complaint(tmp_path)
    assert "cannot be used" in complaint(log / "a.db")


@pytest.mark.parametrize(
    "location",
    [
        "mysql://ann:hunter2@127.0.0.1:{port}/a",
        "host=127.0.0.1 port={port} password=hunter2",
        "postgresql://ann:hunter2@127.0.0.1:{port}/a",
        "postgresql://ann@127.0.0.1:{port}/a?password=hunter2",
        "postgresql://ann:hunter2@127.0.0.1:{port}/a?colour=red",
        "postgresql://ann:hunter2%zz@127.0.0.1:{port}/a",
        "postgresql://ann:hunter2%ff@127.0.0.1:{port}/a",
        "postgresql://ann:x@hunter2@127.0.0.1:{port}/a",
        "postgresql://127.0.0.1:{port}/hunter2@127.0.0.1/a",
    ],
)
def test_a_bad_address_is_explained_without_its_password(location, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "hunter2" not in complaint(location.format(port=deaf.getsockname()[1]))
    assert not list(Path().iterdir())


def test_the_servers_reason_is_passed_on(cluster):
    wrong = complaint(cluster.url().replace(cluster.password, "hunter2"))
    assert "password authentication failed" in wrong
    assert "hunter2" not in wrong
    absent = complaint(cluster.url("absent"))
    assert "does not exist" in absent
    assert cluster.password not in absent


def test_a_database_that_cannot_hold_every_script_is_refused(cluster):
    assert "must be UTF8" in complaint(
        cluster.create_database("TEMPLATE template0 ENCODING LATIN1")
    )


def test_the_whole_url_is_honoured(cluster, postgres_url, tower_block):
    name = postgres_url.rpartition("/")[2]
    with psycopg.connect(postgres_url, autocommit=True) as admin:
        admin.execute(f"CREATE ROLE {name} LOGIN PASSWORD 'p@ss/w:rd'")
        admin.execute(f'CREATE SCHEMA "Our Games" AUTHORIZATION {name}')
        url = (
            f"postgres://{name}:p%40ss%2Fw%3Ard@127.0.0.1:{cluster.port}/{name}"
            "?application_name=winter&options=-csearch_path%3D%22Our%5C%20Games%22"
        )
        with Archive(url) as archive:
            session = archive.import_log(tower_block).session
            assert archive.sessions.load(session).latest.header.title == "The Tower Block"
            [row] = archive.database.query("SELECT current_setting('application_name') AS name")
        assert row["name"] == "winter"
        stored = admin.execute('SELECT DISTINCT session FROM "Our Games".events').fetchall()
        assert stored == [(session,)]
    assert "SSL" in complaint(f"{postgres_url}?sslmode=require")


def test_a_role_that_cannot_see_the_archive_is_told_how_and_makes_no_other(cluster, postgres_url):
    role = postgres_url.rpartition("/")[2]
    url = postgres_url.replace("//tuonela:", f"//{role}:")
    with psycopg.connect(postgres_url, autocommit=True) as owner:
        owner.execute("CREATE SCHEMA tuonela")
        with Archive(postgres_url) as archive:
            session = archive.start("Kept", "kalma", ["Ann", "Bea"]).session
        owner.execute(f"CREATE ROLE {role} LOGIN PASSWORD '{cluster.password}'")
        owner.execute(f"GRANT SELECT ON ALL TABLES IN SCHEMA tuonela TO {role}")
        owner.execute(f"GRANT CREATE ON SCHEMA public TO {role}")  # as before PostgreSQL 15
        assert "in the schema tuonela" in complaint(f"{url}?options=-csearch_path%3Dtuonela")
        owner.execute(complaint(url).rpartition("run: ")[2])
        for each in (url, f"{url}?options=-csearch_path%3Dpublic,tuonela"):
            with Archive(each) as archive:
                assert archive.replay(session).header.title == "Kept"
        assert owner.execute("SELECT to_regclass('public.stored_events')").fetchone() == (None,)
    with Archive(f"{url}?options=-csearch_path%3Dpublic") as second:
        assert not second.database.last_position()


def test_a_role_can_search_where_the_owners_functions_are_private(cluster, postgres_url):
    role = postgres_url.rpartition("/")[2]
    with psycopg.connect(postgres_url, autocommit=True) as owner:
        owner.execute("ALTER DEFAULT PRIVILEGES REVOKE EXECUTE ON FUNCTIONS FROM PUBLIC")
        Archive(postgres_url).close()
        owner.execute(f"CREATE ROLE {role} LOGIN PASSWORD '{cluster.password}'")
        owner.execute(f"GRANT SELECT ON ALL TABLES IN SCHEMA public TO {role}")
    with Archive(postgres_url.replace("//tuonela:", f"//{role}:")) as archive:
        condition, query = archive.database.matching([("snow", False)])
        assert archive.database.query(f"SELECT 1 FROM passages WHERE {condition}", query) == []


def test_an_archive_outlives_a_stop_and_a_crash_of_its_server(own_cluster):
    with Archive(own_cluster.url()) as archive:
        session = archive.start("Outage", "kalma", ["Ann", "Bea"]).session
        for step, end in enumerate([own_cluster.stop, own_cluster.kill], 1):
            archive.record(session, "Before.")
            end()
            with pytest.raises(Unavailable) as caught:
                archive.record(session, "During.")
            assert own_cluster.password not in str(caught.value)
            own_cluster.start()
            assert [each.text for each in archive.replay(session).steps] == ["Before."] * step
