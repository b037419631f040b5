"""Heavy requests, answered a few at a time by processes that run the same application."""

WORKERS = 2
QUEUE = 16
