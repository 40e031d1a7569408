"""Gives texels new values from one GLSL function, which is either drawn or dispatched as compute."""

import contextlib
import functools
from collections.abc import Iterator, Mapping, Sequence

import gpu
import numpy as np

from ..arrays import Array
from .field import Box, Field, PingPong, Size
from .program import Draw, Geometry, Input, dispatch, dispatch_turns, draw_to, full_screen_triangle

_GROUP = (16, 8)
_RECTANGLE = [0, 2, 1, 2, 1, 3, 0, 2, 1, 3, 0, 3]  # two triangles, from left, right, bottom and top
_ONE_TILE_SHIFT = 30  # the shift that puts every texel in one tile


class _Mask:
    """A mask of tiles, as geometry for a draw and as a field for a dispatch. Both measure in tiles."""

    def __init__(self, mask: Array, first: Size) -> None:
        self.mask = mask
        self.box = (*first, first[0] + mask.shape[1], first[1] + mask.shape[0])

    @functools.cached_property
    def geometry(self) -> Geometry:
        """Rectangles that cover the set tiles.

        Equal runs of tiles in neighbouring rows are merged, since thin triangles waste most of their
        fragments.
        """
        padded = np.zeros((self.mask.shape[0], self.mask.shape[1] + 2), bool)
        padded[:, 1:-1] = self.mask
        edge_rows, edge_columns = np.nonzero(padded[:, 1:] != padded[:, :-1])
        rows, ends = edge_rows[::2], edge_columns.reshape(-1, 2)
        keys = ends @ (1 << 32, 1 << 16) + rows
        order = np.argsort(keys)
        is_break = np.ones(len(keys) + 1, bool)
        is_break[1:-1] = np.diff(keys[order]) != 1
        first, last = order[is_break[:-1]], order[is_break[1:]]
        sides = np.column_stack([ends[first], rows[first], rows[last] + 1])
        return Geometry(corner=sides[:, _RECTANGLE].reshape(-1, 2) + self.box[:2])

    @functools.cached_property
    def field(self) -> Field | None:
        """None if every tile is set."""
        return None if self.mask.all() else Field.from_array(self.mask[..., None])


class TileMask:
    """The tiles that are set in `mask`, from the `first` on. `side`, in texels, is a power of two."""

    def __init__(self, mask: Array | _Mask, side: int, first: Size = (0, 0)) -> None:
        self._mask, self.side = mask if isinstance(mask, _Mask) else _Mask(mask, first), side

    def coarser(self, by: int) -> "TileMask":
        """The same tiles, on a target whose texels are so many times as wide."""
        return TileMask(self._mask, self.side // by)

    @property
    def geometry(self) -> Geometry:
        """For lib/pass.glsl, or a vertex stage like it."""
        return self._mask.geometry

    def scale(self, size: Size) -> tuple[float, float]:
        """Takes the geometry's corners to a target of this size, from 0 to 2."""
        return 2 * self.side / size[0], 2 * self.side / size[1]

    def box(self, size: Size) -> tuple[int, ...]:
        """Left, bottom, right and top in texels. It is empty if the mask is."""
        if not self._mask.mask.size:
            return ()
        (left, bottom, right, top), side = self._mask.box, self.side
        return left * side, bottom * side, min(right * side, size[0]), min(top * side, size[1])

    @property
    def mask(self) -> Field | None:
        return self._mask.field

    @contextlib.contextmanager
    def clearing_after(self, *scratch: Field) -> Iterator["TileMask"]:
        """Zeroes these tiles of the scratch fields when the block ends, ready for their next user."""
        yield self
        for field in scratch:
            fill(field, 0.0, self)


class Pass:
    """Files whose fragment stage defines `vec4 texel_value(ivec2 at)`."""

    def __init__(self, *files: str) -> None:
        self._draw = Draw(*files, "lib/pass.glsl")
        self._computed = *files, "lib/dispatch.glsl"

    def __call__(self, target: Field | PingPong, within: TileMask | None = None, /, **inputs: Input) -> None:
        """Fills the target, or a part of it. A PingPong gives its old values as the input `previous`."""
        if isinstance(target, PingPong):
            inputs["previous"] = target.now
            target.swap()
            target = target.now
        box = within.box(target.size) if within else (0, 0, *target.size)
        if not box:
            return
        if prefers_compute():
            inputs.update(_dispatch_inputs(target, within, box))
            dispatch(self._computed, (box[2] - box[0], box[3] - box[1]), _GROUP, inputs, target.format)
        else:
            scale = within.scale(target.size) if within else (2, 2)
            with draw_to(target):
                self._draw(within.geometry if within else full_screen_triangle(), pass_scale=scale, **inputs)

    def repeat(
        self,
        state: PingPong,
        within: TileMask,
        turns: Sequence[Mapping[str, Sequence[float]]],
        /,
        **inputs: Input,
    ) -> None:
        """Runs once for each turn, which holds the constants that differ."""
        if not prefers_compute():
            for constants in turns:
                self(state, within, **inputs, **constants)
        elif box := within.box(state.now.size):
            inputs.update(_dispatch_inputs(state.spare, within, box), previous=state.now, **turns[0])
            dispatch_turns(self._computed, (box[2] - box[0], box[3] - box[1]), _GROUP, inputs, state, turns)


def _dispatch_inputs(target: Field, within: TileMask | None, box: tuple[int, ...]) -> dict[str, Input]:
    mask = within and within.mask
    shift = within.side.bit_length() - 1 if within and mask else _ONE_TILE_SHIFT
    return {"pass_mask": mask or _full_mask(), "pass_box": box, "pass_shift": shift, "pass_target": target}


_FILL = Pass("core/tiles/fill.glsl")


def fill(field: Field, value: float, within: TileMask | None = None) -> None:
    """Sets every channel to `value`. Where compute is preferred, a pass is faster than a clear."""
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


def fastest_read_box(field: Field, box: Box) -> Box:
    """The fastest box to read back that holds this one.

    On a card, reading whole rows is faster than having NumPy copy a wide part of each into place.
    """
    return (0, box[1], field.size[0], box[3]) if prefers_compute() and 4 * box[2] > field.size[0] else box


@functools.cache
def _full_mask() -> Field:
    return Field.from_array(np.ones((1, 1, 1)))


def release() -> None:
    _full_mask.cache_clear()
