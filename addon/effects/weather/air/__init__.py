"""What is in the air: drops, flakes, splashes, haze, clouds and lightning."""
