"""The shape in which each drop is painted."""

import numpy as np

from ....arrays import Array
from ....gpu.field import Table, flat_field
from ....gpu.passes import Pass
from .drops import Drops
from .environment import Environment
from .glass import Glass
from .painter import BLOB
from .physics import Cap
from .running import Paths

_SHAPE = Pass("rain/drop_blobs.glsl")

_COLUMNS = ("place", "tail", "volume", "age", "speed", "id", "parent", "triangle")


class DropShapes:
    def __init__(self, glass: Glass, texel: float) -> None:
        self._glass, self._texel = glass, texel
        self._normals = _table(glass.normals)

    def blobs(self, drops: Drops, cap: Cap, environment: Environment) -> Table:
        """Blobs for the painter, in surface space at rest."""
        blobs = Table(len(drops), BLOB.itemsize // 4)
        if len(drops):
            some = np.s_[: 1 if environment.has_uniform_acceleration else None]
            accelerations = _table(environment.acceleration(drops["triangle"][some], drops["place"][some]))
            _SHAPE(
                blobs,
                drops=flat_field(*(drops[name] for name in _COLUMNS)),
                normals=self._normals,
                accelerations=accelerations,
                counts=(len(drops), accelerations.count),
                sizes=(self._glass.scale, self._texel, cap.volume(np.ones(1))[0], cap.holding_radius(9.81)),
            )
        return blobs


def _table(vectors: Array) -> Table:
    return Table.from_array(np.column_stack([vectors, np.zeros(len(vectors))]))


def path_blobs(paths: Paths, glass: Glass) -> Array:
    blobs = np.zeros(len(paths.drop), BLOB)
    blobs["place"], blobs["tail"] = paths.end * glass.scale, (paths.start - paths.end) * glass.scale
    blobs["normal"], blobs["radius"] = glass.normals[paths.triangle], 0.8 * paths.radius * glass.scale
    blobs["taper"] = 1
    return blobs
