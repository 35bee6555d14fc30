"""The two small networks that find and read the eyes, and how they learn."""
