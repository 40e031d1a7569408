"""The two-dimensional Fourier transform of a complex field, by Stockham's method."""

import functools

import numpy as np

from .field import Field, PingPong, Size
from .program import Kernel, cached_on_gpu

# Each radix is the product of two small ones, so that a whole butterfly fits in registers.
_RADICES = {16: (4, 4), 20: (5, 4), 12: (4, 3), 10: (5, 2), 8: (4, 2), 6: (3, 2), 5: (5, 1), 4: (4, 1)}
_STAGE = Kernel("core/fourier/stage.glsl")


@functools.cache
def _radices(length: int) -> tuple[int, ...] | None:
    """The fewest radices whose product is `length`."""
    if length == 1:
        return ()
    rests = ((radix, _radices(length // radix)) for radix in _RADICES if length % radix == 0)
    return min(((radix, *rest) for radix, rest in rests if rest is not None), key=len, default=None)


@cached_on_gpu
def _roots(length: int) -> Field:
    """The roots of unity. They are worked out in float64, as an error would grow with every transform."""
    angles = -2 * np.pi * np.arange(length) / length
    return Field.from_array(np.stack([np.cos(angles), np.sin(angles)], 1)[None])


def fast_length(least: int) -> int:
    """The length, no shorter than `least`, that takes the least time to transform."""
    plans = {length: plan for length in range(least, 2 * least + 4) if (plan := _radices(length))}
    return min(plans, key=lambda length: length * (len(plans[length]) + 3))


def transform(state: PingPong, inverse: bool = False) -> None:
    """Transforms a complex field in place, as NumPy's `fft2` or `ifft2`. Size it with `fast_length`."""
    width, height = state.now.size
    for axis, length in (((1, 0), width), ((0, 1), height)):
        plan, done = _radices(length), 1
        if plan is None:
            raise ValueError(f"{length} is not a product of the radices")
        for radix in plan:
            count: Size = (width // radix, height) if axis[0] else (width, height // radix)
            _STAGE(
                count,
                OUTER=_RADICES[radix][0],
                INNER=_RADICES[radix][1],
                previous=state.now,
                roots=_roots(length),
                target=state.spare,
                count=count,
                axis=axis,
                done=done,
                stride=length // (done * radix),
                flip=-1 if inverse else 1,
                scale=1 / radix if inverse else 1,
            )
            state.swap()
            done *= radix
