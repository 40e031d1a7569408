"""Draws the layer's maps, where it has changed."""

import math

from ....arrays import Array
from ....gpu.field import Field
from ....gpu.passes import Pass, clearing_after, fill
from ....gpu.program import Input
from ....gpu.regions import Region
from ....surface.state import State
from ....surface.tiles import COPY, DirtyTrackedField
from .columns import Columns

_MARK_CHANGE = Pass("ground/measure_change.glsl", "core/tiles/mark.glsl")
_ROUND_EDGES = Pass("ground/round_edges.glsl")
_CRUMBLE = Pass("ground/crumble.glsl")
_HEIGHT = Pass("ground/height_map.glsl")
_AGE = Pass("ground/age_map.glsl")

NAMES = ("height", "compaction", "age")


class Maps:
    def __init__(self, columns: Columns) -> None:
        self._columns = columns
        self.last_drawn = Field(columns.chart.size, 2)
        self.undrawn = columns.tiles.none  # where the maps lag behind the layer
        self.fields = {name: DirtyTrackedField(columns.tiles) for name in NAMES}

    @property
    def _blur_sigma(self) -> float:
        # With less blur than this, a wall shows the grid as stairs.
        return min(max(self._columns.settings.softness / self._columns.chart.texel, 0.6), 16.0)

    @property
    def taps(self) -> int:
        """How many texels the blur reaches on each side."""
        return math.ceil(2 * self._blur_sigma)

    @property
    def margin(self) -> int:
        """How many texels from a column its change can show."""
        displacement = self._columns.settings.crumble / self._columns.chart.texel
        return self.taps + math.ceil(displacement) + 1

    def state(self) -> dict[str, Array]:
        return {"last_drawn": self.last_drawn.read(), "undrawn": self.undrawn.indices} | {
            name: field.read() for name, field in self.fields.items()
        }

    def restore(self, state: State) -> None:
        self.last_drawn.upload(state["last_drawn"])
        self.undrawn = self._columns.tiles.from_indices(state["undrawn"])
        for name, field in self.fields.items():
            field.upload(state[name])
            field.stale = self._columns.tiles.all

    def mark_changed(self, region: Region, limit: float) -> None:
        """Marks the tiles in which the layer differs from the maps by more than this."""
        columns = self._columns
        columns.selector.mark(
            _MARK_CHANGE, region, (limit, limit), layer=columns.layer, last_drawn=self.last_drawn
        )

    def note(self, changed: Region) -> None:
        COPY(self.last_drawn, changed.tile_list, previous=self._columns.layer)
        self.undrawn |= changed.grown(self.margin)

    def reset(self, replaced: Region, not_blank: Region) -> None:
        """For tiles that now stand for another part of the ground."""
        COPY(self.last_drawn, replaced.tile_list, previous=self._columns.layer)
        for name in NAMES[:2]:
            fill(self.fields[name], 0.0, replaced.tile_list)
        self.undrawn = self.undrawn & ~replaced | not_blank

    def draw(self, wanted: Region) -> None:
        region, self.undrawn = self.undrawn & wanted, self.undrawn & ~wanted
        if not region:
            return
        columns, chart, crumble = self._columns, self._columns.chart, self._columns.settings.crumble
        layer, scratch, places = columns.layer, columns.scratch, columns.rest_places
        blur: dict[str, Input] = {"places": places, "sigma": self._blur_sigma, "TAPS": self.taps}
        blur |= columns.tiles.paging()
        with clearing_after(region.grown(self.margin).tile_list, scratch.now, scratch.spare) as within:
            _ROUND_EDGES(scratch.now, within, previous=layer, IS_FIRST=True, **blur)
            _ROUND_EDGES(scratch, within, IS_FIRST=False, **blur)
            if crumble:
                inputs = {
                    "crumble": crumble,
                    "texel": chart.texel,
                    **columns.inputs,
                    **columns.tiles.paging(),
                }
                _CRUMBLE(scratch, region.tile_list, places=places, **inputs)
            self._draw(region)

    def draw_untouched(self) -> None:
        self._draw(self._columns.tiles.all)

    def _draw(self, region: Region) -> None:
        columns, height, compaction = self._columns, self.fields["height"], self.fields["compaction"]
        _HEIGHT(
            height,
            region.tile_list,
            compactions=compaction,
            rounded=columns.scratch.now,
            from_top=columns.settings.mesh_is_top or bool(columns.settings.paging),
            **columns.inputs,
        )
        height.stale |= region
        compaction.stale |= region

    def draw_age(self, marked: Region) -> None:
        field, region = self.fields["age"], marked.grown(self.margin)
        _AGE(
            field,
            region.tile_list,
            layer=self._columns.layer,
            reach=self.taps,
            **self._columns.tiles.paging(),
        )
        field.stale |= region
