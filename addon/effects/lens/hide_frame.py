"""Keeps a frame from showing a second time inside its lens.

EEVEE refracts by looking into the picture so far, where the frame hides what lies behind it. A material
with Raytraced Transmission is left out of that picture, so the frame's materials are given it.
"""

import contextlib
from collections import Counter
from collections.abc import Iterator
from typing import TYPE_CHECKING, cast

import bpy
import numpy as np
from mathutils import geometry
from mathutils.bvhtree import BVHTree

from ...arrays import Array, transform
from ...blender.read.mesh import points_of, read, triangles_of
from . import nodes as lens

if TYPE_CHECKING:
    from .settings import PetrichorLens

_SAMPLES = 24  # round each lens
_NEAR = 0.06  # of the lens's width
_ROUND = 0.25  # the share of the outlines that a frame runs along, at least
_MAX_LENSES = 8  # that are looked at


def find(triangles: Array, piece: Array, depsgraph: bpy.types.Depsgraph) -> set[bpy.types.Material]:
    """The materials that run round the lenses, less those that lie behind them, such as skin."""
    outlines = [_outline(triangles[piece == n]) for n in np.argsort(-np.bincount(piece))[:_MAX_LENSES]]
    near = _NEAR * max(np.linalg.norm(np.ptp(outline, axis=0)) for outline, _ in outlines) / 2**0.5
    low, high = triangles.min((0, 1)) - near, triangles.max((0, 1)) + near
    beside: Counter[bpy.types.Material] = Counter()
    behind: Counter[bpy.types.Material] = Counter()
    for material, tree in _meshes(depsgraph, low, high):
        for outline, axis in outlines:
            beside[material] += sum(tree.find_nearest(point, near)[0] is not None for point in outline)
            for point in (outline + outline.mean(0)) / 2:
                behind[material] += any(
                    tree.ray_cast(point, way.tolist())[0] is not None for way in (axis, -axis)
                )
    count = _SAMPLES * len(outlines)
    return {material for material in beside if beside[material] >= _ROUND * count > behind[material] / 2}


def hide(props: "PetrichorLens", materials: set[bpy.types.Material]) -> None:
    """Hides these from the object's lenses, and no others. `props.frames` lists those that it changed."""
    others = (obj for obj in bpy.data.objects if obj != props.id_data and obj.is_property_set("petrichor"))
    lenses = (cast("PetrichorLens", obj.path_resolve("petrichor.lens")) for obj in others)
    shared = {entry.material for other in lenses for entry in other.frames}
    for entry in props.frames:
        if entry.material and entry.material not in shared:
            entry.material.use_raytrace_refraction = False
        entry.material = None
    props.frames.clear()
    for material in materials:
        if material in shared or not material.use_raytrace_refraction:
            material.use_raytrace_refraction, props.frames.add().material = True, material


def _outline(triangles: Array) -> tuple[Array, Array]:
    """Points at even steps round a lens, and its axis."""
    points = triangles.reshape(-1, 3)
    axes = np.linalg.eigh(np.cov(points.T))[1]
    hull = geometry.convex_hull_2d((points @ axes[:, 1:]).tolist())
    loop = points[[*hull, hull[0]]]
    lengths = np.append(0, np.cumsum(np.linalg.norm(np.diff(loop @ axes[:, 1:], axis=0), axis=1)))
    steps = np.linspace(0, lengths[-1], _SAMPLES, endpoint=False)
    return np.column_stack([np.interp(steps, lengths, column) for column in loop.T]), axes[:, 0]


def _meshes(
    depsgraph: bpy.types.Depsgraph, low: Array, high: Array
) -> Iterator[tuple[bpy.types.Material, BVHTree]]:
    """A material and a tree of its faces, for each slot of each object that comes near the box."""
    for obj in depsgraph.objects:
        if obj.type not in {"MESH", "CURVE"} or obj.hide_render:
            continue
        matrix = np.array(obj.matrix_world)
        box = transform(matrix, np.array(obj.bound_box))
        if (box.min(0) > high).any() or (box.max(0) < low).any():
            continue
        with contextlib.ExitStack() as undo:
            undo.callback(obj.to_mesh_clear)
            mesh = obj.to_mesh()
            if not mesh or not mesh.polygons:
                continue
            points, triangles = transform(matrix, points_of(mesh)).tolist(), triangles_of(mesh)
            slot_of = read(mesh.loop_triangles, "material_index")
        for index, slot in enumerate(obj.material_slots):
            material = slot.material and slot.material.original
            if material and material.is_editable and not lens.node_of(material) and (slot_of == index).any():
                yield material, BVHTree.FromPolygons(points, triangles[slot_of == index].tolist())
