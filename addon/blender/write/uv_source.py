"""Gives the evaluated mesh its chart UVs, without an edit to the artist's mesh.

A hidden guide object holds the surface as it was laid out, with each face's way onto the map. A
Geometry Nodes modifier reads UVs from it.
"""

import bpy
import numpy as np

from ... import compat
from ...nodes import chart
from .. import records
from ..read.mesh import items_of
from ..read.surface import Surface
from . import modifiers, viewport_mesh


def _bare_copy(evaluated: bpy.types.Object) -> bpy.types.Mesh:
    """Returns the shape alone. Blender lets a copy share its arrays with the original."""
    mesh = bpy.data.meshes.new_from_object(evaluated)
    mesh.name, mesh.texture_mesh, mesh.use_fake_user = "Petrichor Guide", None, False
    mesh.materials.clear()
    mesh.animation_data_clear()
    mesh.id_properties_clear()
    for name in [each.name for each in mesh.attributes if not each.is_required]:
        if name in mesh.attributes:
            mesh.attributes.remove(mesh.attributes[name])
    return mesh


def build(surface: Surface, depsgraph: bpy.types.Depsgraph) -> bpy.types.Object:
    """A new guide, from the depsgraph that the surface was just laid out in."""
    mesh = _bare_copy(surface.object.evaluated_get(depsgraph))
    rows = (surface.layout.to_uv @ surface.from_object).astype(np.float32)[surface.layout.island_of]
    sides = surface.sides * np.sign(np.linalg.det(surface.from_object))
    columns = rows[:, 0, :3], rows[:, 1, :3], np.column_stack([rows[:, :, 3], sides.astype(np.float32)])
    for name, values in zip(chart.GUIDE_ATTRIBUTES, columns, strict=True):
        attribute = mesh.attributes.new(name, "FLOAT_VECTOR", "FACE")
        items_of(attribute).foreach_set("vector", values.astype(np.float32).ravel())
    guide = bpy.data.objects.new("Petrichor Guide", mesh)
    guide.vertex_groups.clear()
    guide.hide_render = True
    return guide


def attach(record: records.PetrichorRecord, guide: bpy.types.Object, displaced: bool) -> None:
    """Makes this the effect's guide, in place of any earlier one."""
    if record.layer:
        viewport_mesh.let_go(records.get_viewport_mesh(record.layer))  # It has the earlier guide and images.
    modifier = modifiers.ensure_nodes(record, modifiers.CHART, chart.chart())
    modifiers.point_at_guide(record, guide)
    compat.set_modifier_input(modifier, "Displaced", displaced)
    compat.set_modifier_input(modifier, "Suffix", record.uv_suffix)
    earlier, record.guide = record.guide, guide
    discard(earlier)


def discard(guide: bpy.types.Object | None) -> None:
    if guide:
        records.discard(guide, guide.data)
