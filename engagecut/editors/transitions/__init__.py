"""Chooses a transition for each join, and draws it (after V-Trans4Style)."""
