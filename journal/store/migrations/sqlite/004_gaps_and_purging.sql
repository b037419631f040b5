-- Appending after a purge, or after events that a restore took back, would leave a gap.
CREATE TRIGGER refuse_gap BEFORE INSERT ON stored_events
WHEN new.originator_version > 1 AND NOT EXISTS (
    SELECT 1 FROM stored_events
    WHERE originator_id = new.originator_id
        AND originator_version = new.originator_version - 1
        AND topic <> 'journal.session_purged'
)
BEGIN
    SELECT RAISE(ABORT, 'Tuonela events must follow one another');
END;
