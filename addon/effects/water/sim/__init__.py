"""Waves on flat water. No bpy."""
