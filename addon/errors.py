"""The one exception that reaches the artist."""


class PetrichorError(Exception):
    """A fault that the artist can mend. Its message names the cause and the remedy."""
