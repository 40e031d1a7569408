"""Gives texels new values from one GLSL function, which is dispatched as compute."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence

from . import driver
from .field import Field, PingPong
from .program import Input, dispatch, dispatch_turns
from .tile_lists import TileList

_GROUP = (16, 8)


class Pass:
    """Its files define `vec4 texel_value(ivec2 at)`."""

    def __init__(self, *files: str) -> None:
        self.files = *files, "lib/dispatch.glsl"

    def __call__(self, target: Field | PingPong, within: TileList | None = None, /, **inputs: Input) -> None:
        """Fills the target, or a part of it. A PingPong gives its old values as the input `previous`."""
        if isinstance(target, PingPong):
            inputs["previous"] = target.now
            target.swap()
            target = target.now
        if count := _aim(inputs, target, within):
            dispatch(self.files, count, _GROUP, inputs, target.format)

    def repeat(
        self,
        state: PingPong,
        within: TileList,
        turns: Sequence[Mapping[str, Input]],
        /,
        **inputs: Input,
    ) -> None:
        """Runs once for each turn, which holds the constants that differ."""
        if turns and (count := _aim(inputs, state.spare, within)):
            each_turn = [(count, constants) for constants in turns]
            dispatch_turns(self.files, _GROUP, inputs, state, each_turn, state.now.format)


def _aim(inputs: dict[str, Input], target: Field, within: TileList | None) -> tuple[int, int] | None:
    """Adds the inputs of lib/dispatch.glsl. Returns the invocations across and up, if there are any."""
    if within is None:
        within = TileList((0, 0, *target.size))
    elif not within:
        return None
    inputs.update(within.inputs, pass_target=target)
    left, bottom, right, top = within.texels
    return right - left, top - bottom


_FILL = Pass("core/tiles/fill.glsl")


def fill(field: Field, value: float, within: TileList | None = None) -> None:
    """Sets every channel to `value`. Only in software is a clear faster than a pass."""
    if within is None and driver.is_software():
        field.clear(value)
    else:
        _FILL(field, within, value=value)


@contextlib.contextmanager
def clearing_after(within: TileList, *scratch: Field) -> Iterator[TileList]:
    """Zeroes these tiles of the scratch fields when the block ends, ready for their next user."""
    yield within
    for field in scratch:
        fill(field, 0.0, within)
