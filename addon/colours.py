"""Petrichor's own colours are written in linear Rec. 709, and a file may work in another space."""

from collections.abc import Sequence

from mathutils import Color


def in_working_space(colour: Sequence[float]) -> tuple[float, ...]:
    """Returns the same colour as the open file writes it. Greys are alike in all spaces, and alpha stays."""
    if colour[0] == colour[1] == colour[2]:
        return tuple(colour)
    return *Color(colour[:3]).from_rec709_linear_to_scene_linear()[:], *colour[3:]
