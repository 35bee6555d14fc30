"""Training of the person detector. Needs the training extra."""
