"""The Subdivision and Displace modifiers that lift a surface by a map of height in metres."""

import functools
import math
from typing import Any

import bpy
import numpy as np

from ...arrays import area_vectors
from ...nodes import chart
from .. import records
from ..read.surface import Surface

_MOST_FACES = {"levels": 150_000, "render_levels": 2_500_000}


def attach(obj: Any, surface: Surface, image: Any, texels_an_edge: float = 2.0) -> None:
    """Adds the modifiers, or fits them to a new layout."""
    subdivide(obj, surface, texels_an_edge)
    lift(obj, surface, image)


def subdivide(obj: Any, surface: Surface, texels_an_edge: float = 2.0) -> None:
    """Levels that the artist has changed are kept."""
    known = records.modifier(obj, "Subdivision")
    subdivision = records.ensure_modifier(obj, "Subdivision", "SUBSURF")
    subdivision.subdivision_type = "SIMPLE"
    subdivision.uv_smooth = "NONE"
    subdivision.use_limit_surface = False
    chosen = records.of(obj).modifiers["Subdivision"]
    for name, most in _MOST_FACES.items():
        level = _level(surface, texels_an_edge, most)
        if not known or chosen.get(name) == getattr(subdivision, name):
            setattr(subdivision, name, level)
        chosen[name] = level


def lift(obj: Any, surface: Surface, image: Any, extension: str = "CLIP") -> Any:
    """Gives the Displace modifier."""
    displace = records.ensure_modifier(obj, "Displace", "DISPLACE", functools.partial(_with_chart_uv, obj))
    if not displace.texture:
        displace.texture = bpy.data.textures.new("Petrichor Height", "IMAGE")
        displace.texture.use_clamp = False
        displace.texture.use_alpha = False
    displace.texture.image, displace.texture.extension = image, extension
    displace.texture_coords = "UV"
    displace.mid_level = 0
    scales = np.linalg.norm(surface.at_largest[:3, :3], axis=0)
    axis, rise = surface.lift_axis, surface.triangles.lift
    if axis is None or rise is None:
        displace.direction, displace.strength = "NORMAL", 1 / scales.prod() ** (1 / 3)
    else:
        displace.direction = "XYZ"[axis]
        displace.strength = rise @ surface.at_largest[:3, axis] / scales[axis] ** 2
    return displace


def _with_chart_uv(obj: Any, name: str, kind: str) -> Any:
    """Blender accepts only the name of a UV map on the original mesh, so this is set up on another."""
    mesh = bpy.data.meshes.new("Petrichor")
    mesh.from_pydata([(0, 0, 0)] * 3, [], [(0, 1, 2)])
    mesh.uv_layers.new(name=chart.DISPLACE_UV)
    donor: Any = bpy.data.objects.new("Petrichor", mesh)
    context: Any = bpy.context
    known = {modifier.persistent_uid for modifier in obj.modifiers}
    try:
        modifier = donor.modifiers.new(name, kind)
        modifier.uv_layer = chart.DISPLACE_UV
        with context.temp_override(object=donor, active_object=donor, selected_objects=[obj]):
            bpy.ops.object.modifier_copy_to_selected(modifier=modifier.name)
    finally:
        bpy.data.batch_remove([donor, mesh])
    return next(modifier for modifier in obj.modifiers if modifier.persistent_uid not in known)


def _level(surface: Surface, texels_an_edge: float, most_faces: int) -> int:
    faces = surface.faces
    kept = surface.layout.island_of[faces.face_of] >= 0
    points, in_n_gon = (
        faces.points[faces.triangles[kept]],
        np.bincount(faces.face_of)[faces.face_of[kept]] > 2,
    )
    # A triangle's longest side is its quad's diagonal; the next is what subdivision halves.
    # An n-gon falls into long kites, whose diagonals are what shows.
    sides = np.sort(np.linalg.norm(points - np.roll(points, 1, 1), axis=2))
    areas = np.linalg.norm(area_vectors(points), axis=1)
    typical = np.average(np.where(in_n_gon, sides[:, 2], sides[:, 1]), weights=areas)
    wanted = round(math.log2(typical / (texels_an_edge * surface.layout.grid.texel)))
    allowed = math.floor(math.log(most_faces / (len(surface.faces.triangles) / 2), 4))
    return max(min(wanted, allowed, 11), 0)
