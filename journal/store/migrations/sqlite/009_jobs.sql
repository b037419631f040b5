-- Long work, and its results for a day. It is no part of the record, and is not backed up.
CREATE TABLE jobs (
    id TEXT PRIMARY KEY,
    ticket TEXT NOT NULL,
    link TEXT,
    created REAL NOT NULL,
    updated REAL NOT NULL,
    state TEXT NOT NULL,
    stage TEXT NOT NULL,
    percent INTEGER,
    place INTEGER,
    read_at INTEGER,
    result BLOB
);

CREATE INDEX jobs_by_ticket ON jobs (ticket);
