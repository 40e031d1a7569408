"""The shape in which each drop is painted."""

import numpy as np

from ...arrays import Array, unit
from .glass import Glass
from .painter import BLOB
from .physics import Cap
from .running import Paths
from .weather import Weather

_SPREADING = 0.05  # s that a drop takes to spread when it lands
_THREAD_LASTS = 0.6, 1.5  # s, at the least and at the most, before a trail has broken into beads
_BREAKING = 0.45  # s


def luck(ids: Array) -> Array:
    """A number from 0 to 1 that a drop keeps for life."""
    return ids * 0.6180339887498949 % 1


def of_drops(drops: Array, glass: Glass, cap: Cap, weather: Weather, texel: float) -> Array:
    """Blobs for the painter, in surface space at rest."""
    triangle, age, is_trail = drops["triangle"], drops["age"], drops["parent"] > 0
    radius = cap.radius(drops["volume"])
    load = np.minimum(radius / cap.holding_radius(9.81), 1.3)
    running = np.minimum(drops["speed"] / 0.05, 1)
    lasts = np.interp(0.8 * luck(drops["parent"]) + 0.2 * luck(drops["id"]), (0, 1), _THREAD_LASTS)
    thread = is_trail * np.clip((lasts - age) / _BREAKING, 0, 1)

    blobs = np.zeros(len(drops), BLOB)
    blobs["normal"] = glass.normals[triangle]
    # A thread first swells into a string of beads, and then each draws up towards its middle.
    drawn = is_trail * (1 - np.minimum(thread / 0.7, 1))
    blobs["thread"] = np.maximum(thread - 0.5, 0) * 2
    blobs["tail"] = drops["tail"] * (1 - 0.92 * drawn)[:, None] * glass.scale
    slid = drops["tail"] * (0.4 * drawn)[:, None]
    blobs["place"] = (drops["place"] + slid) * glass.scale
    spread = np.where(is_trail, 1, 1 - 0.45 * np.exp(-age / _SPREADING))
    size = radius * spread * (1 - 0.22 * running * load) * glass.scale
    # Under a texel wide, a thread would flicker in and out between texels.
    blobs["radius"] = size + thread * (np.maximum(0.62 * size, 0.9 * texel) - size)
    blobs["taper"] = np.where(is_trail, 0.55 + 0.45 * thread**2, 0.6 - 0.3 * running)
    blobs["lobes"] = drops["lobes"] * (0.1 * load * (1 - 0.7 * running) * (1 - thread))[:, None]
    down = glass.along(triangle, weather.pull(triangle, drops["place"])) / 9.81
    blobs["sag"] = unit(down) * (np.linalg.norm(down, axis=1).clip(0, 1) * load * (1 - thread))[:, None]
    return blobs


def of_paths(paths: Paths, glass: Glass) -> Array:
    blobs = np.zeros(len(paths.drop), BLOB)
    blobs["place"], blobs["tail"] = paths.end * glass.scale, (paths.start - paths.end) * glass.scale
    blobs["normal"], blobs["radius"] = glass.normals[paths.triangle], 0.8 * paths.radius * glass.scale
    blobs["taper"] = 1
    return blobs
