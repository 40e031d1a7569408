"""The one error that reaches the artist."""

from .text import say


class PetrichorError(Exception):
    """Its message gives the cause and the remedy. The arguments are those of `say`."""

    def __init__(self, template: str, *values: object) -> None:
        super().__init__(say(template, *values))
