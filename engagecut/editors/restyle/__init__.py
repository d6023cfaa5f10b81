"""Restyles a picture towards an attribute: BAE and ABAE (Bayesian style generation)."""
