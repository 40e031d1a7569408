"""The effects."""
