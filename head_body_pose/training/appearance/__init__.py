"""Trains the small network that describes what someone wears."""
