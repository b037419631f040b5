"""Finding an archive among a PostgreSQL database's schemas, and bringing it up to date."""

from psycopg.errors import DuplicateTable

from journal.store.database import Database, Sql
from journal.store.postgres_connections import PATIENT_SECONDS, Connection, Statements

_MIGRATING = 0x7475_6F6E_01  # an advisory lock
# Every schema that holds an archive, with the one that this role's statements reach first.
_ARCHIVES = """SELECT schemaname AS schema, quote_ident(schemaname) AS quoted,
    array_position(current_schemas(false), schemaname) AS place
    FROM pg_tables WHERE tablename IN ('migrations', 'stored_events')
    GROUP BY schemaname HAVING count(*) = 2 ORDER BY place, schema
"""
# A URL that names one schema has chosen it, even for a second archive.
_SEARCH_PATH = """SELECT current_schema() AS first,
    source = 'client' AND strpos(setting, ',') = 0 AS chosen,
    quote_ident(current_user) AS role, quote_ident(current_database()) AS database
    FROM pg_settings WHERE name = 'search_path'
"""


def migrate(database: Database, connection: Connection) -> str:
    """Bring the tables up to date, and say which schema they are in."""
    sql = Statements(connection)
    if (encoding := connection.info.parameter_status("server_encoding")) != "UTF8":
        raise database.unavailable(f"its encoding is {encoding}, and must be UTF8")
    schema, applied = _find_archive(database, sql)
    if database.pending_migrations(applied):
        connection.patience = PATIENT_SECONDS
        with connection.transaction():
            sql.run("SELECT pg_advisory_xact_lock(?)", _MIGRATING)
            schema, applied = _find_archive(database, sql)
            sql.run("SELECT set_config('search_path', quote_ident(?), true)", schema)
            for number, script in database.pending_migrations(applied):
                try:
                    connection.execute(script)
                except DuplicateTable as error:
                    raise database.unavailable(f"not a Tuonela archive: {error}") from None
                sql.run("INSERT INTO migrations (number) VALUES (?)", number)
    return schema


def _find_archive(database: Database, sql: Sql) -> tuple[str, int]:
    """The schema where it is or is to be made, and its last migration.

    Each role has a search path of its own, so seeing no archive does not mean there is none.
    """
    archives = sql.run(_ARCHIVES)
    if archives and archives[0]["place"]:
        [row] = sql.run("SELECT max(number) AS last FROM migrations")
        return archives[0]["schema"], row["last"] or 0
    [path] = sql.run(_SEARCH_PATH)
    if archives and not (path["chosen"] and path["first"]):
        schemas = " or ".join(each["quoted"] for each in archives)
        raise database.unavailable(
            f"its archive is in the schema {schemas}, which the role {path['role']} does not "
            f"see. As an administrator, run: GRANT USAGE ON SCHEMA {archives[0]['quoted']} TO "
            f"{path['role']}; ALTER ROLE {path['role']} IN DATABASE {path['database']} "
            f"SET search_path = {archives[0]['quoted']}"
        )
    if not path["first"]:
        raise database.unavailable(f"the role {path['role']} may use no schema in its search_path")
    return path["first"], 0
