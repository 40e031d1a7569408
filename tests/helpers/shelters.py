"""Plain solids, and the shelter that they give."""

import numpy as np

from bl_ext.user_default.petrichor.addon.effects.weather.sim import windows
from bl_ext.user_default.petrichor.addon.effects.weather.sim.scenery import Batch, Scenery
from bl_ext.user_default.petrichor.addon.effects.weather.sim.shelter import Shelter
from bl_ext.user_default.petrichor.addon.effects.weather.sim.ways import Ways
from shapes import box


def solids(*boxes):
    """One mesh, from the middle and the size of each box."""
    shapes = [(box(*size), middle) for middle, size in boxes]
    firsts = np.cumsum([0, *(len(shape.points) for shape, _ in shapes)])
    points = [shape.points + middle for shape, middle in shapes]
    triangles = [shape.triangles + first for (shape, _), first in zip(shapes, firsts, strict=False)]
    return np.concatenate(points), np.concatenate(triangles)


def shelter_of(
    points, triangles, lean=(0, 0), spread=0.2, is_snow=False, width=16.0, side=256, matrices=None
):
    ways = Ways(np.tile(np.array(lean, float), (3, 1)), spread, is_snow)
    pages = windows.Pages.of_one(windows.Window(np.full(2, -width / 2), width, 0.0))
    batch = Batch(points, triangles, np.eye(4)[None] if matrices is None else matrices)
    return Shelter.find(Scenery([batch]), pages, ways, side), ways
