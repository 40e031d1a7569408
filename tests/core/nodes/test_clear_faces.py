"""All that can be seen through lets the sun in, and has no black specks, in both engines."""

import bpy
import numpy as np
import pytest

import studio
from optics import ENGINES
from stage import activate, camera, paint, sky, sun

ops = bpy.ops.petrichor


def inputs_of(obj):
    return [node.inputs for node in obj.active_material.node_tree.nodes if node.type == "GROUP"]


def set_inputs(obj, **values):
    for inputs in inputs_of(obj):
        for name in values.keys() & inputs.keys():
            inputs[name].default_value = values[name]


def rain(obj):
    ops.add_rain_glass(resolution=128, preset="CLASSIC")
    obj.petrichor.rain.drop_size = 0.03
    set_inputs(obj, Rim=0)


def water(obj):
    ops.add_ripples(medium="WATER", resolution=64)
    set_inputs(obj, Murk=0, Color=(1, 1, 1, 1))


def lens(obj):
    ops.add_lens(sphere=1)


def wet_lens(obj):
    lens(obj)
    rain(activate(obj))


def fogged_lens(obj):
    wet_lens(obj)
    obj.petrichor.rain.classic, obj.petrichor.rain.fog = False, 0.4


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("dress", [rain, water, lens, wet_lens, fogged_lens])
def test_the_sun_reaches_the_floor_in_every_render(scene, engine, dress):
    studio.plane(1).data.materials.append(paint("Floor", (0.8, 0.8, 0.8), 1))
    sun(80, 0, 3)
    camera((0, 0, 0.3), (0, 0.001, 0), lens=100)
    bare = studio.render(size=16).mean()
    dress(studio.plane(0.4, location=(0, 0, 0.4)))
    # What EEVEE takes for the lamp's direction differs from one render to the next.
    least = min(studio.render(engine, 32).mean() for _ in range(3))
    assert (0.75 if dress is fogged_lens else 0.85) * bare < least < 1.1 * bare


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("dress", [rain, water, lens, wet_lens])
def test_under_an_even_sky_a_clear_face_does_not_show(scene, engine, dress):
    sky((1, 1, 1))
    dress(studio.plane(0.2))
    for place in ((0, -0.2, 2), (0.3, -1.9, 0.25)):
        camera(place, (0, 0, 0), lens=300)
        picture = studio.render(engine, 96)
        assert np.mean(picture) > 0.98 and np.min(picture) > 0.7, place
