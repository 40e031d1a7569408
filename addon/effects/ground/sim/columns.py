"""The ground's settings, and the fields that its passes share.

The layer is one column of material a texel. shaders/ground/column.glsl describes its channels.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ....arrays import Array
from ....gpu.field import Field, PingPong
from ....gpu.program import Input
from ....surface.selection import Selector
from ....surface.tiles import Tiles


@dataclass(frozen=True)
class Paging:
    texel: float  # m
    extent: tuple[float, float]  # m: the width and height of the whole chart

    @property
    def size(self) -> Array:
        """In texels."""
        return np.array(self.extent) / self.texel


@dataclass(frozen=True)
class GroundSettings:
    """The defaults make a plain dent."""

    depth: float  # m
    mesh_is_top: bool = False  # whether heights count from the untouched top, and not from the floor
    compaction: float = 1.0  # the share of pressed material that packs down; the rest makes a rim
    rim_width: float = 0.0  # m
    clumping: float = 0.0  # from an even rim at 0 to clods at 1
    repose: float = math.pi / 2  # radians: the steepest slope that lasts
    cohesion: float = 0.0  # m: the tallest upright step that lasts
    slump_time: float = 0.25  # s, under Earth's gravity
    own_gravity: bool = False  # whether the ground pulls towards itself, like a planet
    fill_time: float = 0.0  # s until a track is gone; 0 for never
    softness: float = 0.0  # m: how far the edge of a print is rounded off
    crumble: float = 0.0  # m: how far its wall strays from the body's outline
    throw: float = 0.0  # from 0 to 1: how much fast bodies fling
    pick_up: float = 0.0  # from 0 to 1: how far soles and tyres carry material onto clean ground
    wading: bool = False  # whether a swinging foot ploughs
    paging: Paging | None = None  # if the map is laid in pages
    cover: Callable[[], Array | None] | None = None  # gives the share of the layer that lies, over the chart

    @property
    def carry_distance(self) -> float:
        """Over which what a body has picked up is used up."""
        return self.pick_up * min(max(100 * self.depth, 1.0), 8.0)

    @property
    def contact_distance(self) -> float:
        """Bodies matter up to this height, since rims stand above the layer."""
        return 2.5 * self.depth

    @property
    def rim_extent(self) -> float:
        """How far from a body its rim can come to lie in one frame."""
        return self.rim_width + self.depth * (0.5 if self.compaction > 0.9 and not self.slides else 2.0)

    @property
    def slides(self) -> bool:
        return self.repose < math.radians(89.5)


class Columns:
    def __init__(self, tiles: Tiles, settings: GroundSettings, depth_weights: Field | None) -> None:
        self.tiles, self.chart, self.settings = tiles, tiles.chart, settings
        self.layer, self.selector = Field(self.chart.size, 4), Selector(tiles)
        self.scratch = PingPong(self.chart.size, 4)  # zero between uses
        self.rest_places = self.chart.places  # the first pose, so that noise stays on a ground that bends
        self._depth_weights = depth_weights or Field((1, 1))

    @property
    def inputs(self) -> dict[str, Input]:
        """For a pass that includes column.glsl."""
        sizes = self.settings.depth, self.settings.contact_distance
        return {
            "depth_weights": self._depth_weights,
            "HAS_DEPTH_WEIGHTS": self._depth_weights.size != (1, 1),
            "sizes": sizes,
        }

    @property
    def max_texel_span(self) -> float:
        """The most metres between neighbouring texels of one island, or 0 if there is only one island."""
        return 0.0 if len(self.chart.grid.islands) == 1 else 2.5 * self.chart.texel
