"""A membrane over a picture, whose longer side counts as a metre."""

from ....gpu.field import Field
from ....gpu.passes import Pass
from ....surface.chart import GUTTER, Chart
from ...waves.sim import splashes
from .membrane import CLASSIC_HEIGHT, Membrane, MembraneSettings

_SLOPE = Pass("membrane/slope.glsl")

_TYPICAL_TOUCH = 0.06  # the size of the touch whose dent is written as a height of 1


def full_height(classic: bool, texel: float) -> float:
    """The height that the map holds as 1."""
    return CLASSIC_HEIGHT * texel if classic else splashes.STEEPNESS * _TYPICAL_TOUCH / 2


class ScreenMembrane(Membrane):
    """Its map, `ripple`, covers the picture exactly: slope in red and green, and height in blue."""

    def __init__(self, chart: Chart, settings: MembraneSettings) -> None:
        super().__init__(chart, settings)
        self._map = Field((chart.size[0] - 2 * GUTTER, chart.size[1] - 2 * GUTTER), 4)

    def maps(self) -> dict[str, Field]:
        texel = self._chart.texel
        unit_height = full_height(self._classic, texel)
        _SLOPE(
            self._map, height=super().maps()["height"], gutter=GUTTER, texel=texel, unit_height=unit_height
        )
        return {"ripple": self._map}
