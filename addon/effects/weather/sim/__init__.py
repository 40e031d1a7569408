"""The weather's simulation. Lengths are in metres from the region's middle, with Z up."""
