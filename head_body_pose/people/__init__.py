"""Finds people in images, and follows them from frame to frame."""
