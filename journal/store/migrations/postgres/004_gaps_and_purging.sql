-- Appending after a purge, or after events that a restore took back, would leave a gap.
CREATE FUNCTION refuse_gap() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (
        SELECT FROM (
            SELECT originator_id AS session, min(originator_version) AS first FROM added GROUP BY 1
        ) AS new
        WHERE first > 1 AND coalesce((
            SELECT topic = 'journal.session_purged' FROM stored_events
            WHERE originator_id = session AND originator_version = first - 1
        ), true)
    ) THEN
        RAISE unique_violation USING MESSAGE = 'Tuonela events must follow one another';
    END IF;
    RETURN NULL;
END
$$;

CREATE TRIGGER gapless AFTER INSERT ON stored_events REFERENCING NEW TABLE AS added
    FOR EACH STATEMENT EXECUTE FUNCTION refuse_gap();

-- The one way to delete events. Only the tables' owner may call it.
CREATE FUNCTION purge_session(session text, tombstone bytea) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    ALTER TABLE stored_events DISABLE TRIGGER immutable;
    DELETE FROM stored_events WHERE originator_id = session;
    ALTER TABLE stored_events ENABLE TRIGGER immutable;
    INSERT INTO stored_events (originator_id, originator_version, topic, state)
    VALUES (session, 1, 'journal.session_purged', tombstone);
END
$$;

REVOKE ALL ON FUNCTION purge_session FROM PUBLIC;

-- The two functions above must not find a caller's temporary table first.
DO $$
BEGIN
    EXECUTE format('ALTER FUNCTION refuse_gap SET search_path = %I, pg_temp', current_schema());
    EXECUTE format('ALTER FUNCTION purge_session SET search_path = %I, pg_temp', current_schema());
END
$$;
