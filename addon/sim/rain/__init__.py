"""Rain on glass. Drops are particles, moved in NumPy and painted on the GPU; mist is a GPU field."""
