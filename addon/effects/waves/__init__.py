"""What Water and Membrane share: their settings, their Add operator and their sources of waves."""
