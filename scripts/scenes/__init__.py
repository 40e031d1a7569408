"""One module for each demo scene. Its `make` builds and bakes it, and returns the frame to render."""
