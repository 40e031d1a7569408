"""One module for each demo scene. Its `make` builds it, and returns the frame to render."""
