"""Blends the drops at the end of a loop into those at its start, one whole drop at a time."""

import numpy as np

from ....arrays import Array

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
    drying["radius"] *= np.sqrt(np.clip((np.delete(_swap_times(leaving), old) + _FADE - share) / _FADE, 0, 1))
    # Running drops and their trails grow in, as no raindrop lands that long at once.
    is_run = np.delete((arriving["parent"] > 0) | (arriving["speed"] > 0), new)
    since = share - np.delete(_swap_times(arriving), new)
    landing["radius"] *= np.where(is_run, np.sqrt(np.clip(since / _FADE, 0, 1)), 1)
    return np.concatenate([both, drying, landing[since > 0]])


def _swap_times(drops: Array) -> Array:
    """When in the join each comes or goes. Multiples of the golden ratio spread evenly."""
    return (
        np.where(drops["parent"] > 0, drops["parent"], drops["id"]).astype(float)
        * 0.6180339887498949
        % 1
        * (1 - _FADE)
    )
