"""The modifiers that give a ground its tracks: dense where they are, and light elsewhere."""

from dataclasses import dataclass

import bpy
import numpy as np

from ... import compat
from ...arrays import Array
from ...bake import exr
from ...blender import records
from ...blender.effect import Findings
from ...blender.read import mesh
from ...blender.read.surface import Surface
from ...blender.write import displace, images
from ...blender.write.modifiers import drop_modifier, ensure_modifier, ensure_nodes
from ...surface.chart import GUTTER
from . import refine_nodes, shelter
from .effect import Footprints

_ROLES = ("Refine", "Subdivision", "Displace", "Finish", "Adaptive")


@dataclass(frozen=True)
class Marks:
    """The tiles of the map that hold tracks, in texels."""

    corners: Array  # the lowest of each
    side: int
    margin: int  # how far beyond them a track can show


def attach(effect: Footprints, surface: Surface, marks: Marks, is_live: bool) -> tuple[float, ...] | float:
    """Gives where a metre of height moves a point in the object's space, or how far along its normal."""
    record, props, grid = effect.record, effect.props, surface.layout.grid
    layer = 0.0 if props.mesh_is_top else props.depth * surface.metres
    for role in _ROLES:
        if role not in record.modifiers:
            record.modifiers.add().name = role
    strength = displace.lift(record, surface, images.ensure_image(record, "height"), "EXTEND")
    way = np.zeros(3) if surface.lift_axis is None else np.eye(3)[surface.lift_axis] * strength
    if surface.lift_axis is None:
        displace.subdivide(record, surface)
        drop_modifier(record, "Finish")
    else:
        drop_modifier(record, "Subdivision")
        ensure_nodes(record, "Finish", refine_nodes.finish())
        _mark(mesh.mesh_of(record.guide), surface, marks)
    modifier = ensure_nodes(record, "Refine", refine_nodes.refine())
    for name, value in {
        "Live": is_live,
        "Guide": record.guide,
        "Suffix": record.uv_suffix,
        "Depth Group": props.depth_group,
        "Height Field": surface.lift_axis is not None,
        "Fitted": grid.cropped,
        "Size": (float(grid.size[0]), float(grid.size[1]), 1.0),
        "Reach": 0.71 * marks.side + marks.margin,
        "Texel": abs(strength) * grid.texel,
        "Layer": (way * layer).tolist(),
    }.items():
        compat.set_modifier_input(modifier, name, value)
    return strength if surface.lift_axis is None else tuple(way.tolist())


def show_shelter(record: records.PetrichorRecord, surface: Surface, findings: Findings) -> None:
    """Thins the layer by what `shelter.findings` gave, if it gave anything. Call it after `attach`."""
    modifier = records.get_modifier(record, "Refine")
    if "bare" not in findings:
        for name, value in (("Bare", None), ("Bare Spacing", 0.0)):
            compat.set_modifier_input(modifier, name, value)
        images.drop_static(record, "bare")
        return
    u, v = findings["to_bare"]
    stretch = np.linalg.norm(
        surface.from_object[:3, :3] @ np.abs(np.sign(findings["to_bare"][:, :3])).T, axis=0
    )
    for name, given in {
        "Bare": images.show_static(record, "bare", exr.encode(np.ascontiguousarray(findings["bare"][::-1]))),
        "Bare U": u[:3].tolist(),
        "Bare V": v[:3].tolist(),
        "Bare Offset": (float(u[3]), float(v[3]), 0.0),
        "Bare Spacing": shelter.SPACING / float(stretch.max()),
    }.items():
        compat.set_modifier_input(modifier, name, given)


def _mark(guide: bpy.types.Mesh, surface: Surface, marks: Marks) -> None:
    """Gives the guide a loose point for each marked tile."""
    layout = surface.layout
    rects, ways = layout.grid.islands, (layout.to_uv[..., 3] - layout.to_uv[0, :, 3]) * layout.grid.size
    corners = marks.corners
    inside = (corners[:, None] >= rects[:, :2]).all(2) & (corners[:, None] < rects[:, 2:]).all(2)
    window, first = inside.argmax(1), len(guide.vertices)
    guide.vertices.add(len(corners))

    def fill(attribute: bpy.types.Attribute, values: Array, z: float = 0.0) -> None:
        every = np.empty((len(guide.vertices), 3), np.float32)
        mesh.items_of(attribute).foreach_get("vector", every.ravel())
        every[first:, :2], every[first:, 2] = values, z
        mesh.items_of(attribute).foreach_set("vector", every.ravel())

    fill(guide.attributes["position"], corners + marks.side / 2 - ways[window])
    columns = (ways, 1.0), (rects[:, :2] + GUTTER / 2, 0.0), (rects[:, 2:] - GUTTER / 2, 0.0)
    for name, (values, z) in zip(refine_nodes.MARK_ATTRIBUTES, columns, strict=True):
        fill(guide.attributes.new(name, "FLOAT_VECTOR", "POINT"), values[window], z)
    guide.update()


def windows(record: records.PetrichorRecord) -> Array | None:
    """Where a map was fitted to the tracks, the windows that hold any, (K, 3, 2). Otherwise None.

    In texels, each has the way to it from the chart's UVs, and its lower and upper corners.
    """
    modifier, guide = records.get_modifier(record, "Refine"), record.guide
    if not (getattr(modifier, "node_group", None) and guide and compat.modifier_input(modifier, "Fitted")):
        return None
    attributes = mesh.mesh_of(guide).attributes
    marks = np.stack([mesh.vectors_of(attributes[name]) for name in refine_nodes.MARK_ATTRIBUTES], 1)
    return np.unique(marks[marks[:, 0, 2] > 0, :, :2], axis=0)


def set_adaptive(record: records.PetrichorRecord, is_on: bool) -> None:
    """Leaves the finest subdivision to Cycles, which wants its own modifier at the end of the stack."""
    if dense := records.get_modifier(record, "Refine"):
        compat.set_modifier_input(dense, "Adaptive", is_on)
    was_on, uniform = (
        bool(records.get_modifier(record, "Adaptive")),
        records.get_modifier(record, "Subdivision"),
    )
    if isinstance(uniform, bpy.types.SubsurfModifier) and is_on != was_on:
        chosen = record.modifiers["Subdivision"]["render_levels"]
        uniform.render_levels = uniform.levels if is_on else chosen
    if not is_on:
        drop_modifier(record, "Adaptive")
    elif not was_on:
        last = ensure_modifier(record, "Adaptive", "SUBSURF")
        assert isinstance(last, bpy.types.SubsurfModifier)
        last.subdivision_type, last.uv_smooth, last.use_adaptive_subdivision = "SIMPLE", "NONE", True
        last.levels = last.render_levels = 0
