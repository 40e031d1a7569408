"""Raindrops, touches and bodies as sources of waves. No bpy."""
