"""The Subdivision and Displace modifiers that lift a surface by a map of height in metres."""

import math
from typing import Any

import bpy
import numpy as np

from ..nodes import chart
from . import record
from .surface import Surface

_MOST_FACES = {"levels": 150_000, "render_levels": 2_500_000}


def attach(obj: Any, surface: Surface, image: Any, texels_an_edge: float = 2.0) -> None:
    """Adds the modifiers, or fits them to a new layout. Levels that the artist has changed are kept."""
    known = record.modifier(obj, "Subdivision")
    subdivision = record.ensure_modifier(obj, "Subdivision", "SUBSURF")
    subdivision.subdivision_type = "SIMPLE"
    subdivision.uv_smooth = "NONE"
    subdivision.use_limit_surface = False
    chosen = record.of(obj).modifiers["Subdivision"]
    for name, most in _MOST_FACES.items():
        level = _level(surface, texels_an_edge, most)
        if not known or chosen.get(name) == getattr(subdivision, name):
            setattr(subdivision, name, level)
        chosen[name] = level

    displace = record.ensure_modifier(obj, "Displace", "DISPLACE")
    if not displace.texture:
        displace.texture = bpy.data.textures.new("Petrichor Height", "IMAGE")
        displace.texture.extension = "CLIP"
        displace.texture.use_clamp = False
        displace.texture.use_alpha = False
    displace.texture.image = image
    displace.texture_coords = "UV"
    displace.uv_layer = chart.UV
    displace.mid_level = 0
    scales = np.linalg.norm(surface.from_object[:3, :3], axis=0)
    axis, lift = surface.lift_axis, surface.patch.lift
    if axis is None or lift is None:
        displace.direction, displace.strength = "NORMAL", 1 / scales.prod() ** (1 / 3)
    else:
        displace.direction = "XYZ"[axis]
        displace.strength = lift @ surface.from_object[:3, axis] / scales[axis] ** 2


def _level(surface: Surface, texels_an_edge: float, most_faces: int) -> int:
    points, areas = surface.patch.points, surface.patch.areas
    # A triangle's longest side is its quad's diagonal; the next is what subdivision halves.
    edges = np.sort(np.linalg.norm(points - np.roll(points, 1, 1), axis=2))[:, 1]
    typical = np.average(edges, weights=areas)
    wanted = round(math.log2(typical / (texels_an_edge * surface.layout.grid.texel)))
    allowed = math.floor(math.log(most_faces / (len(surface.faces.triangles) / 2), 4))
    return max(min(wanted, allowed, 11), 0)
