"""A running digest of all that a simulation has been given, which is the same in every process."""

import dataclasses
import zlib

import numpy as np

from ..surface.chart import SurfaceTriangles
from ..surface.sweep import Shape
from .runner import SceneSnapshot


class Trace:
    def __init__(self, first: SceneSnapshot) -> None:
        """Make it in the first frame, in which a setting that is a function, such as a mask, is read."""
        # Those of the last step, by their `id`.
        self._meshes: dict[int, tuple[SurfaceTriangles | Shape, int]] = {}
        self.value = _digest(
            [each() for each in getattr(first.settings, "__dict__", {}).values() if callable(each)]
        )

    def add(self, snapshot: SceneSnapshot) -> None:
        before, self._meshes = self._meshes, {}

        def of_mesh(mesh: SurfaceTriangles | Shape | None) -> int:
            if mesh is None:
                return 0
            known = self._meshes.get(id(mesh)) or before.get(id(mesh))
            self._meshes[id(mesh)] = known or (mesh, _digest([mesh.points, getattr(mesh, "weights", None)]))
            return self._meshes[id(mesh)][1]

        # A sum, as the order of the bodies means nothing.
        bodies = sum(
            zlib.crc32(pose.matrix.tobytes(), of_mesh(pose.shape)) for pose in snapshot.poses.near.values()
        )
        inputs = snapshot.gravity, snapshot.surface_pose.to_world, snapshot.settings, snapshot.touches
        self.value = _digest([self.value, bodies, of_mesh(snapshot.triangles), *inputs])


def _digest(value: object) -> int:
    if isinstance(value, np.ndarray):
        return zlib.crc32(np.ascontiguousarray(value).data)
    if dataclasses.is_dataclass(value):
        value = [getattr(value, field.name) for field in dataclasses.fields(value)]
    if isinstance(value, list | tuple):
        value = [_digest(each) for each in value]
    return 0 if callable(value) else zlib.crc32(repr(value).encode())
