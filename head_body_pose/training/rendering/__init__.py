"""Rendered people with exact angles, as stills and scripted sequences. Needs the training extra."""
