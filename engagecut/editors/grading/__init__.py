"""Colour grading: recipes, reverse design from an example, and styling for a context."""
