"""Ripples from the operators to the displaced mesh and the render."""

import math

import bpy
import numpy as np
import pytest

import models
import studio
from stage import activate, box, camera, mesh, node, paint, sky, sun, terrain
from waves import rms

ops = bpy.ops.petrichor
MEDIA = ["WATER", "MEMBRANE"]
ENGINES = ["CYCLES", pytest.param(studio.EEVEE, marks=pytest.mark.eevee)]


def rippling(obj, medium="WATER", resolution=64, **settings):
    activate(obj)
    ops.add_ripples(medium=medium, resolution=resolution)
    for name, value in settings.items():
        setattr(obj.petrichor.ripples, name, value)
    return obj


def centre_of(height, side=2.0):
    """Where the waves' energy is centred on a square plane."""
    places = (np.indices(height.shape)[::-1] + 0.5 - len(height) / 2) * side / (len(height) - 6)
    return np.average(places, (1, 2), np.broadcast_to(height**2, places.shape))


@pytest.mark.parametrize("medium", MEDIA)
def test_a_keyed_touch_lands_on_its_frame_and_displaces_the_mesh(scene, medium):
    pond = rippling(studio.plane(location=(5, 0, 1)), medium)
    ops.add_touch(frame=3, location=(5.3, -0.2, 1.4), size=0.3, strength=0.5)
    studio.bake(pond, 8)
    assert not studio.baked(pond, "height", 2).any()
    assert studio.heights_at(pond, [(5.3, -0.2)], 3) == pytest.approx(1 - 0.9 * 0.15 * 0.5, abs=0.012)
    assert centre_of(studio.baked(pond, "height", 8)) == pytest.approx((0.3, -0.2), abs=0.02)
    ops.remove_touch()
    assert studio.status(pond).out_of_date and not pond.petrichor.touches


@pytest.mark.parametrize("medium", MEDIA)
def test_scale_and_units_change_nothing(scene, medium):
    heights = []
    for metres, scale in ((1.0, 1.0), (0.01, 4.0)):
        bpy.ops.wm.read_homefile(use_empty=True)
        bpy.context.scene.unit_settings.scale_length = metres
        stone = studio.sphere(0.15 / metres)
        studio.key(stone, "location", {1: (-0.4 / metres, 0, 0), 8: (0, 0, 0)})
        x, y = 1 / metres / scale, 1 / metres
        pond = mesh("Pond", [(-x, -y, 0), (x, -y, 0), (x, y, 0), (-x, y, 0)], [(0, 1, 2, 3)])
        pond.scale.x = scale
        studio.bake(rippling(pond, medium), 8)
        heights.append(studio.baked(pond, "height", 8))
    assert rms(heights[0] - heights[1]) < 0.02 * rms(heights[0]) > 0


@pytest.mark.parametrize("medium", MEDIA)
@pytest.mark.parametrize("kind", ["halo", "instance", "killed"])
def test_particles_make_rings(scene, medium, kind):
    drop = studio.sphere(1, location=(0, 0, -9))
    emitter = studio.plane(0.02, location=(0.4, 0.3, 0.8), rotation=(math.pi, 0, 0))
    particles = emitter.modifiers.new("Drops", "PARTICLE_SYSTEM").particle_system.settings
    particles.count, particles.frame_end, particles.normal_factor, particles.particle_size = 2, 2, 3, 0.02
    if kind != "halo":
        particles.render_type, particles.instance_object = "OBJECT", drop
    pond = studio.plane()
    if kind == "killed":
        pond.modifiers.new("Collision", "COLLISION")
        pond.collision.use_particle_kill = True
    studio.bake(rippling(pond, medium), 10)
    assert not studio.baked(pond, "height", 3).any()
    assert centre_of(studio.baked(pond, "height", 10)) == pytest.approx((0.4, 0.3), abs=0.04)


def test_a_touch_can_follow_an_object(scene):
    finger = bpy.data.objects.new("Finger", None)
    scene.collection.objects.link(finger)
    studio.key(finger, "location", {1: (-0.5, 0.4, 0), 9: (0.5, 0.4, 0)})
    skin = rippling(studio.plane(), "MEMBRANE")
    ops.add_touch(frame=1, duration=9, object="Finger")
    studio.bake(skin, 9)
    height = studio.baked(skin, "height", 9)
    assert np.abs(height[40:48, 16:46]).max(0).min() > 100 * np.abs(height[:20]).max()


@pytest.mark.parametrize("add", ["primitive_uv_sphere_add", "primitive_monkey_add", "hills"])
def test_water_on_a_curved_mesh_points_to_membrane(scene, add):
    terrain("Hills", 2, 2, 12, lambda x, y: 0.1 * math.sin(3 * x)) if add == "hills" else getattr(
        bpy.ops.mesh, add
    )()
    before = studio.census()
    with pytest.raises(RuntimeError, match="Membrane"):
        ops.add_ripples(resolution=128)
    assert studio.census() == before
    assert ops.add_ripples(medium="MEMBRANE", resolution=128) == {"FINISHED"}


def test_water_may_lie_on_an_ocean_swell(scene):
    sea = terrain("Sea", 20, 20, 24, lambda x, y: 0)
    ocean = sea.modifiers.new("Ocean", "OCEAN")
    ocean.geometry_mode, ocean.resolution, ocean.spatial_size = "DISPLACE", 4, 20
    swell = np.ptp(studio.evaluated_points(sea)[:, 2])
    rippling(sea)
    assert np.ptp(studio.evaluated_points(sea)[:, 2]) == pytest.approx(swell, rel=0.05) and swell > 0.2


def test_rain_on_a_puddle_of_any_outline_loops(scene):
    box("Stone", (0.1, 0, 0), (0.1, 0.1, 0.1))
    bpy.ops.mesh.primitive_circle_add(radius=0.3, fill_type="NGON")
    puddle = rippling(bpy.context.object, substeps=1, loop=True, rain=2)
    scene.frame_end = 8
    studio.bake(puddle, frame_end=9)
    first, later, again = (studio.baked(puddle, "height", number) for number in (1, 5, 9))
    assert rms(again - first) < 0.01 * rms(first) < 0.1 * rms(later - first)
    assert not first[:8, :8].any() and not first[29:35, 39:45].any()


def wake_of(objects, speed, side, frames):
    """The last height map, with the model travelling along -Y to the pond's middle."""
    studio.carried(objects, {1: (0, speed * (frames - 1) / 24, 0), frames: (0, 0, 0)})
    pond = rippling(studio.plane(side, location=(0, 0, 0.04)), resolution=96, edges="ABSORB", substeps=1)
    studio.bake(pond, frames)
    return studio.baked(pond, "height", frames)


@models.made_or_downloaded(models.walker, "Boat.fbx", "CesiumMan.glb")
def test_a_real_model_leaves_its_waves_behind_it(scene, load):
    height = wake_of(load(), 0.9, 4, 24)
    x, y = centre_of(height, 4)
    assert 1e-3 < np.abs(height).max() < 0.15 and abs(x) < 0.1 < y


@pytest.mark.parametrize("engine", ENGINES)
def test_caustics_light_the_floor_where_the_sun_sends_them(scene, engine):
    sand = paint("Sand", (0.5, 0.5, 0.5), 1)
    studio.plane(4, location=(0, 0, -0.4)).data.materials.append(sand)
    sun(45, 90, 3)
    pool = rippling(studio.plane(), resolution=128, depth=0.4, caustics=True)
    ops.add_touch(frame=2, location=(0.2, 0, 0), size=0.3, strength=-0.3)
    studio.bake(pool, 2)
    light = sand.node_tree.nodes.new("ShaderNodeGroup")
    light.node_tree = pool.petrichor.ripples.caustics_group
    sand.node_tree.links.new(light.outputs["Color"], node(sand, "BSDF_PRINCIPLED").inputs["Base Color"])
    studio.bake(pool, 2)
    view = camera((0, 0, -0.1), (0, 1e-5, -1)).data
    view.type, view.ortho_scale = "ORTHO", 1.0
    scene.frame_set(2)
    floor = studio.render(engine, 50)[..., 1]
    # A hump is a lens. Sunlight at 45 degrees goes on at 32 in the water.
    row, column = np.argwhere(floor > 0.8 * floor.max()).mean(0)
    assert ((column + 0.5) / 50 - 0.5, (row + 0.5) / 50 - 0.5) == pytest.approx((0.2 - 0.25, 0), abs=0.04)
    assert floor.max() > 1.5 * np.median(floor) > 0.2


@pytest.mark.parametrize("engine", ENGINES)
def test_a_mirror_s_reflection_wobbles_only_where_it_is_touched(scene, engine):
    background = sky((1, 1, 1))
    direction = scene.world.node_tree.nodes.new("ShaderNodeTexCoord")
    scene.world.node_tree.links.new(direction.outputs["Generated"], background.inputs["Color"])
    camera((0, -1, 1), (0, 0, 0), lens=60)
    mirror = rippling(studio.plane(), "MEMBRANE", 128)
    ops.add_touch(frame=2, location=(0, 0, 0), size=0.08)
    studio.bake(mirror, 6)
    calm = studio.render(engine, 32)
    scene.frame_set(6)
    change = np.abs(studio.render(engine, 32) - calm).max(2)
    assert calm[16, 16, 2] > 0.5 and change[12:20, 12:20].max() > 0.1 and change[:, :3].max() < 0.01


@pytest.mark.parametrize("medium", MEDIA)
def test_remove_puts_the_object_back(scene, medium):
    pond = studio.plane()
    pond.data.materials.append(paint("Own", (0, 0, 1)))
    scene.eevee.use_raytracing = True  # Add turns it on, and other materials may come to need it.
    before = studio.census()
    studio.bake(rippling(pond, medium, caustics=True), 2)
    ops.remove()
    assert studio.census() == before
