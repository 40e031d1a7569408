"""The shape in which each drop is painted."""

from ....gpu.field import Table
from ....gpu.rows import RowKernel, Rows
from .drops import DropTable
from .environment import Environment
from .glass import Glass
from .painter import BLOB
from .physics import Cap
from .settings import RainSettings

_SHAPE = RowKernel("rain/drop_blobs.glsl")


class DropShapes:
    def __init__(self, glass: Glass, texel: float) -> None:
        self._glass, self._texel, self._blobs = glass, texel, Rows(BLOB.itemsize // 4)

    def blobs(self, drops: DropTable, settings: RainSettings, environment: Environment) -> Table:
        """Blobs for the painter, in surface space at rest. They are good until the next call."""
        blobs, cap = self._blobs, Cap.from_settings(settings)
        blobs.resize(drops.count)
        if drops.count:
            _SHAPE(
                (drops.count, 1),
                blobs=blobs,
                **drops.inputs,
                triangles=self._glass.table,
                drivers=environment.drivers,
                counts=(drops.count, environment.drivers.count),
                sizes=(self._glass.scale, self._texel, cap.unit_volume, cap.holding_radius(9.81)),
                shutter=settings.shutter,
            )
        return blobs
