"""Gives texels new values from one GLSL function, which is either drawn or dispatched as compute."""

import contextlib
import functools
from collections.abc import Iterator
from typing import Any

import numpy as np

import gpu

from ..arrays import Array
from .field import Field, Size, State
from .program import Draw, Geometry, cover, dispatch, onto

_GROUP = (16, 8)
_WHOLE = 30  # the shift that puts every texel in one tile


class Part:
    """The tiles that are set in `mask`, on a target of this size. `side`, in texels, is a power of two."""

    def __init__(self, mask: Array, side: int, size: Size) -> None:
        self._mask, self._side, self._size = mask, side, size

    @functools.cached_property
    def geometry(self) -> Geometry:
        """A rectangle for each stack of like runs of tiles. Thin triangles waste most of their fragments."""
        twice, flat = np.nonzero(np.diff(self._mask, axis=1, prepend=False, append=False))
        rows, ends = twice[::2], flat.reshape(-1, 2)
        keys = ends @ (1 << 32, 1 << 16) + rows
        order = np.argsort(keys)
        is_first = np.diff(keys[order], prepend=-2) != 1
        first, last = order[is_first], order[np.roll(is_first, -1)]
        x = ends[first][:, [0, 1, 1, 0, 1, 0]]
        y = np.column_stack([rows[first], rows[last] + 1])[:, [0, 0, 1, 0, 1, 1]]
        return Geometry(
            corner=np.stack([x, y], 2).reshape(-1, 2) * (2 * self._side / np.array(self._size)) - 1
        )

    @functools.cached_property
    def box(self) -> tuple[int, ...]:
        """Left, bottom, right and top in texels. It is empty if no tile is set."""
        rows, columns = (np.flatnonzero(self._mask.any(axis)).tolist() for axis in (1, 0))
        if not rows:
            return ()
        side, (width, height) = self._side, self._size
        right, top = min((columns[-1] + 1) * side, width), min((rows[-1] + 1) * side, height)
        return columns[0] * side, rows[0] * side, right, top

    @functools.cached_property
    def inputs(self) -> dict[str, Any]:
        """For lib/dispatch.glsl."""
        left, bottom, right, top = (-(-each // self._side) for each in self.box)
        mask = self._mask[bottom:top, left:right, None]
        if mask.all():
            return _everywhere(self.box)
        return {"pass_mask": Field.of(mask), "pass_box": self.box, "pass_shift": self._side.bit_length() - 1}

    @contextlib.contextmanager
    def borrowing(self, *scratch: Field) -> Iterator["Part"]:
        """Lets passes write here in fields that are otherwise kept at zero."""
        yield self
        for field in scratch:
            fill(field, 0.0, self)


def _everywhere(box: tuple[int, ...]) -> dict[str, Any]:
    return {"pass_mask": _one(), "pass_box": box, "pass_shift": _WHOLE}


class Pass:
    """A file whose fragment stage defines `vec4 texel_value(ivec2 at)`."""

    def __init__(self, file: str) -> None:
        self._draw = Draw(file, "lib/pass.glsl")
        self._computed = file, "lib/dispatch.glsl"

    def __call__(self, target: Field | State, within: Part | None = None, **inputs: Any) -> None:
        """Fills the target, or a part of it. A State is stepped: its value so far is the input `previous`."""
        if isinstance(target, State):
            self(target.spare, within, previous=target.now, **inputs)
            target.swap()
        elif not prefers_compute():
            with onto(target):
                self._draw(within.geometry if within else cover(), **inputs)
        elif not within or within.box:
            where = within.inputs if within else _everywhere((0, 0, *target.size))
            left, bottom, right, top = where["pass_box"]
            inputs |= where
            inputs["pass_target"] = target
            dispatch(self._computed, (right - left, top - bottom), _GROUP, inputs, target=target.format)


_FILL = Pass("tiles/fill.glsl")


def fill(field: Field, value: float, within: Part | None = None) -> None:
    """A card that is slow to draw is slow to clear, too."""
    if within or prefers_compute():
        _FILL(field, within, value=value)
    else:
        field.fill(value)


@functools.cache
def prefers_compute() -> bool:
    """Compute is far faster on NVIDIA's server cards, and no faster in software.

    Blender sets no barrier between a dispatch and a later draw or read-back. That has been tried on
    NVIDIA's driver and on Mesa's software ones alone, so other cards draw.
    """
    return gpu.platform.device_type_get() == "NVIDIA"


@functools.cache
def _one() -> Field:
    return Field.of(np.ones((1, 1, 1)))


def release() -> None:
    _one.cache_clear()
