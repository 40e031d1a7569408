"""Drops, fog and droplets. No bpy."""
