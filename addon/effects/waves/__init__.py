"""What water and membranes share: their settings, their Add operator, and the sources of waves."""
