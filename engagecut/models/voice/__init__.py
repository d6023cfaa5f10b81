"""Speech detection, prosody, and who is speaking."""
