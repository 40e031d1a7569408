"""The shape in which each drop is painted."""

from ....gpu.field import Table
from ....gpu.passes import Pass
from .drops import DropTable
from .environment import Environment
from .glass import Glass
from .painter import BLOB
from .physics import Cap
from .settings import RainSettings

_SHAPE = Pass("rain/drop_blobs.glsl")


class DropShapes:
    def __init__(self, glass: Glass, texel: float) -> None:
        self._glass, self._texel = glass, texel

    def blobs(self, drops: DropTable, settings: RainSettings, environment: Environment) -> Table:
        """Blobs for the painter, in surface space at rest."""
        blobs, cap = Table(drops.count, BLOB.itemsize // 4), Cap.from_settings(settings)
        if drops.count:
            _SHAPE(
                blobs,
                **drops.inputs,
                triangles=self._glass.table,
                drivers=environment.drivers,
                counts=(drops.count, environment.drivers.count),
                sizes=(self._glass.scale, self._texel, cap.unit_volume, cap.holding_radius(9.81)),
                shutter=settings.shutter,
            )
        return blobs
