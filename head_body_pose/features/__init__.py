"""What the stages see of a crop: learned features or HOG, behind one interface."""
