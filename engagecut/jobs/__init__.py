"""Runs analysis, editors and training in the background."""
