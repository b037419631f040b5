"""The whole archive as one open file: a ZIP, described in docs/backups.md."""
