"""Scores results against truth, and reports on them. Degrees throughout."""
