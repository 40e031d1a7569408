"""Charts and bodies made of arrays, for tests of the simulations apart from any scene."""

import bmesh
import numpy as np

from bl_ext.user_default.petrichor.addon.surface.chart import GUTTER, Chart, Grid, SurfaceTriangles
from bl_ext.user_default.petrichor.addon.surface.sweep import Motion, Shape

DOWN = np.array([0, 0, -9.81])


def flat_chart(width, height, resolution):
    """A level rectangle centred on the origin."""
    texel = max(width, height) / (resolution - 2 * GUTTER)
    size = tuple(int(np.ceil(side / texel - 1e-6)) + 2 * GUTTER for side in (width, height))
    corners = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) * (width / 2, height / 2, 0)
    points = corners[[[0, 1, 2], [0, 2, 3]]]
    uv = ((points - corners[0])[..., :2] / texel + GUTTER) / size
    up = np.array([0.0, 0, 1])
    triangles = SurfaceTriangles(points, np.broadcast_to(up, points.shape), uv, np.eye(3), up)
    return Chart(Grid(size, texel, np.array([(0, 0, *size)])), triangles)


def hilly_chart(side, resolution):
    """A square of gentle hills, a few centimetres high."""
    flat, cells = flat_chart(side, side, resolution), 16
    steps = np.array([[(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]])
    level = (np.indices((cells, cells)).reshape(2, -1).T[:, None, None] + steps).reshape(
        -1, 3, 2
    ) / cells - 0.5
    x, y = level.transpose(2, 0, 1)
    points = np.stack([x, y, 0.02 * np.sin(7 * x) + 0.01 * np.sin(9 * y)], 2) * side
    normals = np.stack([-0.14 * np.cos(7 * x), -0.09 * np.cos(9 * y), np.ones_like(x)], 2)
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    uv = ((level + 0.5) * side / flat.texel + GUTTER) / flat.size
    return Chart(flat.grid, SurfaceTriangles(points, normals, uv, np.eye(3), flat.triangles.lift))


def shape_of(mesh):
    bmesh.ops.triangulate(mesh, faces=mesh.faces)
    return Shape(
        np.array([v.co for v in mesh.verts]),
        np.array([[v.index for v in face.verts] for face in mesh.faces]),
        np.array([[v.index for v in edge.verts] for edge in mesh.edges]),
    )


def ball(radius):
    mesh = bmesh.new()
    bmesh.ops.create_uvsphere(mesh, u_segments=48, v_segments=24, radius=radius)
    return shape_of(mesh)


def box(x, y, z):
    mesh = bmesh.new()
    bmesh.ops.create_cube(mesh, size=1)
    bmesh.ops.scale(mesh, vec=(x, y, z), verts=mesh.verts)
    return shape_of(mesh)


def hull(length, beam, draught):
    shape = ball(1.0)
    return Shape(shape.points * (length / 2, beam / 2, draught), shape.triangles, shape.edges)


def at(place):
    matrix = np.eye(4)
    matrix[:3, 3] = place
    return matrix


def moving(shape, start, end=None):
    return Motion(shape, shape, at(start), at(start if end is None else end))
