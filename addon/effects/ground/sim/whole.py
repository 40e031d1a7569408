"""The layer on one map that covers all the ground."""

from collections.abc import Sequence

import numpy as np

from ....arrays import Array
from ....gpu.field import Field
from ....gpu.regions import Region
from ....surface.chart import Chart
from ....surface.state import State, nested, part_of
from ....surface.sweep import Motion
from ....surface.tiles import Tiles
from .bodies import BodyKey, digest, key_of
from .columns import Columns, GroundSettings
from .landing import Landings
from .layer import Disturbance, Layer


class WholeMap:
    """Its maps are `height`, in metres above the mesh; `compaction`, from 0 to 1; and `age`, in seconds."""

    def __init__(self, chart: Chart, settings: GroundSettings) -> None:
        weights, depth_weights = chart.triangles.weights, None
        if weights is not None:
            shares = chart.interpolate(np.repeat(weights[..., None], 3, 2)).read()[..., :1].clip(0, 1)
            depth_weights = Field.from_array(shares)
        self.layer = Layer(Columns(Tiles(chart), settings, depth_weights))
        self.layer.maps.draw_untouched()
        self._under: dict[BodyKey, Region] = {}  # the tiles under each body of the last step

    def follow_pose(self) -> None:
        self.layer.columns.tiles.measure()

    def prepare(self, bodies: Sequence[Motion], landings: Landings, is_renewed: bool) -> Disturbance:
        """Finds where a body moves, appears, goes or stops, or has had material heaped against it."""
        tiles, reach = self.layer.columns.tiles, self.layer.columns.settings.contact_distance
        before, self._under, disturbed = self._under, {}, tiles.none
        for body in bodies:
            key = key_of(body)
            if key in before and not body.moves and not is_renewed:
                under = before.pop(key)
                disturbed |= under & self.layer.changed
            else:
                under = tiles.overlapping(body.low, body.high, reach)
                disturbed |= under
            self._under[key] = under
        for under in before.values():
            disturbed |= under
        return Disturbance(disturbed, bodies)

    def locate(self, texels: Array) -> tuple[Array, Array]:
        """Where texels of the chart are in the layer's fields, and which of them are there at all."""
        return texels, np.logical_and.reduce((texels >= 0) & (texels < self.layer.columns.chart.size), 1)

    def finish(self, seconds: float, has_new_settings: bool) -> None:
        layer, maps = self.layer, self.layer.maps
        if has_new_settings:
            maps.draw_untouched()
            maps.note(layer.marked)
        maps.draw(layer.columns.tiles.all)
        maps.draw_age(layer.marked)

    def maps(self) -> dict[str, Field]:
        return dict(self.layer.maps.fields)

    def state(self) -> dict[str, Array]:
        under = {digest(key): tiles.indices for key, tiles in self._under.items() if tiles}
        return nested(layer=self.layer.state(), under=under)

    def restore(self, state: State, bodies: Sequence[Motion]) -> None:
        tiles, under = self.layer.columns.tiles, part_of(state, "under")
        tiles.measure()
        self.layer.restore(part_of(state, "layer"))
        none = np.zeros(0, int)
        self._under = {key: tiles.from_indices(under.get(digest(key), none)) for key in map(key_of, bodies)}
