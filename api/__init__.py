"""How people reach the archive: HTTP, web pages and the command line."""
