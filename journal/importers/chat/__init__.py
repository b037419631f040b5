"""The messages that every importer produces, and how they become a session's moves."""
