"""Meshes, points and hair, as triangles that can press into a surface."""

import functools

import bpy
import numpy as np

from ...arrays import Array, box_corners, unit
from ...surface.sweep import Shape
from . import mesh

TYPES = {"MESH", "POINTCLOUD", "CURVES"}

_USUAL_RADIUS = 0.01  # that Blender gives points and hair that have none
_MAX_POINTS = 500, 20_000  # for balls of 128 triangles, and of 32. Any more have 8

# What a halo counts as: an octahedron of radius 1.
_CORNERS = np.concatenate([np.eye(3), -np.eye(3)]).astype(np.float32)
_FACES = np.array([(x, y, z) for x in (0, 3) for y in (1, 4) for z in (2, 5)])
HALO = Shape(_CORNERS, _FACES, np.array([(a, b) for a in range(6) for b in range(a) if a - b != 3]))


def box_of(obj: bpy.types.Object) -> Array:
    if isinstance(obj.data, bpy.types.PointCloud | bpy.types.Curves) and obj.data.points:
        points, radii = _points_and_radii(obj.data)
        return box_corners(points.min(0) - radii.max(), points.max(0) + radii.max())
    return np.array(obj.bound_box)


def read(data: bpy.types.ID, obj: bpy.types.Object, last: Shape | None) -> Shape | None:
    """The last frame's Shape itself if nothing has changed."""
    if isinstance(data, bpy.types.Mesh):
        return _of_mesh(data, last) if data.polygons and not _is_fog(data, obj) else None
    assert isinstance(data, bpy.types.PointCloud | bpy.types.Curves)
    if not data.points:
        return None
    if isinstance(data, bpy.types.PointCloud):
        return reusing(last, _balls(*_points_and_radii(data)))
    return reusing(last, tubes(*_points_and_radii(data), mesh.read(data.curve_offset_data, "value")[1:]))


def reusing(last: Shape | None, new: Shape | None) -> Shape | None:
    return last if last and new and np.array_equal(last.points, new.points) else new


def materials_of(data: bpy.types.ID | None, obj: bpy.types.Object) -> list[bpy.types.Material | None]:
    """Returns the original material in each slot of evaluated data, as the object shows it."""
    materials = dict(enumerate(getattr(data, "materials", ())))
    materials |= {
        index: slot.material for index, slot in enumerate(obj.material_slots) if slot.link == "OBJECT"
    }
    return [
        (each := materials.get(index)) and each.original for index in range(max(materials, default=-1) + 1)
    ]


def _is_fog(data: bpy.types.Mesh, obj: bpy.types.Object) -> bool:
    """Whether the mesh only bounds a volume."""
    trees = [material and material.node_tree for material in materials_of(data, obj)]
    outputs = [tree and tree.get_output_node("ALL") for tree in trees]
    return bool(outputs) and all(
        output and output.inputs["Volume"].is_linked and not output.inputs["Surface"].is_linked
        for output in outputs
    )


def _of_mesh(data: bpy.types.Mesh, last: Shape | None) -> Shape | None:
    points = mesh.points_of(data)
    if last and len(last.triangles) == len(data.loop_triangles) and np.array_equal(points, last.points):
        return last
    edges = mesh.read(mesh.items_of(data.attributes[".edge_verts"]), "value", 2)
    on_faces = np.zeros(len(edges), bool)
    on_faces[mesh.read(mesh.items_of(data.attributes[".corner_edge"]), "value")] = True
    shape = Shape(points, mesh.triangles_of(data), edges[on_faces])
    return shape if np.isfinite(points).all() else reusing(last, _finite_part(shape))


def _finite_part(shape: Shape) -> Shape | None:
    """Leaves out each face with a vertex that is not a number, as the render engines do."""
    is_finite: Array = np.asarray(np.isfinite(shape.points).all(1))
    triangles, edges = (each[is_finite[each].all(1)] for each in (shape.triangles, shape.edges))
    if not len(triangles):
        return None
    return Shape(np.where(is_finite[:, None], shape.points, shape.points[triangles[0, 0]]), triangles, edges)


def _points_and_radii(data: bpy.types.PointCloud | bpy.types.Curves) -> tuple[Array, Array]:
    points = mesh.vectors_of(data.attributes["position"])
    if "radius" in data.attributes and len(items := mesh.items_of(data.attributes["radius"])) == len(points):
        return points, np.abs(mesh.read(items, "value", 1, np.float32))
    return points, np.full(len(points), _USUAL_RADIUS, np.float32)


@functools.cache
def _ball(levels: int) -> Shape:
    if not levels:
        return HALO
    coarse = _ball(levels - 1)
    middle = {frozenset(edge): len(coarse.points) + index for index, edge in enumerate(coarse.edges.tolist())}
    faces = []
    for a, b, c in coarse.triangles.tolist():
        ab, bc, ca = (middle[frozenset(edge)] for edge in ((a, b), (b, c), (c, a)))
        faces += [(a, ab, ca), (ab, b, bc), (ca, bc, c), (ab, bc, ca)]
    edges = np.unique(np.sort(np.array(faces)[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)), axis=0)
    return Shape(
        np.concatenate([coarse.points, unit(coarse.points[coarse.edges].mean(1))]), np.array(faces), edges
    )


def _repeated(points: Array, firsts: Array, triangles: Array, edges: Array) -> Shape:
    """One pattern of triangles and edges, from each of these vertices on."""
    offsets = firsts[:, None, None].astype(np.int32)
    return Shape(
        points.reshape(-1, 3).astype(np.float32),
        (triangles + offsets).reshape(-1, 3),
        (edges + offsets).reshape(-1, 2),
    )


def _balls(centres: Array, radii: Array) -> Shape:
    ball = _ball(sum(len(centres) <= most for most in _MAX_POINTS))
    points = centres[:, None] + ball.points * radii[:, None, None]
    return _repeated(points, np.arange(len(centres)) * len(ball.points), ball.triangles, ball.edges)


def tubes(points: Array, radii: Array, ends: Array) -> Shape | None:
    """Four-sided ones. `ends` holds the index after each strand's last point."""
    starts = np.setdiff1d(np.arange(len(points)), ends - 1)  # of segments
    if not len(starts):
        return None
    along = np.zeros_like(points)
    along[starts + 1] = along[starts] = unit(points[starts + 1] - points[starts])
    side = unit(np.cross(along, (1e-3, 2e-3, 1.0)))
    ring = np.stack([side, np.cross(along, side), -side, np.cross(side, along)], 1)
    a, b = np.arange(4), np.roll(np.arange(4), -1)
    triangles = np.concatenate(
        [
            np.column_stack([a, b, b + 4]),
            np.column_stack([a, b + 4, a + 4]),
            [(0, 1, 2), (0, 2, 3), (4, 5, 6), (4, 6, 7)],
        ]
    )
    edges = np.concatenate(
        [np.column_stack([a, a + 4]), np.column_stack([a, b]), np.column_stack([a, b]) + 4]
    )
    return _repeated(points[:, None] + ring * radii[:, None, None], 4 * starts, triangles, edges)
