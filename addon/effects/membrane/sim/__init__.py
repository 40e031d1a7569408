"""Waves of one speed on any mesh. No bpy."""
