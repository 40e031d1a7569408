"""Writes a bake as PNG height and normal maps for a game engine. docs/export.md gives the format."""
