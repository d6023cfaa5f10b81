"""A timeline as a video."""
