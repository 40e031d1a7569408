"""Carries pressed material to the nearest free ground, and spreads it there as a rim.

A moving body presses new ground only along its leading edge, so most of the rim lands ahead of it.
"""

import numpy as np

from ...gpu.field import Field, Table
from ...gpu.passes import Pass
from ...gpu.program import Draw, onto
from ...gpu.tiles import COPY, Region
from .columns import Columns

_SPILL = Pass("ground/spill.glsl")
_FLOOD = Pass("ground/flood.glsl")
_CARRY = Draw("ground/carry.glsl")
_FREE = Pass("ground/free.glsl")
_ROOM = Pass("ground/room.glsl")
_SPREAD = Pass("ground/spread.glsl")
_SHARE = Pass("ground/share.glsl")
_HEAP = Pass("ground/heap.glsl")

_WIDEST = 160.0  # texels
_SHOULDER = 0.7  # of the width: how far from a body the rim comes to its full height


class Rims:
    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self._landed = Field(columns.chart.size)

    def carry(self, before: Field, pressed: Region) -> Region:
        """Moves what the layer has lost since `before` off to the bodies' edges. Gives where it landed."""
        columns = self._columns
        tiles, scratch, places = columns.tiles, columns.scratch, columns.chart.places
        with pressed.borrowing(scratch.now, scratch.spare) as within:
            _SPILL(
                scratch.now,
                within,
                before=before,
                after=columns.layer.now,
                places=places,
                compaction=columns.settings.compaction,
                **columns.inputs,
            )
            found = tiles.greatest(scratch.now, pressed)
            spilt = tiles.where(found[..., 2] > 1e-5 * columns.settings.depth)
            covered = tiles.where(found[..., 3] > 0) | spilt
            if not spilt:
                return spilt
            COPY(scratch.spare, within, previous=scratch.now)
            for jump in _jumps(covered):
                _FLOOD(scratch, covered.cover, jump=jump)
            with onto(self._landed, add=True):
                corners = Table(np.tile(spilt.corners, 2))
                count = len(spilt.corners) * tiles.side**2
                _CARRY.numbered(
                    count, corners=corners, side_bits=tiles.side.bit_length() - 1, spill=scratch.now
                )
        return tiles.where(tiles.greatest(self._landed, covered.grown(1))[..., 0] > 0)

    def spread(self, landed: Region) -> Region:
        """Adds what was carried to the layer. Gives where that may have changed."""
        columns, settings, texel = self._columns, self._columns.settings, self._columns.chart.texel
        scratch, width = columns.scratch, min(max(settings.rim_width / texel, 1.5), _WIDEST)
        region, shoulder = landed.grown(width), _SHOULDER * width
        weights = (1 - (np.arange(-_WIDEST, _WIDEST) / shoulder) ** 2).clip(0) ** 2
        with region.borrowing(scratch.now, scratch.spare, self._landed) as within:
            _FREE(scratch.now, within, layer=columns.layer.now, places=columns.chart.places, **columns.inputs)
            for way in ((0, 1), (1, 0)):
                _SPREAD(scratch, within, way=way, width=shoulder)
            _ROOM(
                scratch,
                within,
                in_the_open=weights.sum() ** 2,
                layer=columns.layer.now,
                places=columns.first_places,
                clumping=settings.clumping,
                clod=0.7 * width * texel,
                **columns.inputs,
            )
            for way in ((0, 1), (1, 0)):
                _SPREAD(scratch, within, way=way, width=width)
            _SHARE(scratch, within, landed=self._landed)
            for way in ((1, 0), (0, 1)):
                _SPREAD(scratch, within, way=way, width=width)
            with region.stepping(columns.layer):
                _HEAP(columns.layer, within, rim=scratch.now, depth=settings.depth)
        return region


def _jumps(covered: Region) -> list[int]:
    """Halving jumps that add up to the way out from the middle of the widest body."""
    side, out, free = covered.tiles.side, 0, ~covered
    while free and ~free:
        out, free = out + side, free.grown(side)
    furthest = out + side if free else max(covered.tiles.chart.size)
    return [1 << power for power in reversed(range((furthest - 1).bit_length()))]
