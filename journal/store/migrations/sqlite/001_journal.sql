CREATE TABLE migrations (
    number INTEGER PRIMARY KEY,
    applied_at TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP
);

-- The table and column names are the eventsourcing library's. An originator is a session.
-- The rowid is the notification id, and is declared so that VACUUM cannot renumber it.
CREATE TABLE stored_events (
    rowid INTEGER PRIMARY KEY AUTOINCREMENT,
    originator_id TEXT NOT NULL,
    originator_version INTEGER NOT NULL CHECK (originator_version > 0),
    topic TEXT NOT NULL,
    state BLOB NOT NULL,
    UNIQUE (originator_id, originator_version)
);
CREATE INDEX first_events ON stored_events (originator_id) WHERE originator_version = 1;

CREATE TRIGGER refuse_update BEFORE UPDATE ON stored_events
BEGIN
    SELECT RAISE(ABORT, 'Tuonela events are immutable: UPDATE is refused');
END;

CREATE TRIGGER refuse_delete BEFORE DELETE ON stored_events
BEGIN
    SELECT RAISE(ABORT, 'Tuonela events are immutable: DELETE is refused');
END;

-- INSERT OR REPLACE deletes without firing the trigger above.
CREATE TRIGGER refuse_replace BEFORE INSERT ON stored_events
WHEN EXISTS (SELECT 1 FROM stored_events WHERE rowid = new.rowid)
    OR EXISTS (
        SELECT 1 FROM stored_events
        WHERE originator_id = new.originator_id AND originator_version = new.originator_version
    )
BEGIN
    SELECT RAISE(ABORT, 'Tuonela events are immutable: REPLACE is refused');
END;

CREATE VIEW events AS
SELECT
    position,
    session,
    version,
    name,
    json_extract(record, '$.v') AS schema_version,
    json_extract(record, '$.at') AS at,
    json_extract(record, '$.step') AS step,
    json_extract(record, '$.data') AS data,
    json_extract(record, '$.hash') AS hash
FROM (
    SELECT
        rowid AS position,
        originator_id AS session,
        originator_version AS version,
        topic AS name,
        CAST(state AS TEXT) AS record
    FROM stored_events
);

CREATE TABLE fingerprints (
    session TEXT NOT NULL,
    revision INTEGER NOT NULL,
    digest TEXT NOT NULL,
    imported INTEGER NOT NULL,
    PRIMARY KEY (session, revision)
);
CREATE INDEX fingerprints_by_digest ON fingerprints (digest);
CREATE UNIQUE INDEX imported_once ON fingerprints (digest) WHERE imported;

-- How far along the notification log each stored projection has read.
CREATE TABLE positions (
    projection TEXT PRIMARY KEY,
    position INTEGER NOT NULL
);

CREATE TABLE catalogue (
    session TEXT PRIMARY KEY,
    version INTEGER NOT NULL,
    sort_key TEXT NOT NULL UNIQUE,
    title_key TEXT NOT NULL,
    campaign_key TEXT,
    game TEXT NOT NULL,
    shelf TEXT NOT NULL,
    entry TEXT NOT NULL
);
CREATE INDEX catalogue_by_title ON catalogue (title_key);
CREATE INDEX catalogue_by_campaign ON catalogue (campaign_key, sort_key);
