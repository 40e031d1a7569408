"""Words for the artist. A template is translated first, and only then filled with names and figures."""

from collections.abc import Callable

translators: list[Callable[[str], str]] = []  # Blender's, while the extension is on


def say(template: str, *values: object) -> str:
    """The template must be a literal, with `{}` for each value, so that the tests can find it."""
    for translate in translators:
        template = translate(template)
    return template.format(*values)


def sentences(*parts: str) -> str:
    """Joins what `say` has given, less any that are empty."""
    return say(". ").join(filter(None, parts))
