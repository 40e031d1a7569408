"""The modifiers that lift water. Its mesh is dense all over, or if it is wide, where bodies went."""

import numpy as np

from ... import compat
from ...arrays import Array
from ...blender import records
from ...blender.effect import Findings
from ...blender.read import mesh
from ...blender.read.surface import Surface
from ...blender.records import PetrichorRecord
from ...blender.write import displace, images, viewport_mesh
from ...blender.write.modifiers import drop_modifier, ensure_nodes
from ...nodes import edits
from ...props import owner
from . import mesh_nodes
from .maps import Facts

_ROLES = ("Refine", "Subdivision", "Displace", "Waves")
_CALM_FACES = 100  # along the longer side, at the least


def attach(record: PetrichorRecord, surface: Surface, facts: Facts, findings: Findings) -> None:
    for role in _ROLES:
        if role not in record.modifiers:
            record.modifiers.add().name = role
            record.modifiers.move(len(record.modifiers) - 1, _place_for(record, role))
    if "near" in record.maps:
        drop_modifier(record, "Subdivision")
        modifier = ensure_nodes(record, "Refine", mesh_nodes.refine_water())
        _mark(record, findings["marks"])
        for name, value in {
            "Guide": record.guide,
            "Suffix": record.uv_suffix,
            "Extent": (*facts.extent.tolist(), 0.0),
            "Spacing": max(float(facts.extent.max()) / _CALM_FACES, 2 * surface.layout.grid.texel),
        }.items():
            compat.set_modifier_input(modifier, name, value)
    else:
        drop_modifier(record, "Refine")
        displace.subdivide(record, surface)
    displace.lift(record, surface, images.ensure_image(record, "height"))
    if facts.windows or "breeze" in record.maps:
        tree = record.lifter = mesh_nodes.waves(record, facts).rebuilt()
        ensure_nodes(record, "Waves", tree)
        if tree.name.endswith(record.uid):
            edits.name(tree, f"Lift of {owner(record).name}")
    else:
        drop_modifier(record, "Waves")
        tree, record.lifter = record.lifter, None
        records.discard(tree)
    viewport_mesh.attach(record, "Refine" if "near" in record.maps else "Subdivision")


def _place_for(record: PetrichorRecord, role: str) -> int:
    later = [
        record.modifiers.find(each) for each in _ROLES[_ROLES.index(role) + 1 :] if each in record.modifiers
    ]
    return min(later, default=len(record.modifiers) - 1)


def _mark(record: PetrichorRecord, marks: Array) -> None:
    """Each has its place in the map's metres, and the spacing of its waves."""
    guide = mesh.mesh_of(record.guide)
    if mesh_nodes.IS_MARK not in guide.attributes:
        points = np.concatenate([mesh.points_of(guide), marks * (1, 1, 2.8 * mesh_nodes.FACES_AWAY)])
        guide.vertices.add(len(marks))
        guide.vertices.foreach_set("co", points.astype(np.float32).ravel())
        is_mark = (np.arange(len(points)) >= len(points) - len(marks)).astype(np.float32)
        mesh.items_of(guide.attributes.new(mesh_nodes.IS_MARK, "FLOAT", "POINT")).foreach_set(
            "value", is_mark
        )
        guide.update()
