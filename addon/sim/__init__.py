"""The effects' simulations: NumPy and GPU passes, with no bpy."""
