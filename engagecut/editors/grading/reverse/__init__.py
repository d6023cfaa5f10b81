"""Reverse design: from a picture and its edited version to the recipe."""
