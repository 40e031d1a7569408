"""Float: an object that rides on baked water."""
