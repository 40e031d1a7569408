"""The finished picture as a surface, so that an effect can run on it like any other."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy_extras.object_utils import world_to_camera_view

from ...arrays import Array
from ...errors import PetrichorError
from ...surface.chart import GUTTER, Grid, SurfaceTriangles
from ...surface.layout import Layout
from .surface import Surface


class Screen(Surface):
    """A rectangle of the picture's shape, with its origin at the bottom left."""

    def __init__(
        self, obj: bpy.types.Object, scene: bpy.types.Scene, resolution: int, longer_side: float = 1.0
    ) -> None:
        self.object, self.scene, self.metres = obj, scene, 1.0
        render = scene.render
        sides = np.array(
            [render.resolution_x * render.pixel_aspect_x, render.resolution_y * render.pixel_aspect_y]
        )
        texel = longer_side / (resolution - 2 * GUTTER)
        inner = np.round(sides / sides.max() * (resolution - 2 * GUTTER)).astype(int).clip(1)
        width, height = (int(side) + 2 * GUTTER for side in inner)
        self._sides = np.append(inner * texel, 0)
        self.points = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0)]) * self._sides
        self.gravity, self.from_world = np.zeros(3), np.eye(4)

        up, points = np.array([0.0, 0, 1]), self.points[[[0, 1, 2], [0, 2, 3]]]
        to_uv = np.array([(1 / texel, 0, 0, GUTTER), (0, 1 / texel, 0, GUTTER)]) / [[width], [height]]
        grid = Grid((width, height), texel, np.array([(0, 0, width, height)]))
        self.layout = Layout(grid, np.zeros(1, int), to_uv[None], up[None])
        uv = points @ to_uv[:, :3].T + to_uv[:, 3]
        self.triangles = SurfaceTriangles(points, np.broadcast_to(up, points.shape), uv, np.eye(3), up)

    def follow(self, depsgraph: bpy.types.Depsgraph) -> None:
        pass

    def locate(self, location: Sequence[float]) -> Array:
        """From shares of the picture's width and height."""
        return self._sides * (*location[:2], 0)

    def locate_object(self, obj: bpy.types.Object, depsgraph: bpy.types.Depsgraph) -> Array | None:
        """Where the scene's camera sees an object's origin, or None if it is behind the camera."""
        if not self.scene.camera:
            raise PetrichorError(
                'A touch follows "{}", but the scene has no camera to see it. Add one', obj.name
            )
        camera, origin = (
            self.scene.camera.evaluated_get(depsgraph),
            obj.evaluated_get(depsgraph).matrix_world,
        )
        across, up, far = world_to_camera_view(self.scene, camera, origin.translation)[:]
        return self.locate((across, up)) if far > 0 else None
