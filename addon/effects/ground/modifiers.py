"""The modifiers that give a ground its tracks: dense where they are, and light elsewhere."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ... import compat
from ...arrays import Array
from ...blender import records
from ...blender.read import mesh
from ...blender.write import displace
from ...surface.chart import GUTTER
from . import refine_nodes
from .terrain import Terrain

_ROLES = ("Refine", "Subdivision", "Displace", "Finish", "Adaptive")


@dataclass(frozen=True)
class Marks:
    """The tiles of the map that hold tracks, in texels."""

    corners: Array  # the lowest of each
    side: int
    margin: int  # how far beyond them a track can show


def attach(
    terrain: Terrain, image: Any, marks: Marks, layer: float, is_live: bool
) -> tuple[float, ...] | float:
    """The layer stands `layer` metres high.

    Gives where a metre of height moves a point in the object's space, or how far along its normal.
    """
    obj, grid, kept = terrain.object, terrain.layout.grid, records.of(terrain.object)
    for role in _ROLES:
        if role not in kept.modifiers:
            kept.modifiers.add().name = role
    strength = displace.lift(obj, terrain, image, "EXTEND").strength
    way = np.zeros(3) if terrain.lift_axis is None else np.eye(3)[terrain.lift_axis] * strength
    if terrain.lift_axis is None:
        displace.subdivide(obj, terrain)
        records.drop_modifier(obj, "Finish")
    else:
        records.drop_modifier(obj, "Subdivision")
        _nodes(obj, "Finish", refine_nodes.finish())
        _mark(kept.guide.data, terrain, marks)
    modifier = _nodes(obj, "Refine", refine_nodes.refine())
    for name, value in {
        "Live": is_live,
        "Guide": kept.guide,
        "Depth Group": obj.petrichor.footprints.depth_group,
        "Height Field": terrain.lift_axis is not None,
        "Fitted": grid.cropped,
        "Size": (float(grid.size[0]), float(grid.size[1]), 1.0),
        "Reach": 0.71 * marks.side + marks.margin,
        "Texel": abs(strength) * grid.texel,
        "Layer": (way * layer).tolist(),
    }.items():
        compat.set_modifier_input(modifier, name, value)
    return strength if terrain.lift_axis is None else tuple(way.tolist())


def _nodes(obj: Any, role: str, tree: Any) -> Any:
    modifier = records.ensure_modifier(obj, role, "NODES")
    if modifier.node_group != tree:
        modifier.node_group = tree
    return modifier


def _mark(guide: Any, terrain: Terrain, marks: Marks) -> None:
    """Gives the guide a loose point for each marked tile."""
    layout = terrain.layout
    rects, ways = layout.grid.islands, (layout.to_uv[..., 3] - layout.to_uv[0, :, 3]) * layout.grid.size
    corners = marks.corners
    inside = (corners[:, None] >= rects[:, :2]).all(2) & (corners[:, None] < rects[:, 2:]).all(2)
    window, first = inside.argmax(1), len(guide.vertices)
    guide.vertices.add(len(corners))

    def fill(attribute: Any, values: Array, z: float = 0.0) -> None:
        every = np.empty((len(guide.vertices), 3), np.float32)
        attribute.data.foreach_get("vector", every.ravel())
        every[first:, :2], every[first:, 2] = values, z
        attribute.data.foreach_set("vector", every.ravel())

    fill(guide.attributes["position"], corners + marks.side / 2 - ways[window])
    columns = (ways, 1.0), (rects[:, :2] + GUTTER / 2, 0.0), (rects[:, 2:] - GUTTER / 2, 0.0)
    for name, (values, z) in zip(refine_nodes.MARK_ATTRIBUTES, columns, strict=True):
        fill(guide.attributes.new(name, "FLOAT_VECTOR", "POINT"), values[window], z)
    guide.update()


def windows(obj: Any) -> Array | None:
    """Where a map was fitted to the tracks, the windows that hold any, (K, 3, 2). Otherwise None.

    In texels, each has the way to it from the chart's UVs, and its lower and upper corners.
    """
    modifier, guide = records.modifier(obj, "Refine"), records.of(obj).guide
    if not (modifier and modifier.node_group and guide and compat.modifier_input(modifier, "Fitted")):
        return None
    columns = [guide.data.attributes[name].data for name in refine_nodes.MARK_ATTRIBUTES]
    marks = np.stack([mesh.read(column, "vector", 3, np.float32) for column in columns], 1)
    return np.unique(marks[marks[:, 0, 2] > 0, :, :2], axis=0)


def set_adaptive(obj: Any, is_on: bool) -> None:
    """Leaves the finest subdivision to Cycles, which wants its own modifier at the end of the stack."""
    if dense := records.modifier(obj, "Refine"):
        compat.set_modifier_input(dense, "Adaptive", is_on)
    was_on, uniform = bool(records.modifier(obj, "Adaptive")), records.modifier(obj, "Subdivision")
    if uniform and is_on != was_on:
        chosen = records.of(obj).modifiers["Subdivision"]["render_levels"]
        uniform.render_levels = uniform.levels if is_on else chosen
    if not is_on:
        records.drop_modifier(obj, "Adaptive")
    elif not was_on:
        last = records.ensure_modifier(obj, "Adaptive", "SUBSURF")
        last.subdivision_type, last.uv_smooth, last.use_adaptive_subdivision = "SIMPLE", "NONE", True
        last.levels = last.render_levels = 0
