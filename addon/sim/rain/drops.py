"""Drops as particles, and how they join."""

import numpy as np

from ...arrays import Array

DROP = np.dtype(
    [
        ("id", "i8"),
        ("parent", "i8"),  # the drop that left this one in its trail, or 0
        ("place", "f8", 3),
        ("triangle", "i8"),
        ("volume", "f8"),
        ("age", "f4"),
        ("lobes", "f4", 4),  # how the outline strays from a circle: second and third harmonics
        ("tail", "f4", 3),  # from the centre to the end of its tail, its trail, or a drop that it joined
        ("speed", "f4"),
        ("pause", "f4"),  # s for which it stays caught
        ("shed", "f4", 3),  # from the centre to where it last shed water
        ("stride", "f4"),  # m that it runs before it sheds again
    ]
)

_CORNERS = np.indices((2, 2, 2)).reshape(3, 8).T
_STRIDES = np.array([1, 251, 20_011])  # hash a cell to 16 bits, in which neighbours differ
_BUCKETS = 2**16


def pick(drops: Array, which: Array) -> Array:
    """`drops[which]`, several times faster."""
    return drops.view((np.void, DROP.itemsize))[which].view(DROP)


def put(drops: Array, which: Array, values: Array) -> None:
    drops.view((np.void, DROP.itemsize))[which] = values.view((np.void, DROP.itemsize))


def joined(*parts: Array) -> Array:
    return np.concatenate([part.view((np.void, DROP.itemsize)) for part in parts]).view(DROP)


def overlaps(places: Array, radii: Array, probes: Array, reaches: Array) -> tuple[Array, Array]:
    """Each pair of a probe and a place whose discs overlap, as two arrays of indices."""
    near = _near(places, radii, probes, reaches)
    places, radii = places.take(near, 0), radii[near]
    # A few large drops would make every cell large, so they are looked for apart.
    sizes = np.concatenate([radii, reaches, [0.0]])
    cut = np.sort(sizes[:: 1 + len(sizes) // 2000])
    cut = cut[int(0.93 * len(cut))]
    few, small = np.flatnonzero(radii > cut), np.flatnonzero(radii <= cut)
    wide, narrow = np.flatnonzero(reaches > cut), np.flatnonzero(reaches <= cut)
    a, b = _search(places[small], radii[small], probes[narrow], reaches[narrow])
    c, d = _search(places, radii, probes[wide], reaches[wide])
    f, e = _search(probes[narrow], reaches[narrow], places[few], radii[few])
    return np.concatenate([narrow[a], wide[c], narrow[e]]), near[np.concatenate([small[b], d, few[f]])]


def _cells(places: Array, radii: Array, probes: Array, reaches: Array) -> tuple[Array, Array]:
    """The cell of each place, and eight for each probe that hold all that it meets."""
    cell = 2 * (radii.max(initial=0) + reaches.max(initial=0)) + 1e-9
    keys = (np.floor(places / cell) @ _STRIDES).astype(np.int64).astype(np.uint16)
    lowest = (np.floor(probes / cell - 0.5) @ _STRIDES).astype(np.int64)
    return keys, (lowest[:, None] + _CORNERS @ _STRIDES).ravel() & (_BUCKETS - 1)


def _near(places: Array, radii: Array, probes: Array, reaches: Array) -> Array:
    """The places that are worth sorting. In a frame, few drops have any probe near them."""
    keys, probed = _cells(places, radii, probes, reaches)
    is_probed = np.zeros(_BUCKETS, bool)
    is_probed[probed] = True
    return np.flatnonzero(is_probed.take(keys))


def _search(places: Array, radii: Array, probes: Array, reaches: Array) -> tuple[Array, Array]:
    if not len(probes) or not len(places):
        return np.zeros(0, int), np.zeros(0, int)
    keys, near = _cells(places, radii, probes, reaches)
    order, held = np.argsort(keys, kind="stable"), np.bincount(keys, minlength=_BUCKETS)
    counts = held[near]
    probe = np.repeat(np.arange(len(near)) >> 3, counts)
    other = order[np.arange(len(probe)) + np.repeat(np.cumsum(held)[near] - np.cumsum(counts), counts)]
    apart = probes.take(probe, 0) - places.take(other, 0)
    touch = np.einsum("ij,ij->i", apart, apart) < (reaches[probe] + radii[other]) ** 2
    return probe[touch], other[touch]


def eaters(a: Array, b: Array, rank: Array) -> tuple[Array, Array]:
    """From pairs that touch: the drops that are swallowed, and the one that swallows each.

    A drop goes to the highest in rank that it touches, unless that one is swallowed too. So a row of
    drops does not become one in a single frame.
    """
    a, b = a[a != b], b[a != b]
    wins = (rank[a] > rank[b]) | ((rank[a] == rank[b]) & (a < b))
    eater, eaten = np.where(wins, a, b), np.where(wins, b, a)
    order = np.argsort(-rank[eater], kind="stable")
    eaten, first = np.unique(eaten[order], return_index=True)
    eater = eater[order][first]
    free = ~np.isin(eater, eaten)
    return eaten[free], eater[free]
