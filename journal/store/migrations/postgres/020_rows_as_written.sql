-- A checksum of the session's rows as written. Without one, a load checks every hash.
ALTER TABLE fingerprints ADD COLUMN checksum text;
