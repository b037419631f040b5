-- A player's token points at a member of the cast. `versions` is JSON: how far each session had got.
ALTER TABLE tokens ADD COLUMN member text;
ALTER TABLE tokens ADD COLUMN versions text;
