-- Only a token's SHA-256 is kept. One with no session and no campaign is the owner's.
CREATE TABLE tokens (
    id text PRIMARY KEY,
    digest text NOT NULL UNIQUE,
    role text NOT NULL,
    session text,
    campaign text,
    seat text,
    label text NOT NULL,
    issued text NOT NULL
);
