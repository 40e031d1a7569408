"""A chart of just some pages of a large ground. They lie in an atlas, in any order.

Passes find their way from page to page by shaders/lib/pages.glsl.
"""

import numpy as np

from ....arrays import Array
from ....gpu.field import Field
from ....gpu.passes import fill
from ....gpu.program import Input
from ....gpu.regions import Region
from ....surface import cropping
from ....surface.chart import Chart, Grid, SurfaceTriangles, rasterise
from ....surface.tiles import COPY, SIDE, Tiles
from .columns import Paging
from .footfall import keys_of, squares_of
from .terrain import Terrain

PAGE = 64  # texels along a side
TILES = PAGE // SIDE  # along a page's side
COLUMNS = 32  # pages across the atlas
CAPTURE_SIDE = 1024  # texels
FREE = -1  # the key of a slot that holds no page. The first never does

_AROUND = keys_of(np.stack(np.meshgrid(np.arange(-7, 7), np.arange(-7, 7)), -1))


def corners_of(slots: Array) -> Array:
    """Columns and rows."""
    return np.stack([slots % COLUMNS, slots // COLUMNS], -1)


class AtlasChart(Chart):
    """Its grid is that of the whole ground, and its size that of the atlas."""

    def __init__(self, paging: Paging, triangles: SurfaceTriangles, rows: int) -> None:
        width, height = paging.size.tolist()
        super().__init__(Grid((width, height), paging.texel, np.array([(0, 0, width, height)])), triangles)
        self.size = COLUMNS * PAGE, rows * PAGE
        self._drawn = Field(self.size, 4), Field(self.size, 4)
        self.depth_weights = None if triangles.weights is None else Field(self.size)
        self.rest_places, self.rest = self.places, triangles

    @property
    def _fields(self) -> tuple[Field, Field]:
        return self._drawn

    def bend(self, triangles: SurfaceTriangles) -> None:
        """Its pages must then be drawn again."""
        self.pose(triangles)
        if self.rest_places is self.places and triangles is not self.rest:
            self.rest_places = Field(self.size, 4)
            COPY(self.rest_places, previous=self.places)

    def draw(self, terrain: Terrain, pages: Array, slots: Array, region: Region) -> None:
        side = PAGE * self.texel
        found = [terrain.triangles_in(page * side, (page + 1) * side) for page in pages]
        which, of_page = (
            np.concatenate(found),
            np.repeat(np.arange(len(pages)), [len(each) for each in found]),
        )
        in_page = self.triangles.uv[which] * terrain.extent / side - pages[of_page, None]
        parents, corners = cropping.crop(in_page, np.zeros(2), np.ones(2))
        uv = (corners[..., :2] + corners_of(slots)[of_page[parents], None]) * PAGE / self.size

        def drawn(places: Field, triangles: SurfaceTriangles, shows_weights: bool = False) -> None:
            pieces = cropping.pieces(triangles, which[parents], corners)
            values = pieces.points
            if shows_weights and pieces.weights is not None:
                values = pieces.weights.clip(0, 1)[..., None].repeat(3, 2)
            fill(places, 0.0, region.tile_list)
            rasterise(places, self.normals, uv, values, pieces.normals)

        fill(self.normals, 0.0, region.tile_list)
        if self.depth_weights:
            drawn(self.depth_weights, self.triangles, True)
        if self.rest_places is not self.places:
            drawn(self.rest_places, self.rest)
        drawn(self.places, self.triangles)


class AtlasTiles(Tiles):
    """Its regions grow along the ground, and hold only the tiles of pages that are in the atlas."""

    def __init__(self, chart: AtlasChart) -> None:
        super().__init__(chart)
        self.arrange(np.full(COLUMNS * (chart.size[1] // PAGE), FREE))

    def arrange(self, keys: Array) -> None:
        """Takes the page in each slot."""
        self.keys, self.used = keys, np.flatnonzero(keys != FREE)
        self._by_key = self.used[np.argsort(keys[self.used])]
        self.all_bits = self.of_slots(self.used).bits
        self.bounds[:, ~self.all.mask] = np.inf
        rows = int(self.used.max(initial=0)) // COLUMNS + 1
        around = np.zeros((rows * COLUMNS, 16, 16), int)  # Its outermost entries stay blank.
        around[self.used, 1:-1, 1:-1] = self.slots_of(keys[self.used, None, None] + _AROUND)
        corners = corners_of(np.arange(len(keys))).astype(np.float32)
        table = corners.take(around, 0).reshape(rows, COLUMNS, 16, 16, 2).swapaxes(1, 2)
        self._neighbours = Field.from_array(table.reshape(rows * 16, COLUMNS * 16, 2))
        own = np.argwhere(self.all.mask)[:, ::-1]
        self._own, self._beside = own @ (1, self.size[0]), []
        slots = own[:, 1] // TILES * COLUMNS + own[:, 0] // TILES
        for way in ((1, 0), (-1, 0), (0, 1), (0, -1)):
            crossed, inside = np.divmod(own % TILES + way, TILES)
            pages = corners_of(around[slots, 8 + crossed[:, 1], 8 + crossed[:, 0]])
            self._beside.append((pages * TILES + inside) @ (1, self.size[0]))

    def slots_of(self, keys: Array) -> Array:
        """0 for pages that are not in the atlas."""
        if not len(self.used):
            return np.zeros(keys.shape, int)
        ordered = self.keys[self._by_key]
        place = np.searchsorted(ordered, keys).clip(max=len(ordered) - 1)
        return np.where(ordered[place] == keys, self._by_key[place], 0)

    def by_slot(self, values: Array) -> Array:
        """Takes a value for each tile, and gives them as (slots, rows, columns)."""
        return values.reshape(-1, TILES, COLUMNS, TILES).swapaxes(1, 2).reshape(-1, TILES, TILES)

    def of_slots(self, slots: Array, masks: Array | bool = True) -> Region:
        every = np.zeros((len(self.keys), TILES, TILES), bool)
        every[slots] = masks
        return self.where(every.reshape(-1, COLUMNS, TILES, TILES).swapaxes(1, 2).reshape(self.size[::-1]))

    def slots_in(self, region: Region) -> Array:
        return np.flatnonzero(self.by_slot(region.mask).any((1, 2)))

    def of_squares(self, keys: Array) -> Region:
        """Takes tiles of the whole ground."""
        return self.from_indices(self._indices(squares_of(keys))) & self.all

    def squares_in(self, region: Region) -> Array:
        return keys_of(self._squares(region.corners // SIDE))

    def _squares(self, tiles: Array) -> Array:
        return squares_of(self.keys[tiles // TILES @ (1, COLUMNS)]) * TILES + tiles % TILES

    def _indices(self, squares: Array) -> Array:
        tiles = corners_of(self.slots_of(keys_of(squares // TILES))) * TILES + squares % TILES
        return tiles @ (1, self.size[0])

    def grown_bits(self, region: Region, steps: int) -> int:
        mask = region.mask.flatten()
        for _ in range(steps):
            for ahead, behind in (self._beside[:2], self._beside[2:]):
                mask[self._own] |= mask[ahead] | mask[behind]
        return self.where(mask.reshape(self.size[::-1])).bits

    def bound(self, region: Region, texels: float) -> Region:
        return self.all

    def paging(self, cell: int = 1) -> dict[str, Input]:
        return {"neighbours": self._neighbours, "PAGE": PAGE // cell}

    def parts(self, region: Region) -> list[Region]:
        slots = self.slots_in(region)
        boxes = np.array([self.by_slot(each)[slots].reshape(-1, TILES**2).min(1) for each in self.bounds])
        groups = _compact_groups(np.arange(len(slots)), boxes, (CAPTURE_SIDE - 8) * self.chart.texel)
        return [region & self.of_slots(slots[each]) for each in groups] if len(groups) > 1 else [region]


def _compact_groups(indices: Array, boxes: Array, longest: float) -> list[Array]:
    """Splits boxes, which are given as `Tiling.bounds` are, at a wide gap or else in the middle."""
    least = boxes[:, indices].min(1)
    sizes = -least[3:] - least[:3]
    if sizes.max() <= longest or len(indices) == 1:
        return [indices]
    starts = boxes[sizes.argmax(), indices]
    order = np.argsort(starts, kind="stable")
    gaps = np.diff(np.minimum(starts[order], -least[3 + sizes.argmax()]))
    cut = gaps.argmax() + 1 if gaps.max() > longest / 8 else len(indices) // 2
    return [
        group for half in np.split(indices[order], [cut]) for group in _compact_groups(half, boxes, longest)
    ]
