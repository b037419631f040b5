-- Only a token's SHA-256 is kept. One with no session and no campaign is the owner's.
CREATE TABLE tokens (
    id TEXT PRIMARY KEY,
    digest TEXT NOT NULL UNIQUE,
    role TEXT NOT NULL,
    session TEXT,
    campaign TEXT,
    seat TEXT,
    label TEXT NOT NULL,
    issued TEXT NOT NULL
);
