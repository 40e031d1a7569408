"""The shape in which each drop is painted."""

import numpy as np

from ...arrays import Array
from .glass import Glass
from .painter import BLOB
from .physics import Cap
from .running import Paths
from .weather import Weather

_SPREADING = 0.05  # s that a drop takes to spread when it lands
_THREAD_LASTS = 0.6, 1.5  # s, at the least and at the most, before a trail has broken into beads
_BREAKING = 0.45  # s
_AT_ONCE = 6144  # drops, so that they stay in the processor's cache


def luck(ids: Array) -> Array:
    """A number from 0 to 1 that a drop keeps for life."""
    turns = ids * 0.6180339887498949
    return turns - np.floor(turns)


def of_drops(drops: Array, glass: Glass, cap: Cap, weather: Weather, texel: float) -> Array:
    """Blobs for the painter, in surface space at rest."""
    blobs, triangle = np.empty(len(drops), BLOB), np.ascontiguousarray(drops["triangle"])
    pull = weather.pull(triangle, drops["place"])
    for first in range(0, len(drops), _AT_ONCE):
        some = np.s_[first : first + _AT_ONCE]
        _shape(
            blobs[some],
            drops[some],
            glass.normals.take(triangle[some], 0),
            pull[some],
            glass.scale,
            cap,
            texel,
        )
    return blobs


def _shape(
    blobs: Array, drops: Array, normal: Array, pull: Array, scale: float, cap: Cap, texel: float
) -> None:
    """Vectors are turned to one row an axis here, on which NumPy is several times faster."""
    place, tail, lobes, normal, pull = (
        each.T.astype(np.float32, order="C")
        for each in (drops["place"], drops["tail"], drops["lobes"], normal, pull)
    )
    age, is_trail = drops["age"].copy(), drops["parent"] > 0
    radius = cap.radius(drops["volume"]).astype(np.float32)
    load = np.minimum(radius / cap.holding_radius(9.81), 1.3)
    running = np.minimum(drops["speed"] / 0.05, 1)
    least, most = _THREAD_LASTS
    lasts = least + (most - least) * (0.8 * luck(drops["parent"]) + 0.2 * luck(drops["id"])).astype(
        np.float32
    )
    thread = is_trail * np.clip((lasts - age) / _BREAKING, 0, 1)

    # A thread first swells into a string of beads, and then each draws up towards its middle.
    drawn = is_trail * (1 - np.minimum(thread / 0.7, 1))
    spread = 1 - 0.45 * np.exp(-np.minimum(age / _SPREADING, 30)) * ~is_trail
    size = radius * spread * (1 - 0.22 * running * load) * scale
    down = (pull - normal * (pull * normal).sum(0)) / 9.81
    for name, values in {
        "place": (place + tail * (0.4 * drawn)) * scale,
        # Under a texel wide, a thread would flicker in and out between texels.
        "radius": size + thread * (np.maximum(0.62 * size, 0.9 * float(texel)) - size),
        "normal": normal,
        "thread": np.maximum(thread - 0.5, 0) * 2,
        "tail": tail * ((1 - 0.92 * drawn) * scale),
        "taper": np.where(is_trail, 0.55 + 0.45 * thread**2, 0.6 - 0.3 * running),
        "sag": down * (load * (1 - thread) / np.maximum(np.sqrt((down * down).sum(0)), 1)),
        "lobes": lobes * (0.1 * load * (1 - 0.7 * running) * (1 - thread)),
    }.items():
        for column, row in zip(np.atleast_2d(blobs[name].T), np.atleast_2d(values), strict=True):
            column[:] = row
    blobs["dryness"] = 0


def of_paths(paths: Paths, glass: Glass) -> Array:
    blobs = np.zeros(len(paths.drop), BLOB)
    blobs["place"], blobs["tail"] = paths.end * glass.scale, (paths.start - paths.end) * glass.scale
    blobs["normal"], blobs["radius"] = glass.normals[paths.triangle], 0.8 * paths.radius * glass.scale
    blobs["taper"] = 1
    return blobs
