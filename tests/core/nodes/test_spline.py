"""The spline by which shaders read an atlas."""

import bpy
import numpy as np
import pytest

import studio
from bl_ext.user_default.petrichor.addon.nodes import chart, material
from subjects import look_down

SIDE, PIXELS = 8, 20


def weights(places):
    """Of each texel, in a quadratic B-spline and in its derivative."""
    away = places[:, None] - (np.arange(SIDE) + 0.5)
    far = (1.5 - np.abs(away)).clip(0)
    is_near = np.abs(away) < 0.5
    return np.where(is_near, 0.75 - away**2, far**2 / 2), np.where(is_near, -2 * away, -np.sign(away) * far)


def test_its_value_and_slope_are_a_b_spline_s(scene):
    values = np.random.default_rng(0).uniform(-1, 1, (SIDE, SIDE))
    image = bpy.data.images.new("Atlas", SIDE, SIDE, float_buffer=True, is_data=True)
    image.pixels = np.dstack([values, values, values, np.ones_like(values)]).ravel()

    def glow(t):
        place = t.add("ShaderNodeNewGeometry")["Position"].times_plus(3.0, 4.0)
        colour, _, slope = chart.read_spline(place, t.vector(SIDE, SIDE, 1.0), image)
        return t.add("ShaderNodeEmission", t.vector(*slope.parts()[:2], colour.parts()[0]) + 2.0)

    studio.plane().data.materials.append(material.new("Spline", (1, 1, 1), glow))
    look_down()
    plain, sloped = weights(1 + 6 * (np.arange(PIXELS) + 0.5) / PIXELS)
    expected = np.dstack([plain @ values @ sloped.T, sloped @ values @ plain.T, plain @ values @ plain.T])
    assert studio.render(size=PIXELS, samples=1) - 2 == pytest.approx(expected, abs=0.02)
