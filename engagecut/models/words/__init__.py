"""Opt-in local transcription, and the cues that come from words."""
