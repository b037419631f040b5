CREATE TABLE photographs (
    session text COLLATE "C" NOT NULL,
    digest text COLLATE "C" NOT NULL,
    picture bytea NOT NULL,
    PRIMARY KEY (session, digest)
);

-- How much of each session is in the search index.
CREATE TABLE searchable (
    session text COLLATE "C" PRIMARY KEY,
    revision integer NOT NULL,
    steps integer NOT NULL
);

CREATE TABLE passages (
    session text COLLATE "C" NOT NULL,
    step integer NOT NULL,
    step_id text,
    characters text NOT NULL,
    text text NOT NULL,
    words tsvector NOT NULL
);
CREATE INDEX passages_by_session ON passages (session);
CREATE INDEX passages_by_words ON passages USING gin (words) WITH (gin_pending_list_limit = 256);
