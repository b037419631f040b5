"""Events in PostgreSQL or SQLite. The only place that knows two SQL dialects."""
