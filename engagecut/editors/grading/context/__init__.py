"""Styling for a context: a page, or the neighbouring shots."""
