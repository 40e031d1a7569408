"""How the untouched layer lies on big ground."""

import math

import bpy
import numpy as np
import pytest

import studio
from stage import activate, box, camera, sun, terrain


def snowed(ground, **options):
    activate(ground)
    bpy.ops.petrichor.add_footprints(resolution=128, **options)
    return ground


def test_snow_drifts_against_a_wall_and_most_in_its_lee(scene):
    box("Shed", (0, 0, 1), (2, 6, 2))
    ground = snowed(studio.plane(16))
    windward, lee, far = (
        studio.heights_at(ground, [(x, y) for y in np.linspace(-2, 2, 9)]).mean() for x in (-1.25, 1.25, 5)
    )
    assert lee > windward + 0.01 > 0.135 and far == pytest.approx(0.1, abs=1e-3)


def test_what_moves_gets_no_drift(scene):
    studio.key(box("Van", (0, 0, 1), (2, 4, 2)), "location", {1: (0, 0, 1), 2: (0, 0, 5)})
    ground = snowed(studio.plane(16))
    studio.bake(ground, 2)
    assert studio.heights_at(ground, [(1.4, 0)], 2) == pytest.approx(0.1, abs=2e-3)


def test_the_layer_thins_to_the_edge_except_where_another_ground_goes_on(scene):
    snowed(studio.plane(8, location=(8, 0, 0)))
    ground = snowed(studio.plane(8))
    along = np.linspace(-2, 2, 9)
    assert studio.heights_at(ground, [(-3.99, y) for y in along]).max() < 0.004
    assert 0.01 < studio.heights_at(ground, [(-3.75, y) for y in along]).mean() < 0.09
    for x in (-3, 3.99):
        assert studio.heights_at(ground, [(x, y) for y in along]) == pytest.approx(0.1, abs=2e-3)


def test_steep_ground_is_bare_and_shows_it(scene):
    def step(x, y):
        return min(max(x, 0), 1) * math.tan(math.radians(65))

    ground = snowed(terrain("Cliff", 16, 16, 64, step))
    places = [(-2, 0), (0.5, 0), (3, 0)]
    layer = studio.heights_at(ground, places) - [step(*place) for place in places]
    assert layer == pytest.approx([0.1, 0, 0.1], abs=0.004)
    view = camera((0.5, -1e-3, 9), (0.5, 0, 0)).data
    view.type, view.ortho_scale = "ORTHO", 4
    sun(60, 270, 3), sun(60, 90, 3)
    row = studio.render(size=16).mean((0, 2))
    assert row[7:9].max() < 0.4 * row[[1, 14]].min()
