"""The weights with which a pass takes the Laplacian of a map as it lies on the mesh, however stretched."""

import numpy as np

from ..arrays import Array
from ..gpu.field import Field
from ..gpu.passes import Pass
from .chart import Chart
from .seams import Seams, bilinear_taps

_METRIC = Pass("core/chart/metric.glsl")
_WEIGHTS = Pass("core/chart/laplacian_weights.glsl")

_NEIGHBOURS = np.array([(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)])
_TABLE_WIDTH = 1024


class Laplacian:
    """The Laplacian at a texel is the weighted sum of its differences from the texels linked to it.

    A link has the same weight from both ends, and no weight is negative, so energy is conserved on any mesh.

    `sides` weighs the neighbours to the east, north, west and south, and `corners` the diagonal ones, from
    the north-east on. `skewed` says whether any corner counts. `seam_links` lists the links across seams as
    x, y and weight, and `spans` gives each texel's first entry there and their count. No texel's weights add
    up to more than `stiffness`. Only texels marked in `live` have any. The outline is held at zero, unless it
    is `free`.
    """

    def __init__(self, chart: Chart, seams: Seams, free: bool) -> None:
        places = chart.places.read()
        live = seams.on_mesh
        if free:
            live = (places[..., 3] > 0.25) & ~seams.seam_gutter
            for left, bottom, right, top in chart.grid.islands:  # Gutters may touch.
                live[[bottom, top - 1], left:right] = live[bottom:top, [left, right - 1]] = False
        self.live = Field.from_array(live[..., None])
        metric, self.sides, self.corners = (Field(chart.size, 4) for _ in range(3))
        _METRIC(metric, places=chart.places, texel=chart.texel)
        for diagonal, target in enumerate((self.sides, self.corners)):
            _WEIGHTS(target, metric=metric, live=self.live, diagonal=diagonal)
        links = np.concatenate([self.sides.read(), self.corners.read()], 2)

        near, far, weights = _seam_links(links, seams, places[..., :3])
        for index, (x, y) in enumerate(_NEIGHBOURS):
            links[np.roll(~live if free else seams.seam_gutter, (-y, -x), (0, 1)), index] = 0
        totals = links.sum(2) + np.bincount(near, weights, live.size).reshape(live.shape)
        area = metric.read()[..., 3]
        # A few very small or heavily linked texels would set the time step for all, so they get more mass.
        self.stiffness = float(max(np.percentile(np.append((totals / area)[live], 4.0), 99), 4.0))
        mass = np.maximum(area, totals / self.stiffness)
        links /= mass[..., None]
        self.sides, self.corners = Field.from_array(links[..., :4]), Field.from_array(links[..., 4:])
        self.skewed = bool(links[seams.on_mesh, 4:].max(initial=0) > 0.005)

        counts = np.bincount(near, minlength=live.size)
        self.spans = Field.from_array(
            np.stack([np.cumsum(counts) - counts, counts], 1).reshape(*live.shape, 2)
        )
        table = np.zeros(((len(near) // _TABLE_WIDTH + 1) * _TABLE_WIDTH, 4))
        table[: len(near), :3] = np.stack([*divmod(far, chart.size[0])[::-1], weights / mass.flat[near]], 1)
        self.seam_links = Field.from_array(table.reshape(-1, _TABLE_WIDTH, 4))


def _seam_links(links: Array, seams: Seams, places: Array) -> tuple[Array, Array, Array]:
    """Redirects each link that ends in a gutter to the texels across the seam.

    Gives the flat indices of both ends and the weight, sorted, with every link listed from both ends.
    """
    width, size = seams.on_mesh.shape[1], seams.on_mesh.size
    gutter: Array = seams.texels @ (1, width)
    far, shares = bilinear_taps(seams.on_mesh, seams.sources)
    shares /= shares.sum(1, keepdims=True)
    places = places.reshape(-1, 3)
    reached = np.sum(places[far] * shares[..., None], 1)
    keys, weights = [], []
    for index, direction in enumerate(_NEIGHBOURS):
        near: Array = (gutter - direction @ (1, width)).clip(0, size - 1)
        # If the nearest texel across the seam is further off than intended, the link is weaker.
        intended, actual = (np.linalg.norm(end - places[near], axis=1) for end in (places[gutter], reached))
        link = links.reshape(size, -1)[near, index] * seams.on_mesh.flat[near]
        # Each side of the seam gives half.
        weight = (link / 2 * intended / np.maximum(actual, intended).clip(1e-30))[:, None] * shares
        keys += [(near[:, None] * size + far)[weight > 0], (far * size + near[:, None])[weight > 0]]
        weights += [weight[weight > 0]] * 2
    pairs, which = np.unique(np.concatenate(keys), return_inverse=True)
    return pairs // size, pairs % size, np.bincount(which, np.concatenate(weights))
