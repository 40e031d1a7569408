"""The only code that imports Blender's `gpu` module."""
