"""Session reports, trends and comparisons."""
