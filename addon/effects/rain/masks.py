"""Where rain reaches a surface: by the artist's mask, and by the weather's shelter."""

import numpy as np

from ...blender.effect import Sky
from ...blender.following import shelter_image
from ...blender.read.surface import Surface
from ...blender.write import images
from ...errors import PetrichorError
from .settings import PetrichorRain
from .sim.settings import Mask

_SHELTER_SIDE = 32  # texels


def read(surface: Surface, props: PetrichorRain, sky: Sky | None) -> Mask:
    obj, corners, group, image = surface.object, surface.triangles.uv, props.mask_group, props.mask_image
    weights = surface.weights(group) if group else np.ones(corners.shape[:2])
    if not image:
        return Mask(weights, corners, shelter_image(surface, sky, _SHELTER_SIDE) if sky else np.ones((1, 1)))
    if sky:
        points, normals = (
            each.reshape(-1, 3) for each in (surface.triangles.points, surface.triangles.normals)
        )
        weights = weights * sky.exposure(surface)(points, normals).reshape(-1, 3)
    uv = surface.own_uv()
    if uv is None or not np.ptp(uv, axis=1).any():
        raise PetrichorError(
            '"{}" has no UVs to lay the mask image by. Unwrap it, or use a vertex group', obj.name
        )
    return Mask(weights, uv, images.brightness(image))
