"""A stored screening: preparing its cut, refreshing its suggestions, and the editor's decisions."""
