"""Runtimes, model files, and the estimator that turns media into seconds."""
