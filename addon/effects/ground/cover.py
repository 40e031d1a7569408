"""How deep the untouched layer lies on a big ground, as a share of its depth: a map in the chart's UVs.

It lies as the weather's snow does, or else drifts against obstacles. It thins towards the mesh's edge, and
leaves steep ground bare.
Still things that have no pages are pressed into it.
"""

import math
from collections.abc import Sequence

import bpy
import numpy as np

from ...arrays import Array, bounds, distinct, lengths, transform, unit
from ...blender import records
from ...blender.read import rendered
from ...surface.chart import Chart, Grid, SurfaceTriangles
from ...surface.contact import heights_of
from ...surface.filters import bilinear, blurred, greatest, smoothstep
from ...surface.sweep import Motion
from . import shelter
from .scenery import Standing, Sunk
from .settings import ground_props
from .surface import GroundSurface

_PREVAILING = np.array([0.9, 0.44, 0.0])  # the way that wind blows, in the world, if there is no weather

_MAX_SIDE, _MAX_PRESSED_SIDE = 1024, 2048  # texels
_MAX_MARKS = 30_000
_STEEP_RANGE = math.radians(6)  # either side of the limit, in which the layer thins


def find(surface: GroundSurface, standing: Standing, wind: Array) -> Array | None:
    """Returns None if the layer is even. `wind` is in the world, and need not blow."""
    props = ground_props(surface.object)
    is_shaped = props.drifts or props.thin_edge or props.steepest < math.pi / 2 or surface.snow_shares
    shaped = _shaped(surface, standing.obstacles, wind) if is_shaped and not props.mesh_is_top else None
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
    floor, left = _floor(surface, chart.places.read()), np.ones(chart.size[::-1], np.float32)
    for bodies in sunk.groups(chart.texel):
        at, bottom, top = _bottom_and_top(surface, bodies, floor, depth)
        left[at] = np.minimum(left[at], np.where(top > depth / 2, (bottom / depth).clip(0, 1), 1))
    if left.min() > 0.99:
        return None
    # The map is smoothed when it is read. So that no moat opens along a wall, a wide hollow is made smaller.
    is_wide = greatest(~greatest(left >= 0.5, 5), 5)
    return np.where(is_wide, greatest(left, 2), left) if is_wide.any() else left


def _shaped(surface: GroundSurface, obstacles: Sequence[Motion], wind: Array) -> Array | None:
    props = ground_props(surface.object)
    depth, extent = props.depth * surface.metres, surface.extent
    chart = _chart(surface, depth, _MAX_SIDE, surface.whole)
    (width, height), texel, places = chart.size, chart.texel, chart.places.read()
    on_mesh, is_known, places = places[..., 3] > 0.75, places[..., 3] > 0, places[..., :3]
    cover, noise = np.ones((height, width), np.float32), _noise(on_mesh.shape, 3 * depth / texel)
    if props.steepest < math.pi / 2 and not props.own_gravity:
        slope = np.arccos(np.abs(unit(chart.normals.read()[..., :3]) @ surface.up).clip(0, 1))
        lies = smoothstep((props.steepest - slope) / (2 * _STEEP_RANGE) + 0.5 + 0.15 * noise)
        cover *= np.where(is_known, lies, 1)
    if surface.snow_shares:
        cover *= shelter.shares(surface, places, is_known)
    elif props.drifts and (tall := _tall(obstacles, surface.up, depth)):
        wind = wind if wind[:2].any() else _PREVAILING
        along = unit(surface.layout.to_uv[0, :, :3] @ surface.from_world[:3, :3] @ wind * extent)
        standing = _standing(surface, tall, places, depth) * on_mesh
        cover *= 1 + props.drifts * _drifts(standing, along, depth / texel) * (1 + 0.25 * noise)
    if edge := props.thin_edge * surface.metres:
        inside = blurred(on_mesh, max(0.45 * edge / texel, 0.8))
        inward = ((inside - 0.58) / 0.41).clip(0, 1)
        ragged = 1 + np.exp(_noise(on_mesh.shape, 0.3 * edge / texel) - 0.3)
        thinning = 1 - smoothstep(inward**ragged)
        cover *= 1 - thinning * ~_meets_other_ground(surface, places, 2 * edge + 3 * texel, thinning > 0)
    return cover if np.abs(cover - 1)[is_known].max(initial=0) > 0.01 else None


def _noise(shape: tuple[int, ...], sigma: float) -> Array:
    """With a deviation of 1."""
    noise = blurred(np.random.default_rng(0).standard_normal(shape, np.float32), max(sigma, 0.8))
    return (noise / noise.std()).clip(-2.5, 2.5)


def _tall(bodies: Sequence[Motion], up: Array, depth: float) -> list[Motion]:
    return [body for body in bodies if np.ptp(body.hull @ up) > 3 * depth]


def _floor(surface: GroundSurface, places: Array) -> Array:
    return np.einsum("yxi,i->yx", places[..., :3], surface.layout.axes[0].astype(np.float32))


def _bottom_and_top(
    surface: GroundSurface, bodies: list[Motion], floor: Array, depth: float
) -> tuple[tuple[Array, Array], Array, Array]:
    """Returns the rows and columns of the texels that they stand over, and their heights above those."""
    size = np.array(floor.shape[::-1])
    to_pixels = np.vstack([surface.layout.to_uv[0] * size[:, None], np.append(surface.layout.axes[0], 0)])
    low, high = bounds(transform(to_pixels, np.concatenate([body.hull for body in bodies])))
    first = low[:2].clip(0, size - 1).astype(int)
    width, height = (np.ceil(high[:2]).clip(first + 1, size) - first).astype(int).tolist()
    to_pixels[:2, 3] -= first
    ways = (float(low[2] - depth), float(high[2] + depth))
    bottom, top = (heights_of(bodies, to_pixels, (width, height), *ways[::step]) for step in (1, -1))
    rows, columns = np.nonzero(~np.isnan(bottom + top))
    at = rows + first[1], columns + first[0]
    return at, bottom[rows, columns] - floor[at], top[rows, columns] - floor[at]


def _standing(surface: GroundSurface, bodies: list[Motion], places: Array, depth: float) -> Array:
    """Up to 1 where something stands in the layer, the more the taller it is."""
    standing, (at, bottom, top) = (
        np.zeros(places.shape[:2]),
        _bottom_and_top(surface, bodies, _floor(surface, places), depth),
    )
    standing[at] = (bottom < 1.5 * depth) * ((top / depth - 3) / 6).clip(0, 1)
    return standing


def _drifts(standing: Array, along: Array, depth: float) -> Array:
    """A bank all round each obstacle, and a longer one in its lee. `depth` is in texels."""
    near, lee = blurred(standing, max(3 * depth, 0.7)), blurred(standing, max(6 * depth, 1))
    upwind = np.indices(lee.shape)[::-1].reshape(2, -1).T + 0.5 - 7 * depth * along
    lee = bilinear(lee, upwind).reshape(lee.shape)
    return (3.2 * near + 2.2 * lee).clip(0) * (1 - near).clip(0) * (near + lee > 0.004)


def _meets_other_ground(surface: GroundSurface, places: Array, reach: float, asked: Array) -> Array:
    """Tells where this ground is near another that its layer runs on into."""
    meets = np.zeros(asked.shape, bool)
    for other in rendered.objects(surface.scene) - {surface.object}:
        if "FOOTPRINTS" in records.get_records(other) or (
            surface.snow_shares and _is_floor(other, surface, reach)
        ):
            meets[asked] |= _distance(other, surface.from_world, places[asked]) < reach
    return meets


def _is_floor(obj: bpy.types.Object, surface: GroundSurface, reach: float) -> bool:
    """Tells whether it is a wide, low mesh, on which the weather's snow goes on."""
    if obj.type != "MESH" or records.is_ours(obj) or obj.hide_render:
        return False
    *level, height = (
        np.ptp(np.array(obj.bound_box) @ np.array(obj.matrix_world)[:3, :3].T, axis=0) * surface.metres
    )
    return bool(min(level) > max(reach / 2, 3 * height))


def _distance(obj: bpy.types.Object, from_world: Array, places: Array) -> Array:
    """To its box."""
    matrix, box = from_world @ np.array(obj.matrix_world), np.array(obj.bound_box)
    nearest = transform(np.linalg.pinv(matrix), places).clip(box.min(0), box.max(0))
    return lengths(transform(matrix, nearest) - places)


def marks(cover: Array, extent: Array) -> Array:
    """Where the mesh must be fine to show it: metres across the chart, and the spacing there."""
    bends = (np.abs(np.gradient(np.gradient(cover, axis=axis), axis=axis)) > 0.002 for axis in (0, 1))
    texels, every = np.argwhere(np.logical_or(*bends))[:, ::-1], 1
    while len(squares := distinct(texels // every @ (len(cover), 1))) > _MAX_MARKS:
        every *= 2
    side = every * extent / cover.shape[::-1]
    middles = (np.column_stack(divmod(squares, len(cover))) + 0.5) * side
    return np.column_stack([middles, np.full(len(middles), side.max())])
