"""Suggestions, timelines, export, render, and the editors that serve them."""
