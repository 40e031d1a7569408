"""Patterns that are worked out once, and packed into the file as small images that repeat.

EEVEE runs all of a material in every pixel. One look-up costs it far less than a Noise or Voronoi node.
"""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass

import bpy
import numpy as np

from ..arrays import Array
from . import edits
from .builder import Out

_KEY = "petrichor_tile"
_SIDE = 256  # texels
_FEATURES, _CELLS = 16, 12  # across a tile of noise, and one of cells
_SPREAD = 0.088  # the standard deviation of a Noise Texture with a Detail of 2
_STEPS = 512  # in 1. Rounded values take less of the file.
# A tile is drawn out three ways, which these turn onto Z. A face that lies along one shows faint streaks, so
# all are steeper than loose ground can be, and none is near square to an axis.
_RISE = math.radians(52)
_MIRRORS = [
    (math.cos(_RISE) * math.cos(turn), math.cos(_RISE) * math.sin(turn), math.sin(_RISE) - 1)
    for turn in map(math.radians, (45, 150, 300))
]


def _noise() -> Array:
    """Three octaves, as the slopes along X and Y, a zero, and the height."""
    x, y = np.meshgrid(*[np.fft.fftfreq(_SIDE, _FEATURES / _SIDE)] * 2)
    pitch = np.maximum(np.hypot(x, y), 1e-9)
    bands = (0.55**n / 2**n * np.exp(-((np.log(pitch / (0.485 * 2**n)) / 0.62) ** 2)) for n in range(3))
    phases = np.exp(1j * math.tau * np.random.default_rng(1).random(pitch.shape))
    spectrum = np.sqrt(sum(band**2 for band in bands)) * phases
    values = np.dstack(
        [np.fft.ifft2(spectrum * each).real for each in (1j * math.tau * x, 1j * math.tau * y, 0, 1)]
    )
    return values * (_SPREAD / values[..., 3].std() / math.sqrt(len(_MIRRORS)))


def _walls() -> Array:
    """The distance to the nearest wall between cells, in red."""
    sites = np.random.default_rng(1).random((_CELLS, _CELLS, 2))
    place = (np.moveaxis(np.indices((_SIDE, _SIDE, 1))[:2], 0, -1) + 0.5) * (_CELLS / _SIDE)
    cells = place.astype(int) + np.indices((5, 5)).reshape(2, -1).T - 2
    ways = cells + sites[cells[..., 0] % _CELLS, cells[..., 1] % _CELLS] - place
    nearest = np.take_along_axis(ways, (ways**2).sum(-1, keepdims=True).argmin(2, keepdims=True), 2)
    apart = np.linalg.norm(ways - nearest, axis=-1)
    to_walls = ((ways**2).sum(-1) - (nearest**2).sum(-1)) / (2 * np.maximum(apart, 1e-9))
    return np.where(apart > 0, to_walls, 9).min(2)[..., None] * (1, 0, 0, 0) + (0, 0, 0, 1)


@functools.cache
def _rounded(values: Callable[[], Array]) -> Array:
    return (np.round(values() * _STEPS) / _STEPS).astype(np.float32)


def packed(name: str, values: Callable[[], Array]) -> bpy.types.Image:
    """Returns the file's image. It is of floats, which no colour configuration changes."""
    for image in bpy.data.images:
        if image.get(_KEY) == name and image.packed_file and not image.library:
            return image
    rounded = _rounded(values)
    image = bpy.data.images.new(name, len(rounded), len(rounded), alpha=True, float_buffer=True, is_data=True)
    image[_KEY], image.alpha_mode = name, "CHANNEL_PACKED"
    edits.name(image, f".Petrichor {name}")
    image.filepath_raw = f"//petrichor_{name}.exr"
    image.pixels.foreach_set(rounded.ravel())  # type: ignore[arg-type]
    image.pack()
    return image


def _read(image: bpy.types.Image, place: Out, interpolation: str) -> Out:
    return place.tree.add(
        "ShaderNodeTexImage", place, options={"image": image, "interpolation": interpolation}
    )


@dataclass(frozen=True)
class Noise:
    height: Out  # from about -0.3 to 0.3
    slope: Out  # its gradient, along the axes of the place and in its units
    stray: Out  # a random vector, whose parts are mostly within 0.5 of zero


def noise(place: Out, size: tuple[float, float, float], finer: Noise | None = None) -> Noise:
    """Solid noise with features of this size. It is a tile drawn out three ways, so it does not repeat.

    It is read unfiltered, since EEVEE's mipmaps blur a slanting view. A `finer` noise hides its texels.
    """
    t, image, scale = place.tree, packed("noise", _noise), tuple(1 / (each * _FEATURES) for each in size)
    on_tile = place.times_plus(scale, finer.stray * (1.5 / _SIDE)) if finer else place * scale
    found = [_read(image, t.math("REFLECT", on_tile, mirror), "Closest") for mirror in _MIRRORS]
    heights = [each["Alpha"] for each in found]
    slopes = [t.math("REFLECT", each, mirror) for each, mirror in zip(found, _MIRRORS, strict=True)]
    slope = sum(slopes[1:], slopes[0])
    return Noise(sum(heights[1:], heights[0]), slope / size, slope)


def to_wall(place: Out, scale: float, interpolation: str) -> Out:
    """As a 2D Voronoi Texture's Distance to Edge. It repeats after 12 cells, unless the place is bent."""
    return _read(packed("walls", _walls), place * (scale / _CELLS), interpolation).parts()[0]


def discard_unused() -> None:
    edits.discard(*(image for image in bpy.data.images if image.get(_KEY) and not image.users))
