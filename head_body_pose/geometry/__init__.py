"""Angles, cameras, lines of sight and upright crops."""
