"""Table definitions, one module for each area."""
