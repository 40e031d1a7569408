"""Attaches modifiers, materials and images, and takes them off again."""
