-- Long work, and its results for a day. It is no part of the record, and is not backed up.
CREATE TABLE jobs (
    id text PRIMARY KEY,
    ticket text NOT NULL,
    link text,
    created double precision NOT NULL,
    updated double precision NOT NULL,
    state text NOT NULL,
    stage text NOT NULL,
    percent integer,
    place integer,
    read_at bigint,
    result bytea
);

CREATE INDEX jobs_by_ticket ON jobs (ticket);

SELECT grant_like('jobs', 'tokens');
