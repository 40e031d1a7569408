"""The Subdivision and Displace modifiers that lift a surface by a map of height in metres."""

import functools
import math
from typing import Any, Literal, cast

import bpy
import numpy as np

from ... import compat
from ...arrays import area_vectors
from ...nodes import chart
from .. import records
from ..read.surface import Surface
from ..records import PetrichorRecord
from . import modifiers

_TEXELS_AN_EDGE = 2.0
_MAX_FACES = {"levels": 150_000, "render_levels": 2_500_000}


def attach(record: PetrichorRecord, surface: Surface, image: bpy.types.Image) -> None:
    """Adds the modifiers, or fits them to a new layout."""
    subdivide(record, surface)
    lift(record, surface, image)


def detach(record: PetrichorRecord) -> None:
    for role in ("Subdivision", "Displace"):
        modifiers.drop_modifier(record, role)
    if charting := records.get_modifier(record, modifiers.CHART):
        compat.set_modifier_input(charting, "Displaced", False)


def subdivide(record: PetrichorRecord, surface: Surface) -> None:
    """Levels that the artist has changed are kept."""
    known = records.get_modifier(record, "Subdivision")
    subdivision = modifiers.ensure_modifier(record, "Subdivision", "SUBSURF")
    assert isinstance(subdivision, bpy.types.SubsurfModifier)
    subdivision.subdivision_type = "SIMPLE"
    subdivision.uv_smooth = "NONE"
    subdivision.use_limit_surface = False
    chosen = record.modifiers["Subdivision"]
    for name, most in _MAX_FACES.items():
        level = _level(surface, most)
        if not known or chosen.get(name) == getattr(subdivision, name):
            setattr(subdivision, name, level)
        chosen[name] = level


def lift(
    record: PetrichorRecord,
    surface: Surface,
    image: bpy.types.Image,
    extension: Literal["CLIP", "EXTEND"] = "CLIP",
) -> float:
    """Gives the Displace modifier's strength."""
    new = functools.partial(_with_chart_uv, surface.object)
    displace = modifiers.ensure_modifier(record, "Displace", "DISPLACE", new)
    assert isinstance(displace, bpy.types.DisplaceModifier)
    if not displace.texture:
        displace.texture = texture = cast(
            bpy.types.ImageTexture, bpy.data.textures.new("Petrichor Height", "IMAGE")
        )
        texture.use_clamp = texture.use_alpha = False
    assert isinstance(displace.texture, bpy.types.ImageTexture)
    displace.texture.image, displace.texture.extension = image, extension
    displace.texture_coords = "UV"
    displace.mid_level = 0
    scales = np.linalg.norm(surface.at_largest[:3, :3], axis=0)
    axis, rise = surface.lift_axis, surface.triangles.lift
    if axis is None or rise is None:
        displace.direction, displace.strength = "NORMAL", 1 / scales.prod() ** (1 / 3)
    else:
        displace.direction = ("X", "Y", "Z")[axis]
        displace.strength = rise @ surface.at_largest[:3, axis] / scales[axis] ** 2
    return displace.strength


def _with_chart_uv(obj: bpy.types.Object, name: str, kind: str) -> bpy.types.Modifier:
    """Blender accepts only the name of a UV map on the original mesh, so this is set up on another."""
    mesh = bpy.data.meshes.new("Petrichor")
    mesh.from_pydata([(0, 0, 0)] * 3, [], [(0, 1, 2)])
    mesh.uv_layers.new(name=chart.DISPLACE_UV)
    donor: Any = bpy.data.objects.new("Petrichor", mesh)
    known = {modifier.persistent_uid for modifier in obj.modifiers}
    try:
        modifier = donor.modifiers.new(name, kind)
        modifier.uv_layer = chart.DISPLACE_UV
        with bpy.context.temp_override(object=donor, active_object=donor, selected_objects=[obj]):  # type: ignore[attr-defined]
            bpy.ops.object.modifier_copy_to_selected(modifier=modifier.name)
    finally:
        bpy.data.batch_remove([donor, mesh])
    return next(modifier for modifier in obj.modifiers if modifier.persistent_uid not in known)


def _level(surface: Surface, most_faces: int) -> int:
    faces = surface.faces
    on_map = surface.layout.island_of[faces.face_of] >= 0
    points, in_n_gon = (
        faces.points[faces.triangles[on_map]],
        np.bincount(faces.face_of)[faces.face_of[on_map]] > 2,
    )
    # A triangle's longest side is its quad's diagonal; the next is what subdivision halves.
    # An n-gon falls into long kites, whose diagonals are what shows.
    sides = np.sort(np.linalg.norm(points - np.roll(points, 1, 1), axis=2))
    areas = np.linalg.norm(area_vectors(points), axis=1)
    typical = np.average(np.where(in_n_gon, sides[:, 2], sides[:, 1]), weights=areas)
    wanted = round(math.log2(typical / (_TEXELS_AN_EDGE * surface.layout.grid.texel)))
    allowed = math.floor(math.log(most_faces / (len(surface.faces.triangles) / 2), 4))
    return max(min(wanted, allowed, 11), 0)
