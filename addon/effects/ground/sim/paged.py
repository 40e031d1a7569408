"""The layer on a ground of any size. Only the pages in which something happens are on the GPU."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from ....arrays import Array, distinct
from ....errors import PetrichorError
from ....gpu.field import Field
from ....gpu.passes import Pass
from ....gpu.regions import Region
from ....surface.chart import Chart
from ....surface.state import State, nested, part_of
from ....surface.sweep import Motion
from ....surface.tiles import SIDE
from . import archive, footfall
from .archive import CELL, Archive, Clock
from .atlas import CAPTURE_SIDE, COLUMNS, FREE, PAGE, TILES, AtlasChart, AtlasTiles, corners_of
from .columns import Columns, GroundSettings, Paging
from .footfall import keys_of, squares_of, union
from .landing import Landings
from .layer import Disturbance, Layer
from .terrain import Terrain
from .traffic import Traffic

_LOAD = Pass("ground/load_pages.glsl")
_PACK = Pass("ground/pack_pages.glsl")

MAX_PAGES = 4096  # on the GPU at once

_MAX_SLIDING = 384  # pages that go on sliding once bodies have left them
_IDLE_STEPS = 5  # after which a page that is not needed is put away
_MAX_IDLE = 24  # pages that wait so long

_SLOT = np.dtype([("key", "i8"), ("is_live", "?"), ("needed_in", "i8"), ("stirred_at", "f8")])


class PagedMap:
    """Its maps are `live`, the pages that differ from the archive's, and `pages`, which finds each."""

    def __init__(
        self, chart: Chart, settings: GroundSettings, paging: Paging, terrain: Callable[[], Terrain]
    ) -> None:
        self._whole, self._paging, self._terrain, self._rest = chart, paging, terrain, chart.triangles
        self.archive, self._traffic = Archive(paging.size), Traffic(SIDE * paging.texel)
        self._clock, self._steps, self._longest_live = Clock(), 0, 0
        self._make_atlas(settings, 2)
        self._live = self._blank = Field((1, 1), 4)
        self._table = Field.from_array(self.archive.table(footfall.NONE, self._clock, settings.depth))

    def _make_atlas(self, settings: GroundSettings, rows: int) -> None:
        self._chart = AtlasChart(self._paging, self._rest, rows)
        self._tiles = AtlasTiles(self._chart)
        self.layer = Layer(Columns(self._tiles, settings, self._chart.depth_weights), CAPTURE_SIDE)
        self._slots = np.array([(FREE, False, 0, 0)] * (rows * COLUMNS), _SLOT)

    def follow_pose(self) -> None:
        self._chart.bend(self._whole.triangles)
        self.layer.columns.rest_places = self._chart.rest_places
        self._draw_chart(self._tiles.used)

    def _draw_chart(self, slots: Array) -> None:
        if len(slots):
            region = self._tiles.of_slots(slots)
            self._chart.draw(self._terrain(), squares_of(self._tiles.keys[slots]), slots, region)
            self._tiles.measure(region)

    def prepare(self, bodies: Sequence[Motion], landings: Landings, is_renewed: bool) -> Disturbance:
        """Brings in the pages that this step can change."""
        settings = self.layer.columns.settings
        stirred, pressing = self._traffic.step(bodies, self._terrain(), settings, is_renewed)
        if stirred is None:
            raise _too_much()
        landed = distinct(keys_of(landings.corners.clip(0) // SIDE))
        margin, sliding = self.layer.maps.margin + 2, self._sliding()
        reach = settings.rim_extent / self._paging.texel + margin
        near = union(self._pages_round(stirred, reach), self._pages_round(landed, margin))
        needed = union(near, self._pages_round(sliding, 0.6 * reach))
        self._steps += 1
        self._hold(needed, evicts=True)
        self._slots["needed_in"][self._tiles.slots_of(needed)] = self._steps
        self._slots["stirred_at"][self._tiles.slots_of(near)] = self._clock.seconds
        disturbed = self._tiles.of_squares(stirred)
        # A page notes the bodies over it, which changes even where its heights do not.
        under = self._tiles.slots_in(disturbed)
        self._slots["is_live"][under[self.archive.holds(self._slots["key"][under])]] = True
        return Disturbance(disturbed, pressing)

    def _sliding(self) -> Array:
        """The tiles that are still coming to rest. Those that bodies left longest ago are stopped."""
        layer, tiles = self.layer, self._tiles
        slots = tiles.slots_in(layer.unsettled)
        since = self._clock.seconds - self._slots["stirred_at"][slots]
        is_late = np.argsort(np.argsort(since, kind="stable")) >= _MAX_SLIDING + np.sum(since < 0.1)
        stopped = tiles.of_slots(slots[is_late | (since > max(1.5 * layer.columns.settings.slump_time, 3.0))])
        layer.quiet_time[stopped.mask], layer.tall_heaps = np.inf, layer.tall_heaps & ~stopped
        return tiles.squares_in(layer.unsettled)

    def _pages_round(self, tiles: Array, texels: float) -> Array:
        squares, last = squares_of(tiles) * SIDE, (self._paging.size // PAGE).astype(int)
        low, high = (((squares + way) // PAGE).astype(int).clip(0, last) for way in (-texels, SIDE + texels))
        found = footfall.in_rectangles(low, high)
        if found is None:
            raise _too_much()
        return found

    def _beside_live(self) -> Array:
        """The live pages, and the stored ones that their gutters read."""
        live = self._slots["key"][self._slots["is_live"]]
        around = distinct(live[:, None] + keys_of(np.indices((3, 3)).reshape(2, -1).T - 1))
        return union(live, around[self.archive.holds(around)])

    def _hold(self, keys: Array, evicts: bool = False) -> None:
        """Puts these pages in the atlas. With `evicts`, those that nothing needs make way."""
        new = keys[self._tiles.slots_of(keys) == 0]
        if not len(new):
            return
        if evicts:
            is_idle = ~np.isin(self._slots["key"], union(keys, self._beside_live()))
            self._slots["key"][is_idle] = FREE
        wanted = np.count_nonzero(self._slots["key"] != FREE) + len(new) + 1
        if wanted > MAX_PAGES:
            raise _too_much()
        if wanted > len(self._slots):
            self._grow(min(math.ceil(1.3 * wanted / COLUMNS), MAX_PAGES // COLUMNS))
        layer, tiles = self.layer, self._tiles
        slots = np.flatnonzero(self._slots["key"] == FREE)[1 : len(new) + 1]
        self._slots[slots] = FREE, False, self._steps, -np.inf
        self._slots["key"][slots] = new
        tiles.arrange(self._slots["key"].copy())
        kept = ~tiles.of_slots(slots)
        layer.marked, layer.tall_heaps, layer.changed = (
            each & kept for each in (layer.marked, layer.tall_heaps, layer.changed)
        )
        layer.quiet_time[~kept.mask] = np.inf
        self._draw_chart(slots)
        self._load(slots, ~kept)

    def _load(self, slots: Array, region: Region) -> None:
        layer, tiles = self.layer, self._tiles
        stored = slots[self.archive.holds(tiles.keys[slots])]
        pages = np.zeros(
            (len(stored) // COLUMNS + 1, PAGE, min(len(stored) + 1, COLUMNS), PAGE, 4), np.float32
        )
        sources, marked = np.zeros(len(tiles.keys), int), np.zeros((len(stored), TILES, TILES), bool)
        sources[stored] = np.arange(len(stored)) + 1
        for number, key in enumerate(tiles.keys[stored].tolist(), 1):
            pages[number // COLUMNS, :, number % COLUMNS], marked[number - 1] = self.archive.get(
                key, self._clock
            )
        _LOAD(
            layer.columns.layer,
            region.tile_list,
            stored=Field.from_array(pages.reshape(len(pages) * PAGE, -1, 4)),
            sources=Field.from_array(corners_of(sources).reshape(-1, COLUMNS, 2)),
            PAGE=PAGE,
        )
        layer.marked |= tiles.of_slots(stored, marked)
        layer.maps.reset(region, tiles.of_slots(stored))

    def _grow(self, rows: int) -> None:
        state, more = self.layer.state(), rows - len(self._slots) // COLUMNS
        for name, values in state.items():
            if name == "quiet_time":
                state[name] = np.pad(values, ((0, more * TILES), (0, 0)), constant_values=np.inf)
            elif values.ndim == 3:
                state[name] = np.pad(values, ((0, more * PAGE), (0, 0), (0, 0)))
        self._fill_atlas(self._slots, rows, state)

    def _fill_atlas(self, slots: Array, rows: int, state: State) -> None:
        settings = self.layer.columns.settings
        del self.layer, self._tiles, self._chart
        self._make_atlas(settings, rows)
        self._slots[: len(slots)] = slots
        self._tiles.arrange(self._slots["key"].copy())
        self.follow_pose()
        self.layer.restore(state)

    def locate(self, texels: Array) -> tuple[Array, Array]:
        """Where texels of the ground are in the atlas, and which of them are there at all."""
        slots = self._tiles.slots_of(keys_of(texels // PAGE))
        return corners_of(slots) * PAGE + texels % PAGE, slots > 0

    def finish(self, seconds: float, has_new_settings: bool) -> None:
        settings = self.layer.columns.settings
        filled = seconds / settings.fill_time if settings.fill_time else 0.0
        self._clock = Clock(self._clock.seconds + seconds, self._clock.filled + filled)
        shown = self.layer.changed.grown(self.layer.maps.margin + 2)
        self._slots["is_live"][self._tiles.slots_in(shown)] = True
        self._hold(self._beside_live())
        live = np.flatnonzero(self._slots["is_live"])
        self.archive.numbers(self._slots["key"][live])
        if has_new_settings:
            self.layer.maps.note(self.layer.marked)
        self.layer.maps.draw(self._tiles.of_slots(live).grown(2))
        idle = self._steps - self._slots["needed_in"][live]
        if np.count_nonzero(idle) > _MAX_IDLE or (idle > _IDLE_STEPS + 2).any():
            self._put_away(live[idle > (0 if np.count_nonzero(idle) > _MAX_IDLE else _IDLE_STEPS)])
        self._make_maps()

    def _put_away(self, slots: Array) -> None:
        layer, packed = self.layer, self._pack(slots).read()
        cells = (
            packed.reshape(-1, CELL, packed.shape[1] // CELL, CELL, 4)
            .swapaxes(1, 2)
            .reshape(-1, CELL, CELL, 4)
        )
        corners, marked = corners_of(slots) * PAGE, self._tiles.by_slot(layer.marked.mask)
        low, high = corners.min(0), corners.max(0) + PAGE
        columns = layer.columns.layer.read_part(*low.tolist(), *(high - low).tolist())
        for slot, (x, y), cell in zip(slots, corners - low, cells, strict=False):
            page, key = columns[y : y + PAGE, x : x + PAGE], int(self._slots["key"][slot])
            self.archive.put(
                key, page, cell, marked[slot].copy(), self._clock, layer.columns.settings.fill_time
            )
        self._slots["is_live"][slots] = False

    def _pack(self, slots: Array) -> Field:
        layer, (columns, rows) = self.layer, archive.grid_for(len(slots))
        packed, cells = (
            Field((columns * CELL, rows * CELL), 4),
            np.pad(slots, (0, columns * rows - len(slots))),
        )
        _PACK(
            packed,
            cells=Field.from_array(corners_of(cells).reshape(rows, columns, 2)),
            layer=layer.columns.layer,
            offsets=layer.maps.fields["height"],
            compactions=layer.maps.fields["compaction"],
            reach=layer.maps.taps,
            least=2 ** math.floor(math.log2(layer.columns.settings.depth / 1000)),
            fill_time=layer.columns.settings.fill_time,
            **self._tiles.paging(),
        )
        return packed

    def _make_maps(self) -> None:
        live = np.flatnonzero(self._slots["is_live"])
        self._live = self._pack(live) if len(live) else self._blank
        self._longest_live = max(self._longest_live, *self._live.size)
        table = self.archive.table(self._slots["key"][live], self._clock, self.layer.columns.settings.depth)
        self._table = Field.from_array(table)

    def maps(self) -> dict[str, Field]:
        return {"live": self._live, "pages": self._table}

    def longest_side(self) -> int:
        """Returns that of any of its maps so far, in texels."""
        return max(self._longest_live, *(max(each.shape) for each in self.archive.final_maps().values()))

    def marked(self) -> Array:
        """The middles of the tiles that have had a track, in metres across the chart."""
        keys = union(self.archive.marked(), self._tiles.squares_in(self.layer.marked))
        return (squares_of(keys) + 0.5) * SIDE * self._paging.texel

    def state(self) -> dict[str, Array]:
        return {
            "slots": self._slots.copy(),
            "clock": np.array([self._clock.seconds, self._clock.filled, self._steps, self._longest_live]),
        } | nested(layer=self.layer.state(), archive=self.archive.state(), traffic=self._traffic.state())

    def restore(self, state: State, bodies: Sequence[Motion]) -> None:
        seconds, filled, steps, longest = state["clock"].tolist()
        self._clock, self._steps, self._longest_live = Clock(seconds, filled), int(steps), int(longest)
        self._fill_atlas(state["slots"], len(state["slots"]) // COLUMNS, part_of(state, "layer"))
        self.archive.restore(part_of(state, "archive"))
        self._traffic.restore(part_of(state, "traffic"), bodies)
        self._make_maps()


def _too_much() -> PetrichorError:
    return PetrichorError(
        "Bodies touch too much ground in one frame. Lower the resolution, or put only those that matter "
        "in Bodies"
    )
