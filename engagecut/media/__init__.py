"""Probing, decoding and encoding: frames, sound and timecode."""
