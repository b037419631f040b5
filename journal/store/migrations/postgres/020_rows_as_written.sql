-- That of the session's rows as they were written. Without one, a load checks every hash.
ALTER TABLE fingerprints ADD COLUMN checksum text;
