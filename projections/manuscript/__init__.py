"""Editing a book: cuts, rewordings and additions, which leave the record as it is."""
