"""Composing stories into a book, and rendering it in each format."""
