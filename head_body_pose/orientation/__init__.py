"""From head boxes to calibrated head and body orientations."""
