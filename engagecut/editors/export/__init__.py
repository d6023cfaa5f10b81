"""A timeline as the files that editing programs open."""
