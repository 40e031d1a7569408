"""Finds the lenses among an object's faces, and keeps the modifiers that tell its material their shape."""

import re
from typing import TYPE_CHECKING, cast

import bpy
import numpy as np

from ... import compat
from ...arrays import Array, area_vectors, transform, unit, welded
from ...blender.read import units
from ...blender.read.mesh import mesh_of, points_of, read, triangles_of, vectors_of
from ...blender.read.rendered import as_rendered
from ...blender.write import materials
from ...errors import PetrichorError
from ...nodes import group
from ...props import owner
from ...surface.faces import components
from . import hide_frame, shape_nodes
from . import nodes as lens

if TYPE_CHECKING:
    from .settings import PetrichorLens

_POSING = {"ARMATURE", "MESH_DEFORM", "SURFACE_DEFORM", "HOOK", "LATTICE", "CURVE", "CLOTH", "MESH_CACHE"}
_LENS_NAME = re.compile(r"lens|レンズ", re.IGNORECASE)
_FRAME_NAME = re.compile(r"frame|rim(?![a-z])|temple|フレーム", re.IGNORECASE)
_USUAL_FRONT = (0.1, -1.0, 0.9)  # Blender's models face -Y, and a flat thing faces up


def slots(obj: bpy.types.Object) -> list[int]:
    """Found by their nodes, since the artist may have moved the slots, and rain has a material of its own."""
    return [index for index, material in materials.by_slot(obj).items() if lens.node_of(material)]


def node_of(obj: bpy.types.Object) -> bpy.types.ShaderNodeGroup | None:
    """The group node that holds the lens's values, or None."""
    return next((lens.node_of(materials.by_slot(obj)[index]) for index in slots(obj)), None)


def likely_slots(obj: bpy.types.Object) -> list[int]:
    """Those named as lenses, or else those that look like glass, or else the active one."""
    names = [material.name if material else "" for material in materials.shown(obj)] or [""]
    named = [index for index, name in enumerate(names) if _LENS_NAME.search(name)]
    for found in (named, materials.glass_slots(obj)):
        if found := [index for index in found if not _FRAME_NAME.search(names[index])]:
            return found
    return [obj.active_material_index]


def have_moved(props: "PetrichorLens") -> bool:
    """Whether the lens's material is in other slots than when it was fitted."""
    return _bits(slots(owner(props))) != tuple(props.fitted_slots)


def _bits(indices: list[int]) -> tuple[int, int]:
    return min(indices, default=0), sum(1 << index - min(indices) for index in indices)


def fit(context: bpy.types.Context, props: "PetrichorLens") -> None:
    """Finds the lenses' front and their frame."""
    obj = owner(props)
    indices = slots(obj)
    if not indices:
        raise PetrichorError('No material of "{}" has a lens node any more. Remove the lens', obj.name)
    if indices[-1] - indices[0] >= shape_nodes.MAX_SLOTS:
        raise PetrichorError(
            "The lenses' material slots are over {} apart. Move them together", shape_nodes.MAX_SLOTS
        )
    modifier = _ensure_modifiers(obj)
    with as_rendered(context, obj):
        depsgraph = context.evaluated_depsgraph_get()
        posed, at_rest, triangles = _read(obj, depsgraph, indices)
        piece = components(welded(at_rest)[triangles])
        across, up = _directions(at_rest[triangles], piece, np.array(obj.matrix_world)[:3, :3])
        found = hide_frame.find(posed[triangles], piece, depsgraph) if props.hide_frame else set()
    first, bits = props.fitted_slots = _bits(indices)
    values = {"First Slot": first, "Slots": bits, "Across": across, "Up": up, "Flip": props.flip}
    for name, value in values.items():
        compat.set_modifier_input(modifier, name, value)
    hide_frame.hide(props, found)


def is_fitted(obj: bpy.types.Object) -> bool:
    return bool(_modifier(obj, shape_nodes.lenses))


def show_flip(props: "PetrichorLens") -> None:
    if modifier := _modifier(owner(props), shape_nodes.lenses):
        compat.set_modifier_input(modifier, "Flip", props.flip)


def detach(props: "PetrichorLens") -> None:
    obj = owner(props)
    hide_frame.hide(props, set())
    for each in (shape_nodes.rest, shape_nodes.lenses):
        if modifier := _modifier(obj, each):
            obj.modifiers.remove(modifier)


def _modifier(obj: bpy.types.Object, wanted: group.Group) -> bpy.types.NodesModifier | None:
    found = (each for each in obj.modifiers if isinstance(each, bpy.types.NodesModifier))
    return next((each for each in found if wanted.made(each.node_group)), None)


def _ensure_modifiers(obj: bpy.types.Object) -> bpy.types.NodesModifier:
    """Gives the last, which is pinned so that an armature added later comes before it."""
    for each in (shape_nodes.rest, shape_nodes.lenses):
        if not _modifier(obj, each):
            modifier = cast(bpy.types.NodesModifier, obj.modifiers.new(each.name, "NODES"))
            modifier.node_group, modifier.show_expanded = each(), False
    last = _modifier(obj, shape_nodes.lenses)
    last.use_pin_to_last = True
    now = obj.modifiers.find(_modifier(obj, shape_nodes.rest).name)
    others = [each for index, each in enumerate(obj.modifiers) if index != now]
    before = (index for index, each in enumerate(others) if each.type in _POSING or each.use_pin_to_last)
    obj.modifiers.move(now, next(before))
    return last


def _read(
    obj: bpy.types.Object, depsgraph: bpy.types.Depsgraph, indices: list[int]
) -> tuple[Array, Array, Array]:
    """The lenses' points in the world, posed and at rest, and their triangles."""
    evaluated = obj.evaluated_get(depsgraph)
    mesh, matrix = mesh_of(evaluated), np.array(evaluated.matrix_world)
    units.check_finite(evaluated, depsgraph.scene)
    if not mesh.polygons:
        raise PetrichorError('"{}" has no faces. Fill it, or choose another object', obj.name)
    triangles = triangles_of(mesh)[np.isin(read(mesh.loop_triangles, "material_index"), indices)]
    if not len(triangles):
        raise PetrichorError('No face of "{}" uses that material slot. Choose another slot', obj.name)
    points, has_rest = points_of(mesh), shape_nodes.REST in mesh.attributes
    at_rest = vectors_of(mesh.attributes[shape_nodes.REST]) if has_rest else points
    used, corners = np.unique(triangles, return_inverse=True)
    posed, at_rest = (transform(matrix, each[used].astype(float)) for each in (points, at_rest))
    if not np.isfinite(posed).all():
        raise PetrichorError('"{}" has vertices at no finite place. Delete them in Edit Mode', obj.name)
    if not area_vectors(at_rest[corners.reshape(-1, 3)]).any():
        raise PetrichorError('The faces of "{}" have no area. Check its scale, or fill it', obj.name)
    return posed, at_rest, corners.reshape(-1, 3)


def _directions(triangles: Array, piece: Array, linear: Array) -> tuple[list[float], list[float]]:
    """What takes a point of the object to its distance across the lenses, seen from the front, and up."""
    vectors = area_vectors(triangles)
    areas = np.linalg.norm(vectors, axis=1)
    totals = np.maximum(np.bincount(piece, areas), 1e-30)
    centres = np.column_stack([np.bincount(piece, areas * each) / totals for each in triangles.mean(1).T])
    offsets, weights = (
        (triangles - centres[piece, None]).reshape(-1, 3),
        np.repeat(areas / areas.sum(), 3) / 3,
    )
    spreads, axes = np.linalg.eigh((offsets.T * weights) @ offsets)
    front, (depth, x, y) = axes[:, 0], (offsets @ axes / np.sqrt(spreads[2])).T

    # The front is the side that bulges, or else the side that a sheet's normals face.
    largest = np.repeat(piece == totals.argmax(), 3)
    terms = np.column_stack([x**2 + y**2, x, y, np.ones_like(x)]) * np.sqrt(weights * largest)[:, None]
    bulge = -np.linalg.lstsq(terms, depth * np.sqrt(weights * largest), rcond=None)[0][0]
    facing = vectors.sum(0) @ front / areas.sum() * np.sign(np.linalg.det(linear))
    front = front * np.sign(
        bulge if abs(bulge) > 0.004 else facing if abs(facing) > 0.2 else front @ _USUAL_FRONT + 1e-9
    )

    # Up is along one of the object's axes, so that a tilted head has level glasses.
    flat = unit(linear.T) - np.outer(unit(linear.T) @ front, front)
    scores = flat @ np.array((0, 1, 0) if abs(front[2]) > 0.9 else (0, 0, 1))
    best = np.abs(scores).argmax()
    up = unit(flat[best] * np.sign(scores[best]))
    return (np.cross(up, front) @ linear).tolist(), (up @ linear).tolist()
