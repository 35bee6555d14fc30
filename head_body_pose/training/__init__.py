"""Makes the models that the package ships, from folders of labelled pictures."""
