"""Reads surfaces and bodies from a scene, and attaches what renders an effect."""
