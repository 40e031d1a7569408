"""Bounds the work that is queued between read-backs.

On Vulkan and Metal, Blender hands the driver all that it has queued as one batch, and a system resets a card
that spends over two seconds on a batch. So a long run of dispatches is broken by waiting for one texel.
"""

from .field import Field

MAX_DISPATCHES = 1000
MAX_INVOCATIONS = 1e9

_dispatches = _invocations = 0


def before_dispatch(invocations: int) -> None:
    global _dispatches, _invocations
    if _dispatches >= MAX_DISPATCHES or _invocations > MAX_INVOCATIONS:
        Field((1, 1)).read()
    _dispatches += 1
    _invocations += invocations


def note_read(_size: int) -> None:
    global _dispatches, _invocations
    _dispatches = _invocations = 0
