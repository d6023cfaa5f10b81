"""The transparent estimator: cues in, attention, affect and their reasons out. No I/O."""
