"""Snow and ice that have a mesh: on what faces up, on trees, and under eaves."""
