"""Float textures that passes read and write."""

from typing import Any

import numpy as np

import gpu

from ..arrays import Array
from ..errors import PetrichorError

Size = tuple[int, int]

_FORMATS = {1: "R32F", 2: "RG32F", 4: "RGBA32F"}


def _texture(size: Size, texel_format: Any, **options: Any) -> gpu.types.GPUTexture:
    try:
        return gpu.types.GPUTexture(size, format=texel_format, **options)
    except RuntimeError as error:
        raise PetrichorError(
            f"The GPU has no room for a map of {size[0]} by {size[1]} texels. Lower the resolution"
        ) from error


def _buffer(values: Array) -> Any:
    """A view of a float32 array. It is flat because Blender 4.5 gets strides wrong."""
    flat: Any = values.reshape(-1)
    return gpu.types.Buffer("FLOAT", values.size, flat)


class Field:
    """A grid of 1, 2 or 4 floats a texel. As an array it is (height, width, channels), bottom row first."""

    def __init__(self, size: Size, channels: int = 1, values: Array | None = None) -> None:
        self.size = size
        self.channels = channels
        if values is None:
            self.texture = _texture(size, _FORMATS[channels])
            self.fill(0.0)
        else:
            values = np.ascontiguousarray(values, np.float32)
            self.texture = _texture(size, _FORMATS[channels], data=_buffer(values))

    @classmethod
    def of(cls, values: Array) -> "Field":
        """Uploads a (height, width, channels) array."""
        height, width, channels = values.shape
        return cls((width, height), channels, values)

    def fill(self, value: float) -> None:
        framebuffer: Any = gpu.types.GPUFrameBuffer(color_slots=self.texture)
        with framebuffer.bind():
            framebuffer.clear(color=(value,) * 4)

    def read(self) -> Array:
        return self.read_part(0, 0, *self.size)

    def read_part(self, x: int, y: int, width: int, height: int) -> Array:
        values = np.empty((height, width, self.channels), np.float32)
        framebuffer: Any = gpu.types.GPUFrameBuffer(color_slots=self.texture)
        with framebuffer.bind():
            framebuffer.read_color(x, y, width, height, self.channels, 0, "FLOAT", data=_buffer(values))
        return values


class State:
    """A field that is stepped: a pass reads `now` and writes the spare, and the two change places."""

    def __init__(self, size: Size, channels: int = 1) -> None:
        self.now = Field(size, channels)
        self.spare = Field(size, channels)

    def swap(self) -> None:
        self.now, self.spare = self.spare, self.now


class Depth:
    """A depth buffer, for draws that keep the nearest fragment."""

    def __init__(self, size: Size) -> None:
        self.texture = _texture(size, "DEPTH_COMPONENT32F")
