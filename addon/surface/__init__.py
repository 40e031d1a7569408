"""A surface as a simulation sees it: its layout on a map, and where bodies touch it. No bpy."""
