-- A row keeps its place when an earlier step is removed. `places` turns it into the step's number.
ALTER TABLE passages RENAME COLUMN step TO place;
ALTER TABLE searchable ADD COLUMN places text;
UPDATE searchable SET places = '[[0,' || (steps + 1) || ',1]]';

DROP INDEX passages_by_session;
CREATE INDEX passages_by_place ON passages (session, place);
