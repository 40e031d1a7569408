"""Float textures that passes read and write."""

from collections.abc import Callable
from typing import Any, Literal

import gpu
import numpy as np

from ..arrays import Array
from ..errors import PetrichorError
from . import mesa

Size = tuple[int, int]
Box = tuple[int, int, int, int]  # left, bottom, width and height
Format = Literal["R32F", "RG32F", "RGBA32F", "RGBA8", "DEPTH_COMPONENT32F"]

_FORMATS: dict[int, Format] = {1: "R32F", 2: "RG32F", 4: "RGBA32F"}

read_listeners: list[Callable[[int], None]] = []  # Each is called with the size of every read-back.
upload_listeners: list[Callable[[int], None]] = []  # Each is called with the size of every upload.
# Each is called with a field that a dispatch has written, before it is drawn on or read back.
framebuffer_listeners: list[Callable[["Field"], None]] = []


def _texture(size: Size, texel_format: Format, values: Array | None = None) -> gpu.types.GPUTexture:
    options: dict[str, Any] = {}
    if values is not None:
        options["data"] = _buffer(values)
        for listener in upload_listeners:
            listener(values.nbytes)
    try:
        return gpu.types.GPUTexture(size, format=texel_format, **options)
    except RuntimeError as error:
        raise PetrichorError(
            "The GPU has no room for a map of {} by {} texels. Lower the resolution", size[0], size[1]
        ) from error


def _buffer_type(values: Array) -> Literal["UBYTE", "FLOAT"]:
    return "UBYTE" if values.dtype == np.uint8 else "FLOAT"


def _buffer(values: Array) -> gpu.types.Buffer:
    """A view of an array of float32 or of bytes. It is flat because Blender 4.5 gets strides wrong."""
    flat: Any = values.reshape(-1)
    return gpu.types.Buffer(_buffer_type(values), values.size, flat)


class Field:
    """A grid of 1, 2 or 4 floats a texel. As an array it is (height, width, channels), bottom row first."""

    def __init__(self, size: Size, channels: int = 1, values: Array | None = None) -> None:
        self.size = size
        self.channels = channels
        self.is_changed = True  # since `take_changes`
        if values is None:
            self.renew()
            self._initialise()
        else:
            self.upload(values)

    def _initialise(self) -> None:
        self.clear(0.0)

    def renew(self, values: Array | None = None) -> None:
        """Takes a new texture. Without values, what that holds is undefined."""
        self.texture: gpu.types.GPUTexture = _texture(self.size, self.format, values)
        self.is_dispatched = False  # whether a compute shader was the last to write it

    def attachment(self) -> gpu.types.GPUTexture:
        """Returns its texture, ready to be put in a framebuffer."""
        if self.is_dispatched:
            for listener in framebuffer_listeners:
                listener(self)
        return self.texture

    @classmethod
    def from_array(cls, values: Array) -> "Field":
        """Uploads a (height, width, channels) array."""
        height, width, channels = values.shape
        return cls((width, height), channels, values)

    @property
    def format(self) -> Format:
        return _FORMATS[self.channels]

    @property
    def box(self) -> Box:
        return (0, 0, *self.size)

    def take_changes(self, last: "Field | None") -> list[Box]:
        """Boxes round all that has been written since the last call.

        `last` is the field that the caller copied last time. If that was another, all of this one is new.
        """
        is_changed, self.is_changed = self.is_changed, False
        return [self.box] if is_changed or last is not self else []

    def clear(self, value: float) -> None:
        self.is_changed = True
        framebuffer: Any = gpu.types.GPUFrameBuffer(color_slots=self.attachment())
        with framebuffer.bind():
            framebuffer.clear(color=(value,) * 4)
        mesa.end_draws()

    def upload(self, values: Array) -> None:
        """Replaces every texel."""
        self.is_changed = True
        self.renew(np.ascontiguousarray(values, np.float32))

    def read(self) -> Array:
        return self.read_part(0, 0, *self.size)

    def read_part(self, x: int, y: int, width: int, height: int) -> Array:
        values = np.empty((height, width, self.channels), np.uint8 if self.format == "RGBA8" else np.float32)
        self.read_into(values, (x, y, width, height))
        return values

    def read_into(self, values: Array, box: Box) -> None:
        """Fills a contiguous array."""
        framebuffer: Any = gpu.types.GPUFrameBuffer(color_slots=self.attachment())
        with framebuffer.bind():
            framebuffer.read_color(*box, self.channels, 0, _buffer_type(values), data=_buffer(values))
        for listener in read_listeners:
            listener(values.nbytes)


class ByteField(Field):
    """Four bytes a texel. A pass writes each as a value from 0 to 1, and it is read back as bytes."""

    format: Format = "RGBA8"

    def __init__(self, size: Size) -> None:
        super().__init__(size, 4)


class Table(Field):
    """Rows of 4, 8, 12 or more values, for lib/table.glsl. Without `rows`, it is for a pass to fill."""

    def __init__(self, count: int, length: int, rows: Array | None = None) -> None:
        self.count = count
        lines = None if rows is None else _padded_rows(rows, 256 * length, count // 256 + 1)
        super().__init__((64 * length, count // 256 + 1), 4, lines)

    def _initialise(self) -> None:
        """Skips clearing, since the pass that fills a table writes every texel."""

    @classmethod
    def from_array(cls, values: Array) -> "Table":
        """Uploads an array of rows."""
        return cls(values.shape[0], values.shape[1], values)

    def rows(self) -> Array:
        return self.read().reshape(-1, self.size[0] // 64)[: self.count]


def _padded_rows(rows: Array, length: int, count: int) -> Array:
    values = np.empty(count * length, np.float32)
    values[: rows.size], values[rows.size :] = rows.reshape(-1), 0
    return values.reshape(count, length)


class PingPong:
    """Two fields that take turns: a pass reads `now` and writes `spare`, and then they are swapped."""

    def __init__(self, size: Size, channels: int = 1) -> None:
        self.now = Field(size, channels)
        self.spare = Field(size, channels)

    def swap(self) -> None:
        self.now, self.spare = self.spare, self.now


class Depth:
    """A depth buffer, for draws that keep the nearest fragment. Its values do not outlast a step."""

    def __init__(self, size: Size) -> None:
        self.texture = _texture(size, "DEPTH_COMPONENT32F")
