"""The Subdivision and Displace modifiers that lift a surface by a map of height in metres."""

import math
from typing import Any, Literal

import bpy
import numpy as np

from ...arrays import area_vectors
from ...nodes import chart, edits
from .. import records
from ..read.surface import Surface
from ..records import PetrichorRecord
from . import modifiers, viewport_mesh

NEXT = "Displace Next"  # the role of the modifier that blends in the next frame

_TEXELS_AN_EDGE = 2.0
_MAX_FACES = {"levels": 150_000, "render_levels": 2_500_000}


def attach(record: PetrichorRecord, surface: Surface, image: bpy.types.Image) -> None:
    """Adds the modifiers, or fits them to a new layout."""
    subdivide(record, surface)
    lift(record, surface, image)
    viewport_mesh.attach(record, "Subdivision")


def subdivide(record: PetrichorRecord, surface: Surface) -> None:
    is_new = not records.get_modifier(record, "Subdivision")
    subdivision = modifiers.ensure_modifier(record, "Subdivision", "SUBSURF")
    assert isinstance(subdivision, bpy.types.SubsurfModifier)
    if is_new:
        subdivision.subdivision_type, subdivision.uv_smooth, subdivision.use_limit_surface = (
            "SIMPLE",
            "NONE",
            False,
        )
    levels = {name: _level(surface, most) for name, most in _MAX_FACES.items()}
    modifiers.set_unless_changed(record, "Subdivision", is_new, **levels)


def lift(
    record: PetrichorRecord,
    surface: Surface,
    image: bpy.types.Image | None,
    extension: Literal["CLIP", "EXTEND"] = "CLIP",
) -> float:
    """Gives the strength that raises the surface by its true height.

    With no image, the height is the U of the modifier's UV map, which Geometry Nodes have looked up.
    """
    texture = getattr(records.get_modifier(record, "Displace"), "texture", None)
    if texture and texture.type in {"BLEND", "IMAGE"} and (texture.type == "BLEND") != (image is None):
        modifiers.drop_modifier(record, NEXT)
        modifiers.drop_modifier(record, "Displace")
    is_new = not records.get_modifier(record, "Displace")
    ensure(record, "Displace", image, extension)
    scales = np.linalg.norm(surface.at_largest[:3, :3], axis=0)
    axis, rise = surface.lift_axis, surface.triangles.lift
    if axis is None or rise is None:
        direction, strength = "NORMAL", 1 / scales.prod() ** (1 / 3)
    else:
        direction, strength = "XYZ"[axis], rise @ surface.at_largest[:3, axis] / scales[axis] ** 2
    modifiers.set_unless_changed(record, "Displace", is_new, direction=direction, strength=float(strength))
    return float(strength)


def ensure(
    record: PetrichorRecord, role: str, image: bpy.types.Image | None, extension: str
) -> bpy.types.DisplaceModifier:
    is_new = not records.get_modifier(record, role)
    displace = modifiers.ensure_modifier(record, role, "DISPLACE")
    assert isinstance(displace, bpy.types.DisplaceModifier)
    if is_new:
        displace.texture_coords, displace.uv_layer, displace.mid_level = "UV", chart.DISPLACE_UV, 0
    if not displace.texture:
        texture: Any = bpy.data.textures.new("Petrichor Height", "IMAGE" if image else "BLEND")
        texture.use_clamp, displace.texture = False, texture
        if image:
            texture.image, texture.extension, texture.use_alpha = image, extension, False
        edits.name(texture)
    elif isinstance(displace.texture, bpy.types.ImageTexture) and not displace.texture.image:
        displace.texture.image = image
    return displace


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
