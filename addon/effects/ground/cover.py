"""How deep the untouched layer lies on a big ground, as a share of its depth: a map in the chart's UVs.

It drifts against obstacles, thins towards the mesh's edge, and leaves steep or sheltered ground bare.
Still things that have no pages are pressed into it.
"""

import functools
import math
from collections.abc import Sequence

import bpy
import numpy as np

from ...arrays import Array, lengths, transform, unit
from ...blender import records
from ...blender.read import rendered
from ...surface.chart import Chart, Grid, SurfaceTriangles
from ...surface.contact import heights_of
from ...surface.rainfall import Exposure
from ...surface.sweep import Motion
from . import shelter
from .scenery import Standing, Sunk
from .settings import ground_props
from .surface import GroundSurface

_PREVAILING = np.array([0.9, 0.44, 0.0])  # the way that wind blows, in the world, if there is no weather

_MAX_SIDE, _MAX_PRESSED_SIDE = 1024, 2048  # texels
_MAX_MARKS = 30_000
_STEEP_RANGE = math.radians(6)  # either side of the limit, in which the layer thins


def find(surface: GroundSurface, standing: Standing, exposure: Exposure | None, wind: Array) -> Array | None:
    """Returns None if the layer is even. `wind` is in the world, and need not blow."""
    props = ground_props(surface.object)
    is_shaped = props.drifts or props.thin_edge or props.steepest < math.pi / 2 or exposure
    shaped = (
        _shaped(surface, standing.obstacles, exposure, wind) if is_shaped and not props.mesh_is_top else None
    )
    pressed = _pressed(surface, standing.sunk)
    if shaped is None or pressed is None:
        return pressed if shaped is None else shaped
    return pressed * _resized(_resized(shaped, len(pressed)).T, pressed.shape[1]).T


def _resized(values: Array, rows: int) -> Array:
    place = ((np.arange(rows) + 0.5) * len(values) / rows - 0.5).clip(0, len(values) - 1)
    below, share = place.astype(int), (place % 1).astype(np.float32)[:, None]
    return values[below] * (1 - share) + values[np.minimum(below + 1, len(values) - 1)] * share


def _chart(surface: GroundSurface, depth: float, longest: int, triangles: SurfaceTriangles) -> Chart:
    texel = max(0.6 * depth, float(surface.extent.max()) / longest)
    width, height = np.maximum(np.round(surface.extent / texel), 2).astype(int).tolist()
    return Chart(Grid((width, height), texel, np.array([(0, 0, width, height)])), triangles)


def _pressed(surface: GroundSurface, sunk: Sunk) -> Array | None:
    """Returns the share of the layer that is left under what stands in it. What it buries presses nothing."""
    if not len(sunk.indices):
        return None
    depth = ground_props(surface.object).depth * surface.metres
    chart = _chart(surface, depth, _MAX_PRESSED_SIDE, surface.triangles)
    places, left = chart.places.read()[..., :3], np.ones(chart.size[::-1], np.float32)
    for bodies in sunk.groups(chart.texel):
        bottom, top = _bottom_and_top(surface, bodies, places, depth)
        left = np.fmin(left, np.where(top > depth / 2, (bottom / depth).clip(0, 1), 1), dtype=np.float32)
    # The map is smoothed when it is read. So that no moat opens along a wall, a wide hollow is made smaller.
    is_wide = -_greatest(-_greatest(left, 5), 5) < 0.5
    left = np.where(is_wide, _greatest(left, 2), left)
    return left if left.min() < 0.99 else None


def _greatest(values: Array, radius: int) -> Array:
    """Returns the greatest value within a square round each texel."""
    for _ in range(2):
        padded = np.pad(values, ((radius, radius), (0, 0)), "edge")
        values = functools.reduce(
            np.maximum, (padded[row : row + len(values)] for row in range(2 * radius + 1))
        ).T
    return values


def _shaped(
    surface: GroundSurface, obstacles: Sequence[Motion], exposure: Exposure | None, wind: Array
) -> Array | None:
    props = ground_props(surface.object)
    depth, extent = props.depth * surface.metres, surface.extent
    chart = _chart(surface, depth, _MAX_SIDE, surface.whole)
    (width, height), texel, places = chart.size, chart.texel, chart.places.read()
    on_mesh, is_known, places = places[..., 3] > 0.75, places[..., 3] > 0, places[..., :3]
    cover, noise = np.ones((height, width), np.float32), _noise(on_mesh.shape, 3 * depth / texel)
    if props.steepest < math.pi / 2 and not props.own_gravity:
        slope = np.arccos(np.abs(unit(chart.normals.read()[..., :3]) @ surface.up).clip(0, 1))
        lies = _smooth((props.steepest - slope) / (2 * _STEEP_RANGE) + 0.5 + 0.15 * noise)
        cover *= np.where(is_known, lies, 1)
    if exposure:
        cover *= 1 - shelter.bare_share(surface, exposure, places, is_known, depth, (texel, texel))
    if props.drifts and (tall := _tall(obstacles, surface.up, depth)):
        wind = wind if wind[:2].any() else _PREVAILING
        along = unit(surface.layout.to_uv[0, :, :3] @ surface.from_world[:3, :3] @ wind * extent)
        standing = _standing(surface, tall, places, depth) * on_mesh
        cover *= 1 + props.drifts * _drifts(standing, along, depth / texel) * (1 + 0.25 * noise)
    if edge := props.thin_edge * surface.metres:
        inside = _blurred(on_mesh, max(0.45 * edge / texel, 0.8))
        inward = ((inside - 0.58) / 0.41).clip(0, 1)
        ragged = 1 + np.exp(_noise(on_mesh.shape, 0.3 * edge / texel) - 0.3)
        thinning = 1 - _smooth(inward**ragged)
        cover *= 1 - thinning * ~_meets_other_ground(surface, places, 2 * edge + 3 * texel, thinning > 0)
    return cover if np.abs(cover - 1)[is_known].max(initial=0) > 0.01 else None


def _smooth(values: Array) -> Array:
    values = values.clip(0, 1)
    return values * values * (3 - 2 * values)


def _blurred(values: Array, sigma: float, shift: Array | tuple[float, float] = (0.0, 0.0)) -> Array:
    """By a Gaussian, with zero beyond the map. Both are in texels."""
    margin = math.ceil(3 * sigma + max(map(abs, shift)))
    rows, columns = (-(-(side + margin) // 64) * 64 for side in values.shape)
    up, across = (
        np.exp(-2 * (np.pi * sigma * waves) ** 2 - 2j * np.pi * waves * moved).astype(np.complex64)
        for waves, moved in ((np.fft.fftfreq(rows), shift[1]), (np.fft.rfftfreq(columns), shift[0]))
    )
    spectrum = np.fft.rfft2(values.astype(np.float32), (rows, columns)) * up[:, None] * across
    return np.fft.irfft2(spectrum, (rows, columns))[: len(values), : values.shape[1]].astype(np.float32)


def _noise(shape: tuple[int, ...], sigma: float) -> Array:
    """With a deviation of 1."""
    noise = _blurred(np.random.default_rng(0).standard_normal(shape, np.float32), max(sigma, 0.8))
    return (noise / noise.std()).clip(-2.5, 2.5)


def _tall(bodies: Sequence[Motion], up: Array, depth: float) -> list[Motion]:
    return [body for body in bodies if np.ptp(body.hull @ up) > 3 * depth]


def _bottom_and_top(surface: GroundSurface, bodies: list[Motion], places: Array, depth: float) -> list[Array]:
    """Returns their heights over the floor, which are NaN where there is no body."""
    axis, size = surface.layout.axes[0], (places.shape[1], places.shape[0])
    to_pixels = np.vstack([surface.layout.to_uv[0] * np.array(size)[:, None], np.append(axis, 0)])
    floor, heights = places @ axis, np.concatenate([body.hull for body in bodies]) @ axis
    low, high = float(heights.min()) - depth, float(heights.max()) + depth
    return [heights_of(bodies, to_pixels, size, *way) - floor for way in ((low, high), (high, low))]


def _standing(surface: GroundSurface, bodies: list[Motion], places: Array, depth: float) -> Array:
    """Up to 1 where something stands in the layer, the more the taller it is."""
    bottom, top = _bottom_and_top(surface, bodies, places, depth)
    return np.nan_to_num((bottom < 1.5 * depth) * ((top / depth - 3) / 6).clip(0, 1))


def _drifts(standing: Array, along: Array, depth: float) -> Array:
    """A bank all round each obstacle, and a longer one in its lee. `depth` is in texels."""
    near, lee = (
        _blurred(standing, max(3 * depth, 0.7)),
        _blurred(standing, max(6 * depth, 1), 7 * depth * along),
    )
    return (3.2 * near + 2.2 * lee).clip(0) * (1 - near).clip(0) * (near + lee > 0.004)


def _meets_other_ground(surface: GroundSurface, places: Array, reach: float, asked: Array) -> Array:
    """Where this ground is near another with Footprints, which its layer runs on into."""
    meets = np.zeros(asked.shape, bool)
    for other in rendered.objects(surface.scene) - {surface.object}:
        if "FOOTPRINTS" in records.get_records(other):
            meets[asked] |= _distance(other, surface.from_world, places[asked]) < reach
    return meets


def _distance(obj: bpy.types.Object, from_world: Array, places: Array) -> Array:
    """To its box."""
    matrix, box = from_world @ np.array(obj.matrix_world), np.array(obj.bound_box)
    nearest = transform(np.linalg.pinv(matrix), places).clip(box.min(0), box.max(0))
    return lengths(transform(matrix, nearest) - places)


def marks(cover: Array, extent: Array) -> Array:
    """Where the mesh must be fine to show it: metres across the chart, and the spacing there."""
    bends = (np.abs(np.gradient(np.gradient(cover, axis=axis), axis=axis)) > 0.002 for axis in (0, 1))
    texels, every = np.argwhere(np.logical_or(*bends))[:, ::-1], 1
    while len(squares := np.unique(texels // every @ (1, 1j))) > _MAX_MARKS:
        every *= 2
    side = every * extent / cover.shape[::-1]
    middles = (np.column_stack([squares.real, squares.imag]) + 0.5) * side
    return np.column_stack([middles, np.full(len(middles), side.max())])
