"""Several cameras, one set of people."""
