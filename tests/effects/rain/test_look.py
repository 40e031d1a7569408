"""Renders of drops against a backdrop whose colour tells which way each ray went."""

import math

import bpy
import numpy as np
import pytest

import studio
from optics import ENGINES, direction_world
from stage import activate, box, camera, paint, sky, sun

SIZE = 96


def wet(pane, **inputs):
    activate(pane)
    bpy.ops.petrichor.add_rain_glass(resolution=256, preset="CLASSIC")
    pane.petrichor.rain.drop_size = 0.03
    group = next(node for node in pane.active_material.node_tree.nodes if node.type == "GROUP")
    for name, value in inputs.items():
        group.inputs[name].default_value = value
    return group


def wet_mask(group):
    """Renders the group's Wet output in place of its shader."""
    tree = group.id_data
    surface = tree.get_output_node("ALL").inputs["Surface"]
    tree.links.new(group.outputs["Wet"], surface)
    mask = studio.render(size=SIZE)[..., 0]
    tree.links.new(group.outputs[0], surface)
    return mask


def eroded(mask):
    return np.all([np.roll(mask, (i, j), (0, 1)) for i in (-1, 0, 1) for j in (-1, 0, 1)], 0)


def mirrored():
    pane = studio.pane()
    pane.scale.x = -1
    return pane


PANES = {
    "sheet": (studio.pane, -1),
    "sheet from behind": (studio.pane, 1),
    "mirrored": (mirrored, -1),
    "solid": (lambda: box("Pane", (0, 0, 0), (0.2, 0.006, 0.2)), -1),
    "solid from behind": (lambda: box("Pane", (0, 0, 0), (0.2, 0.006, 0.2)), 1),
}


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("kind", PANES)
def test_drops_invert_the_view_and_dry_glass_does_not_bend_it(scene, engine, kind):
    make, side = PANES[kind]
    direction_world()
    camera((0, 2 * side, 0), (0, 0, 0), lens=400)
    clear = studio.render(size=SIZE)
    pane = make()
    group = wet(pane, Rim=0, Reflection=0)
    thickness = pane.dimensions.y if kind.startswith("solid") else 0
    if thickness:  # The mask is opaque, so it is taken from the wet face and turned round.
        camera((0, -2 + (side > 0) * -thickness, 0), (0, 0, 0), lens=400)
    mask = wet_mask(group)[:, :: -1 if thickness and side > 0 else 1]
    camera((0, 2 * side, 0), (0, 0, 0), lens=400)
    picture = studio.render(engine, SIZE)

    dry, inside = eroded(mask < 0.001), eroded(mask > 0.999)
    assert dry.mean() > 0.3 and inside.mean() > 0.03
    assert np.abs(picture - clear)[dry].mean() < 0.004
    # Going up a drop, the view goes down; going right, it goes left.
    assert (np.gradient(picture[..., 2], axis=0)[inside] < 0).mean() > 0.75
    assert (np.gradient(picture[..., 0], axis=1)[inside] * side > 0).mean() > 0.75


@pytest.mark.parametrize("engine", ENGINES)
def test_a_drop_is_darker_at_its_rim_and_never_black(scene, engine):
    """Drying drops are flat and have no dark rim. Their share varies with the seed, so seeds are pooled."""
    sky((1, 1, 1))
    camera((0, -2, 0), (0, 0, 0), lens=400)
    pane = studio.pane()
    group = wet(pane)
    rims, cores = [], []
    for seed in range(6 if engine == "CYCLES" else 3):  # EEVEE is slow in software.
        pane.petrichor.rain.seed = seed
        mask = wet_mask(group) > 0.9
        picture = studio.render(engine, SIZE)[..., 1]
        rims.append(picture[mask & ~eroded(mask)])
        cores.append(picture[eroded(eroded(mask))])
    assert np.concatenate(rims).mean() < 0.85 * np.concatenate(cores).mean()
    assert all(rim.mean() < core.mean() and core.mean() > 0.8 for rim, core in zip(rims, cores, strict=True))

    camera((1.9, -0.25, 0), (0, 0, 0), lens=400)
    assert studio.render(engine, SIZE).min() > 0.2


@pytest.mark.parametrize("engine", ENGINES)
def test_sunlight_passes_through(scene, engine):
    studio.plane(1).data.materials.append(paint("Floor", (0.8, 0.8, 0.8), 1))
    sun(80, 0, 3)
    camera((0, 0, 0.3), (0, 0.001, 0), lens=100)
    bare = studio.render(engine, 32).mean()
    wet(studio.plane(1, location=(0, 0, 0.5)))
    assert studio.render(engine, 32).mean() > 0.85 * bare


def test_fog_blurs_the_view_and_droplets_are_of_one_size(scene):
    sky((0, 0, 0))
    box("Lamp", (0.5, 1, 0), (1, 0.01, 1), paint("Lamp", (1, 1, 1), glow=1))
    camera((0, -1, 0), (0, 0, 0), lens=400)
    pane = studio.pane()
    group = wet(pane, Reflection=0)
    for link in [link for link in group.id_data.links if link.to_node == group]:
        group.id_data.links.remove(link)

    def edge_width():
        row = studio.render(size=48, samples=32)[..., 1].mean(0)
        return np.count_nonzero((row > 0.1) & (row < 0.8))

    assert edge_width() <= 2
    group.inputs["Fog"].default_value = 0.8
    assert edge_width() > 15

    group.inputs["Droplets"].default_value = 1
    camera((0, -1, 0), (0, 0, 0), lens=3000)
    outlines = []
    for scale in ((1, 1, 1), (4, 1, 1)):
        pane.scale = scale
        mask = wet_mask(group) > 0.5
        outlines += [np.diff(mask, axis=axis).mean() for axis in (0, 1)]
    assert 0.15 < mask.mean() < 0.5 and min(outlines) > 0.7 * max(outlines)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_wet_surface_keeps_its_colour_between_the_drops(scene, engine):
    direction_world()
    camera((0, -2, 0), (0, 0, 0), lens=400)
    pane = studio.pane()
    pane.data.materials.append(paint("Paint", (0.6, 0.05, 0.05), 0.3))
    dry = studio.render(engine, SIZE, 32)
    bpy.ops.petrichor.add_wet_surface(resolution=256, preset="CLASSIC")
    pane.petrichor.rain.drop_size = 0.03
    change = np.abs(studio.render(engine, SIZE, 32) - dry)[..., 0]
    mask = wet_mask(next(node for node in pane.active_material.node_tree.nodes if node.type == "GROUP"))
    assert change[eroded(mask < 0.001)].mean() < 0.02 and change[mask > 0.9].mean() > 0.05


def test_a_bake_animates_the_drops(scene):
    sky((1, 1, 1))
    camera((0, -2, 0), (0, 0, 0), lens=400)
    pane = studio.pane()
    group = wet(pane)
    still = wet_mask(group)
    pane.petrichor.rain.lifetime = 5
    studio.bake(pane, 48)
    changes = []
    for frame in (1, 2, 48):
        scene.frame_set(frame)
        changes.append(np.abs(wet_mask(group) - still).mean())
    assert changes[0] < 1e-4 and changes[1] < 0.02 < changes[2]


def test_dents_cast_shadows(scene):
    block = box("Block", (0, 0, 0.2), (0.4, 0.4, 0.4))
    ground = studio.plane()
    bpy.ops.petrichor.add_footprints(resolution=128)
    studio.bake(ground, 1)
    block.hide_render = True
    sun(math.degrees(math.atan(0.5)), 90, 3)
    scene.cycles.diffuse_bounces = 0
    camera((0, 0, 10), (0, 1e-4, 0), lens=36 * 10 / 0.4)
    row = studio.render(size=40)[16:24, :, 1].mean(0)
    # A wall 0.1 high shades 0.2 of the floor, which is half of it.
    assert row[24:36].max() < 0.02 and row[5:16].min() > 0.1
