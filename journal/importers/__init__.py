"""Other programs' files, read into messages and then into a log's entries."""
