"""Drops stepped in NumPy, in float64, with a full search for those that touch. The GPU is held to this."""
