"""Trains the two networks of restyling, on a GPU where there is one."""
