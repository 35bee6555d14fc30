"""The graph head tracker of Chen & Odobez §3.1."""
