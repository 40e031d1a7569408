"""A small builder, and one file for each node group."""
