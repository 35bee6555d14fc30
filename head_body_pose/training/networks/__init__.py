"""Training of the two networks. Needs the training extra."""
