"""A layer that is pressed, heaped and slumps. No bpy."""
