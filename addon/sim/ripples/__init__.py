"""Ripples: two media, and the sources that disturb both."""
