"""Where rain reaches a surface: by the artist's mask, and by the weather's shelter."""

import numpy as np

from ...arrays import Array
from ...blender.effect import Sky
from ...blender.read.surface import Surface
from ...blender.write import images
from ...errors import PetrichorError
from .settings import PetrichorRain
from .sim.settings import Mask

_SHELTER_SIDE = 32  # texels
_FINER = 8  # times, so that the texels' edges do not show


def read(surface: Surface, props: PetrichorRain, sky: Sky | None) -> Mask:
    obj, corners, group, image = surface.object, surface.triangles.uv, props.mask_group, props.mask_image
    weights = surface.weights(group) if group else np.ones(corners.shape[:2])
    if not image:
        return Mask(weights, corners, _shelter_image(surface, sky) if sky else np.ones((1, 1)))
    if sky:
        points, normals = (
            each.reshape(-1, 3) for each in (surface.triangles.points, surface.triangles.normals)
        )
        weights = weights * sky.exposure(surface, points, normals).reshape(-1, 3)
    uv = surface.own_uv()
    if uv is None or not np.ptp(uv, axis=1).any():
        raise PetrichorError(
            '"{}" has no UVs to lay the mask image by. Unwrap it, or use a vertex group', obj.name
        )
    return Mask(weights, uv, images.brightness(image))


def _shelter_image(surface: Surface, sky: Sky) -> Array:
    """Over the surface's map, from points that are strewn on it."""
    triangles, random, side = surface.triangles, np.random.default_rng(0), _SHELTER_SIDE
    chosen = random.choice(len(triangles.areas), 16 * side**2, p=triangles.areas / triangles.areas.sum())
    shares = random.dirichlet((1, 1, 1), len(chosen))[:, :, None]
    points, normals, uv = (
        (each[chosen] * shares).sum(1) for each in (triangles.points, triangles.normals, triangles.uv)
    )
    texel = (uv * side).astype(int).clip(0, side - 1) @ (1, side)
    counts, sums = (
        np.bincount(texel, each, side**2) for each in (None, sky.exposure(surface, points, normals))
    )
    between = np.interp((np.arange(side * _FINER) + 0.5) / _FINER - 0.5, np.arange(side), np.arange(side))
    tents = (1 - np.abs(between[:, None] - np.arange(side))).clip(0)
    counts, sums = (tents @ each.reshape(side, side) @ tents.T for each in (counts, sums))
    return np.where(counts > 0, sums / counts.clip(1e-9), sums.sum() / counts.sum())
