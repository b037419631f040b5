CREATE TABLE photographs (
    session TEXT NOT NULL,
    digest TEXT NOT NULL,
    picture BLOB NOT NULL,
    PRIMARY KEY (session, digest)
);

-- How much of each session is in the search index.
CREATE TABLE searchable (
    session TEXT PRIMARY KEY,
    revision INTEGER NOT NULL,
    steps INTEGER NOT NULL
);

CREATE TABLE passages (
    id INTEGER PRIMARY KEY,
    session TEXT NOT NULL,
    step INTEGER NOT NULL,
    step_id TEXT,
    characters TEXT NOT NULL,
    text TEXT NOT NULL,
    words TEXT NOT NULL
);
CREATE INDEX passages_by_session ON passages (session);

-- Words arrive folded and parted by spaces, so the tokenizer has nothing to decide.
CREATE VIRTUAL TABLE passage_words USING fts5(
    words, content = passages, content_rowid = id, tokenize = ascii
);

CREATE TRIGGER index_passage AFTER INSERT ON passages
BEGIN
    INSERT INTO passage_words (rowid, words) VALUES (new.id, new.words);
END;

CREATE TRIGGER unindex_passage AFTER DELETE ON passages
BEGIN
    INSERT INTO passage_words (passage_words, rowid, words) VALUES ('delete', old.id, old.words);
END;
