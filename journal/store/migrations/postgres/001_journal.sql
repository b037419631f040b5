CREATE TABLE migrations (
    number integer PRIMARY KEY,
    applied_at timestamptz NOT NULL DEFAULT now()
);

-- The table and column names are the eventsourcing library's. An originator is a session.
CREATE TABLE stored_events (
    originator_id text COLLATE "C" NOT NULL,
    originator_version bigint NOT NULL CHECK (originator_version > 0),
    topic text NOT NULL,
    state bytea NOT NULL,
    notification_id bigint GENERATED ALWAYS AS IDENTITY UNIQUE,
    PRIMARY KEY (originator_id, originator_version)
);
CREATE INDEX first_events ON stored_events (originator_id) WHERE originator_version = 1;

CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE EXCEPTION 'Tuonela events are immutable: % is refused', TG_OP;
END
$$;

CREATE TRIGGER immutable BEFORE UPDATE OR DELETE OR TRUNCATE ON stored_events
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_change();

CREATE VIEW events AS
SELECT
    notification_id AS position,
    originator_id AS session,
    originator_version AS version,
    topic AS name,
    (record ->> 'v')::integer AS schema_version,
    (record ->> 'at')::timestamptz AS at,
    record ->> 'step' AS step,
    record -> 'data' AS data,
    record ->> 'hash' AS hash
FROM stored_events, LATERAL (SELECT convert_from(state, 'UTF8')::jsonb AS record) AS decoded;

CREATE TABLE fingerprints (
    session text COLLATE "C" NOT NULL,
    revision integer NOT NULL,
    digest text COLLATE "C" NOT NULL,
    imported boolean NOT NULL,
    PRIMARY KEY (session, revision)
);
CREATE INDEX fingerprints_by_digest ON fingerprints (digest);
CREATE UNIQUE INDEX imported_once ON fingerprints (digest) WHERE imported;

-- How far along the notification log each stored projection has read.
CREATE TABLE positions (
    projection text PRIMARY KEY,
    position bigint NOT NULL
);

CREATE TABLE catalogue (
    session text COLLATE "C" PRIMARY KEY,
    version bigint NOT NULL,
    sort_key text COLLATE "C" NOT NULL UNIQUE,
    title_key text NOT NULL,
    campaign_key text,
    game text NOT NULL,
    shelf text NOT NULL,
    entry text NOT NULL
);
CREATE INDEX catalogue_by_title ON catalogue (title_key);
CREATE INDEX catalogue_by_campaign ON catalogue (campaign_key, sort_key);
