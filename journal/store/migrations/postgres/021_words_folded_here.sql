-- `folded` is null for a row of plain letters and everyday punctuation, which this function folds
-- just as we would. So most rows hold their words once.
ALTER TABLE passages RENAME COLUMN words TO folded;
ALTER TABLE passages ALTER COLUMN folded DROP NOT NULL;

CREATE FUNCTION words_in(caption text, said text, folded text) RETURNS tsvector
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT array_to_tsvector(coalesce(string_to_array(folded, ' '), array_remove(string_to_array(
        translate(lower((caption || ' ' || said) COLLATE "C"), '.,''?!"-:()', '          '), ' '
    ), '')))
$$;
-- A server's role needs it to search or to index, and some owners' functions are private by default.
GRANT EXECUTE ON FUNCTION words_in TO PUBLIC;

DROP INDEX passages_by_words;
CREATE INDEX passages_by_words ON passages USING gin (words_in(caption, text, folded))
    WITH (gin_pending_list_limit = 1024);
