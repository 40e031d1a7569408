"""The modifiers that give a ground its tracks: dense where they are, and light elsewhere."""

from dataclasses import dataclass

import bpy
import numpy as np
from numpy.typing import ArrayLike

from ... import compat
from ...arrays import Array, transform
from ...bake import exr
from ...blender import records
from ...blender.effect import Findings
from ...blender.read import mesh
from ...blender.read.surface import Surface
from ...blender.write import displace, images, viewport_mesh
from ...blender.write.modifiers import CHART, drop_modifier, ensure_modifier, ensure_nodes
from ...nodes import edits
from . import detail_nodes, page_files, refine_nodes, shelter, snowfall
from .effect import Footprints
from .page_nodes import Facts
from .sim import archive
from .sim.columns import Paging

_ROLES = ("Refine", "Subdivision", "Displace", "Finish", "Adaptive")
# On each mark of a bake of 0.1.0: the way to its window, with a 1 after it, and that window's corners.
_WINDOW_ATTRIBUTES = (refine_nodes.IS_MARK, "window_low", "window_high")


@dataclass(frozen=True)
class Marks:
    """The tiles of the map that hold tracks, in texels."""

    corners: Array  # the lowest of each
    side: int
    margin: int  # how far beyond them a track can show


def _lift(effect: Footprints, surface: Surface, image: bpy.types.Image | None) -> tuple[float, Array]:
    """Gives Displace's strength, and where a metre of height moves a point of a height field."""
    record = effect.record
    for role in _ROLES:
        if role not in record.modifiers:
            record.modifiers.add().name = role
    strength = displace.lift(record, surface, image, "EXTEND")
    if surface.lift_axis is None:
        displace.subdivide(record, surface)
        drop_modifier(record, "Finish")
        return strength, np.zeros(3)
    drop_modifier(record, "Subdivision")
    ensure_nodes(record, "Finish", refine_nodes.finish())
    return strength, np.eye(3)[surface.lift_axis] * strength


def _refine(effect: Footprints, tree: bpy.types.NodeTree, rise: Array, values: dict[str, object]) -> None:
    """The artist's limits on faces stay, even if the modifier gets another group."""
    record, props = effect.record, effect.props
    before = compat.inputs_of(found) if (found := records.get_modifier(record, "Refine")) else {}
    modifier = ensure_nodes(record, "Refine", tree)
    values |= {name: before[name] for name in ("Viewport Faces", "Render Faces") if name in before}
    values |= {"Guide": record.guide, "Suffix": record.uv_suffix, "Depth Group": props.depth_group}
    for name, value in (values | {"Layer": (rise * effect.thickness()).tolist()}).items():
        compat.set_modifier_input(modifier, name, value)


def attach(
    effect: Footprints, surface: Surface, marks: Marks, findings: Findings, is_live: bool
) -> tuple[float, ...] | float:
    """Gives where a metre of height moves a point in the object's space, or how far along its normal."""
    record, grid = effect.record, surface.layout.grid
    strength, way = _lift(effect, surface, images.ensure_image(record, "height"))
    if surface.lift_axis is not None:
        places = np.pad(marks.corners + marks.side / 2, ((0, 0), (0, 1)))
        _add_points(record, places, {refine_nodes.IS_MARK: (0.0, 0.0, 1.0)})
    values: dict[str, object] = {
        "Live": is_live,
        "Height Field": surface.lift_axis is not None,
        "Fitted": False,
        "Size": (float(grid.size[0]), float(grid.size[1]), 1.0),
        "Reach": 0.71 * marks.side + marks.margin,
        "Texel": abs(strength) * grid.texel,
    }
    _refine(effect, refine_nodes.refine_ground(), way * surface.metres, values)
    tree, record.lifter = record.lifter, None
    records.discard(tree)
    images.drop_static(record, "cover")
    _show_shelter(record, surface, findings)
    snowfall.show(record, findings, way * findings.get("depth", 0))
    viewport_mesh.attach(record, "Subdivision" if surface.lift_axis is None else "Refine")
    return strength if surface.lift_axis is None else tuple(way.tolist())


def attach_pages(effect: Footprints, surface: Surface, findings: Findings, is_live: bool) -> Facts:
    record, obj, (texel, *extent) = effect.record, effect.object, findings["paging"].tolist()
    way, cover = _lift(effect, surface, None)[1], None
    if "cover" in findings:
        cover = images.show_static(record, "cover", exr.encode(np.ascontiguousarray(findings["cover"][::-1])))
    facts = Facts(
        Paging(texel, tuple(extent)),
        (surface.layout.to_uv[0] @ surface.from_object)[:, :3] * np.array(extent)[:, None],
        tuple(way.tolist()),
        tuple(abs(each) * surface.metres for each in obj.matrix_world.to_scale()[:]),
        surface.metres,
        not effect.props.mesh_is_top,
        cover,
        int(findings.get("longest_side", archive.INDEX_WIDTH)),
    )
    reach = 0.71 * float(findings["mark_side"]) + int(findings["margin"]) * texel
    tracks, bends = findings["marks"], findings.get("cover_marks", np.zeros((0, 3)))
    marks = np.concatenate(
        [np.column_stack([tracks, np.zeros(len(tracks))]), bends * (1, 1, 1.6) + (0, 0, reach)]
    )
    places = np.pad(
        transform(np.linalg.inv(surface.from_object), findings["mark_places"]), ((0, len(bends)), (0, 0))
    )
    _add_points(record, places, {detail_nodes.MARK: marks, detail_nodes.IS_MARK: (1.0, 1.0, 1.0)})
    tree = record.lifter = detail_nodes.refine_by_camera(record, facts)
    if tree.name.endswith(record.uid):
        edits.name(tree, f"Refine of {obj.name}")
    low, high = page_files.window(findings)
    values: dict[str, object] = {
        "Live": is_live,
        "Reach": reach,
        "Mark Side": float(findings["mark_side"]),
        "Window Low": (*low.tolist(), 0.0),
        "Window Size": (*(high - low).tolist(), 1.0),
    }
    if (before := records.get_modifier(record, "Refine")) and "Bare" in compat.inputs_of(before):
        _show_shelter(record, surface, {})
    _refine(effect, tree, way * surface.metres, values)
    snowfall.show(record, findings, way * findings.get("depth", 0))
    if not cover:
        images.drop_static(record, "cover")
    if edits.is_edited(tree):  # Its nodes may not take a refined mesh, and a stand-in would hide the edit.
        drop_modifier(record, records.REUSE)
        viewport_mesh.drop(record.layer)
        return facts
    evenly: dict[str, object] = {name: facts.parameters[name] for name in ("Texel", "Extent", "Scale")}
    evenly |= {"Twist": detail_nodes.twist(facts), "Cover": cover}
    evenly["Foot Width"] = float(findings["foot_width"]) or max(extent)
    stand_in = viewport_mesh.StandIn("Refine", detail_nodes.refine_evenly(), evenly)
    viewport_mesh.attach(record, CHART, stand_in)
    return facts


def _show_shelter(record: records.PetrichorRecord, surface: Surface, findings: Findings) -> None:
    """Thins the layer by what `shelter.findings` gave, if it gave anything."""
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


def _add_points(record: records.PetrichorRecord, places: Array, columns: dict[str, ArrayLike]) -> None:
    """Gives the guide loose points, with vectors that are zero on its other vertices."""
    guide = mesh.mesh_of(record.guide)
    if any(name in guide.attributes for name in columns):
        return
    first = len(guide.vertices)
    guide.vertices.add(len(places))
    for name, values in ({"position": places} | columns).items():
        attribute = guide.attributes.get(name) or guide.attributes.new(name, "FLOAT_VECTOR", "POINT")
        every = mesh.vectors_of(attribute).astype(np.float32)
        every[first:] = values
        mesh.items_of(attribute).foreach_set("vector", every.ravel())
    guide.update()


def windows(record: records.PetrichorRecord, size: tuple[int, int]) -> Array | None:
    """As `Look.map_windows`, for a bake of 0.1.0."""
    modifier = records.get_modifier(record, "Refine")
    values = compat.inputs_of(modifier) if modifier and record.guide else {}
    if not values.get("Fitted"):
        return None
    attributes = mesh.mesh_of(record.guide).attributes
    marks = np.stack([mesh.vectors_of(attributes[name]) for name in _WINDOW_ATTRIBUTES], 1)
    found = np.unique(marks[marks[:, 0, 2] > 0, :, :2], axis=0)
    return np.concatenate([np.broadcast_to(size, (len(found), 1, 2)), found], 1)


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
