"""Brings the drops at the end of a loop round to those at its start, one whole drop at a time."""

import numpy as np

from ...arrays import Array
from .looks import luck

_FADE = 0.15  # the share of the join in which one drop dries


def join(leaving: Array, ending: Array, arriving: Array, starting: Array, share: float) -> Array:
    """Blobs between `ending` (share 0) and `starting` (share 1), whose drops are `leaving` and `arriving`.

    A drop that is in both, in about one place, changes shape. Of the others, each old one dries and each
    new one lands, at a time of its own. None is ever half transparent.
    """
    _, old, new = np.intersect1d(leaving["id"], arriving["id"], return_indices=True)
    apart = np.linalg.norm(ending["place"][old] - starting["place"][new], axis=1)
    stayed = apart < np.maximum(ending["radius"][old], starting["radius"][new])
    old, new = old[stayed], new[stayed]
    both = ending[old]
    for name in both.dtype.names or ():
        both[name] += (starting[name][new] - both[name]) * share

    drying, landing = np.delete(ending, old), np.delete(starting, new)
    drying["radius"] *= np.sqrt(np.clip((_turn(np.delete(leaving, old)) + _FADE - share) / _FADE, 0, 1))
    # A trail comes with its drop, so those arrive first, and then run on unbroken.
    others = np.delete(arriving, new)
    is_run = (others["parent"] > 0) | (others["speed"] > 0)
    landed = share > _turn(others) * np.where(is_run, 0.3, 1)
    return np.concatenate([both, drying, landing[landed]])


def _turn(drops: Array) -> Array:
    return luck(np.where(drops["parent"] > 0, drops["parent"], drops["id"])) * (1 - _FADE)
