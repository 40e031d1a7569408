"""The weights with which a pass takes the Laplacian of a map as it lies on the mesh, however stretched."""

import numpy as np

from ..arrays import Array
from ..gpu.field import Field
from ..gpu.passes import Pass
from .chart import Chart
from .seams import Seams, taps

_METRIC = Pass("core/chart/metric.glsl")
_WEIGHTS = Pass("core/chart/laplacian_weights.glsl")

_WAYS = np.array([(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)])
_TABLE_WIDTH = 1024


class Laplacian:
    """The Laplacian, in texels, is the weighted sum of a texel's differences from those it is tied to.

    Two texels pull on each other equally and none pushes, so it conserves energy on any mesh.

    `sides` weighs the neighbours to the east, north, west and south, and `corners` those an eighth of
    a turn further on; `skewed` says whether any corner counts. `bridges` lists the ties across seams
    as x, y and weight, and `spans` gives each texel's first entry there and their count. No texel's
    weights add up to more than `stiffness`. Only texels marked in `live` have any. The outline is
    held at zero, unless it is `free`.
    """

    def __init__(self, chart: Chart, seams: Seams, free: bool) -> None:
        places = chart.places.read()
        live = seams.owned
        if free:
            live = (places[..., 3] > 0.25) & ~seams.beside
            for left, bottom, right, top in chart.grid.islands:  # Gutters may touch.
                live[[bottom, top - 1], left:right] = live[bottom:top, [left, right - 1]] = False
        self.live = Field.of(live[..., None])
        metric, self.sides, self.corners = (Field(chart.size, 4) for _ in range(3))
        _METRIC(metric, places=chart.places, texel=chart.texel)
        for diagonal, target in enumerate((self.sides, self.corners)):
            _WEIGHTS(target, metric=metric, live=self.live, diagonal=diagonal)
        ties = np.concatenate([self.sides.read(), self.corners.read()], 2)

        near, far, weights = _bridges(ties, seams, places[..., :3])
        for index, (x, y) in enumerate(_WAYS):
            ties[np.roll(~live if free else seams.beside, (-y, -x), (0, 1)), index] = 0
        totals = ties.sum(2) + np.bincount(near, weights, live.size).reshape(live.shape)
        area = metric.read()[..., 3]
        # A few crushed or much tied texels would set the time step for all, so they are made heavier.
        self.stiffness = float(max(np.percentile(np.append((totals / area)[live], 4.0), 99), 4.0))
        mass = np.maximum(area, totals / self.stiffness)
        ties /= mass[..., None]
        self.sides, self.corners = Field.of(ties[..., :4]), Field.of(ties[..., 4:])
        self.skewed = bool(ties[seams.owned, 4:].max(initial=0) > 0.005)

        counts = np.bincount(near, minlength=live.size)
        self.spans = Field.of(np.stack([np.cumsum(counts) - counts, counts], 1).reshape(*live.shape, 2))
        table = np.zeros(((len(near) // _TABLE_WIDTH + 1) * _TABLE_WIDTH, 4))
        table[: len(near), :3] = np.stack([*divmod(far, chart.size[0])[::-1], weights / mass.flat[near]], 1)
        self.bridges = Field.of(table.reshape(-1, _TABLE_WIDTH, 4))


def _bridges(ties: Array, seams: Seams, places: Array) -> tuple[Array, Array, Array]:
    """Moves each tie to a gutter texel onto the texels that it repeats.

    Gives the flat indices of both ends and the weight, sorted, with every tie listed from both ends.
    """
    width, size = seams.owned.shape[1], seams.owned.size
    gutter: Array = seams.texels @ (1, width)
    far, shares = taps(seams.owned, seams.sources)
    shares /= shares.sum(1, keepdims=True)
    places = places.reshape(-1, 3)
    reached = np.sum(places[far] * shares[..., None], 1)
    keys, weights = [], []
    for index, way in enumerate(_WAYS):
        near: Array = (gutter - way @ (1, width)).clip(0, size - 1)
        # Where only texels further in can be read, the tie is longer, and so weaker.
        meant, actual = (np.linalg.norm(end - places[near], axis=1) for end in (places[gutter], reached))
        tie = ties.reshape(size, -1)[near, index] * seams.owned.flat[near]
        # Each side of the seam gives half.
        weight = (tie / 2 * meant / np.maximum(actual, meant).clip(1e-30))[:, None] * shares
        keys += [(near[:, None] * size + far)[weight > 0], (far * size + near[:, None])[weight > 0]]
        weights += [weight[weight > 0]] * 2
    pairs, which = np.unique(np.concatenate(keys), return_inverse=True)
    return pairs // size, pairs % size, np.bincount(which, np.concatenate(weights))
