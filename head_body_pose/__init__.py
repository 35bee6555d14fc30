"""Head boxes and head and body orientation from camera images and people tracks."""

__version__ = "0.1.0"
