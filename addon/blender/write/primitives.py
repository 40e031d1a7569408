"""Meshes for an effect that is added with nothing selected."""

import math
from collections.abc import Sequence
from itertools import pairwise

import bpy

from ..read import units
from ..read.mesh import mesh_of


def rectangle(
    context: bpy.types.Context, name: str, width: float, height: float, upright: bool = False
) -> bpy.types.Object:
    """A new object at the 3D cursor. Its sides are in metres."""
    x, y = (side / 2 / units.metres(context.scene) for side in (width, height))
    corners = [(-x, -y, 0), (x, -y, 0), (x, y, 0), (-x, y, 0)]
    return _new(context, name, corners, [(0, 1, 2, 3)], math.pi / 2 * upright)


def spectacle_lenses(context: bpy.types.Context) -> bpy.types.Object:
    """A new pair at the 3D cursor, facing -Y: each 48 by 38 mm and 2 mm thick, with centres 64 mm apart."""
    rings, spokes, curve = 6, 48, 0.13
    points: list[tuple[float, ...]] = []
    faces: list[tuple[int, ...]] = []
    for middle in (-0.032, 0.032):
        rims = []
        for depth, way in ((0.0, 1), (0.002, -1)):
            first = len(points)
            for ring in range(1, rings + 1):
                for spoke in range(spokes):
                    cosine, sine = math.cos(math.tau * spoke / spokes), math.sin(math.tau * spoke / spokes)
                    radius = ring / rings / (abs(cosine) ** 2.7 + abs(sine) ** 2.7) ** (1 / 2.7)
                    x, z = 0.024 * radius * cosine, 0.019 * radius * sine
                    points.append((middle + x, depth + (x * x + z * z) / (2 * curve), z))
            points.append((middle, depth, 0.0))
            loops = [[first + ring * spokes + s % spokes for s in range(spokes + 1)] for ring in range(rings)]
            faces += [(len(points) - 1, a, b)[::way] for a, b in pairwise(loops[0])]
            faces += [face[::way] for inner, outer in pairwise(loops) for face in _band(inner, outer)]
            rims.append(loops[-1])
        faces += _band(*rims)
    scale = 1 / units.metres(context.scene)
    obj = _new(context, "Lenses", [[scale * value for value in point] for point in points], faces)
    mesh_of(obj).shade_smooth()
    mesh_of(obj).set_sharp_from_angle(angle=0.7)
    return obj


def _band(inner: list[int], outer: list[int]) -> list[tuple[int, ...]]:
    return [(a, c, d, b) for (a, b), (c, d) in zip(pairwise(inner), pairwise(outer), strict=True)]


def _new(
    context: bpy.types.Context,
    name: str,
    points: Sequence[Sequence[float]],
    faces: Sequence[Sequence[int]],
    tilt: float = 0.0,
) -> bpy.types.Object:
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(points, [], faces)
    obj = bpy.data.objects.new(name, mesh)
    obj.location = context.scene.cursor.location
    obj.rotation_euler.x = tilt
    context.collection.objects.link(obj)
    context.view_layer.update()
    return obj
