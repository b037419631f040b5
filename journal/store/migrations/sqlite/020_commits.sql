-- Inserting a row here makes a whole commit in one statement. Each column is a JSON list of lists.
-- A tip is the stream, version and hash of an event that the writer saw last.
CREATE VIEW commits (tips, events, fingerprints) AS SELECT NULL, NULL, NULL WHERE false;

CREATE TRIGGER make_commit INSTEAD OF INSERT ON commits
BEGIN
    SELECT RAISE(ABORT, 'Tuonela events must follow those that their writer saw')
    FROM json_each(new.tips) AS tip
    WHERE json_extract(tip.value, '$[2]') IS NOT (
        SELECT CAST(substr(CAST(state AS BLOB), -66, 64) AS TEXT) FROM stored_events
        WHERE originator_id = json_extract(tip.value, '$[0]')
            AND originator_version = json_extract(tip.value, '$[1]')
    );

    INSERT INTO stored_events (originator_id, originator_version, topic, state)
    SELECT
        json_extract(value, '$[0]'),
        json_extract(value, '$[1]'),
        json_extract(value, '$[2]'),
        CAST(json_extract(value, '$[3]') AS BLOB)
    FROM json_each(new.events);

    INSERT INTO fingerprints (session, revision, digest, imported, checksum)
    SELECT
        json_extract(value, '$[0]'),
        json_extract(value, '$[1]'),
        json_extract(value, '$[2]'),
        json_extract(value, '$[3]'),
        json_extract(value, '$[4]')
    FROM json_each(new.fingerprints) WHERE true
    ON CONFLICT (session, revision) DO UPDATE
    SET digest = excluded.digest, imported = false, checksum = excluded.checksum;
END;
