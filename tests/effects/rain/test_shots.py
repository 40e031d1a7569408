"""What a shot asks of rain: the first click, solid glass, paint, timing and small bakes."""

import bpy
import numpy as np
import pytest
from mathutils import Matrix

import outdoors
import studio
from optics import ENGINES, direction_world
from stage import activate, ball, box, camera, paint, sky, sun, surroundings
from subjects import glazed_door, look_down

ops = bpy.ops.petrichor


def fine_detail(picture):
    green = picture[..., 1].clip(0, 1) ** 0.45
    return green - np.mean([np.roll(green, (i, j), (0, 1)) for i in range(-2, 3) for j in range(-2, 3)], 0)


def add(obj, operator=ops.add_rain_glass, resolution=128, **settings):
    activate(obj), operator(resolution=resolution)
    studio.set_all(obj.petrichor.rain, settings)
    return obj


@pytest.mark.parametrize("engine", ENGINES)
def test_the_start_up_cube_shows_wet_glass_and_its_light_and_world_are_left_alone(engine, capfd):
    bpy.ops.wm.read_homefile()
    scene = bpy.context.scene
    scene.eevee.use_raytracing = True
    before, light = studio.census(), bpy.data.lights["Light"].energy
    ops.add_rain_glass()
    assert capfd.readouterr().out.strip().endswith('Info: Added Rain Glass to "Cube"')
    scene.camera.data.lens *= 20  # The middle 96 pixels of 1920.
    wet = studio.render(engine, 96, 16)
    rain = bpy.context.object.petrichor.rain
    rain.wetness = rain.rate = 0
    assert (
        fine_detail(wet).std() > 0.015
        and np.abs(wet - studio.render(engine, 96, 16)).mean() > 0.1 * wet.mean()
    )
    assert bpy.data.lights["Light"].energy == light and len(scene.world.node_tree.nodes) == 2
    ops.remove()
    assert studio.census() == before


def test_a_scene_with_a_world_of_its_own_gets_a_backdrop_only_if_asked(scene):
    sky((0.2, 0.3, 0.5)), camera((0, -1, 0), (0, 0, 0))
    pane = add(studio.pane())
    assert len(scene.objects) == 2
    pane.petrichor.rain.backdrop = True
    assert len(scene.objects) == 4
    bpy.ops.object.delete()
    assert len(scene.objects) == 1


def test_solid_glass_casts_a_shadow_that_is_darkest_at_its_edge(scene):
    studio.plane(1).data.materials.append(paint("Floor", (0.8, 0.8, 0.8), 1))
    sun(90, 0, 3)
    look_down(side=0.1).location.z = 0.1  # Under the ball.
    bare = studio.render(size=16).mean()
    add(ball("Ball", (0, 0, 0.3), 0.05), wetness=0, rate=0)
    row = studio.render(size=16, samples=32)[8, :, 1] / bare
    assert 0.7 < row[8] < 0.95 and row[0] < 0.4


def test_solid_glass_bends_the_view_and_a_pane_does_not(scene):
    direction_world(), camera((0, -2, 0), (0, 0, 0), lens=1000)
    clear = studio.render(size=16)
    for make, is_solid in (
        (lambda: ball("Ball", (0, 0, 0), 0.06), True),
        (lambda: box("Pane", (0, 0, 0), (0.2, 0.01, 0.2)), False),
    ):
        glass = add(make(), wetness=0, rate=0)
        assert glass.petrichor.rain.solid == is_solid
        across = np.diff(studio.render(size=16, samples=32)[6:10, [2, 13], 0].mean(0))[0]
        assert across < -0.1 if is_solid else across == pytest.approx(np.ptp(clear[8, 2:14, 0]), abs=0.01)
        bpy.data.objects.remove(glass)


@pytest.mark.parametrize(("roughness", "is_porous"), [(0.3, False), (0.9, True), (1.0, False)])
def test_paint_beads_and_what_is_porous_darkens(scene, roughness, is_porous):
    sky((1, 1, 1)), look_down(side=0.09)
    surface = studio.plane(0.1)
    surface.data.materials.append(paint("Paint", (0.5, 0.5, 0.5), roughness))
    dry = studio.render(size=32).mean()
    add(surface, ops.add_wet_surface)
    darkened, beads = studio.render(size=32).mean() / dry, outdoors.mask("drops").mean()
    assert (darkened < 0.6 and beads == 0) if is_porous else (darkened > 0.75 and beads > 0.1)


def test_drops_cross_from_paint_to_glass(scene):
    door = glazed_door(0.1)
    ops.add_wet_surface(resolution=64), ops.add_rain_glass(resolution=64)
    studio.bake(door, 2)
    on_paint, on_glass = (
        studio.read(studio.folder_of(door, name) / "drops_base_0000.exr") for name in ("WET", "RAIN")
    )
    assert (
        np.array_equal(on_paint, on_glass)
        and min((half[..., 3] > 0).mean() for half in np.split(on_glass, 2)) > 0.05
    )


def test_drips_fall_from_the_lower_edge_as_far_as_the_sill(scene):
    box("Sill", (0, 0, -0.55), (1, 1, 0.1)), camera((0, -2, 0), (0, 0, 0))
    pane = add(studio.pane(0.2), resolution=32, rate=400, gusts=8)
    studio.bake(pane, 24)
    drips = bpy.data.objects["Plane Drips"]
    places = (
        np.concatenate([studio.evaluated_points(drips, frame) for frame in range(1, 25)])
        .reshape(-1, 4, 3)
        .mean(1)
    )
    assert len(places) > 10 and np.abs(places[:, :2]).max() < 0.101
    assert -0.52 < places[:, 2].min() < -0.3 and places[:, 2].max() < -0.099
    pane.petrichor.frame_offset = 100
    assert not len(studio.evaluated_points(drips, 20))
    ops.free_bake()
    assert "Plane Drips" not in bpy.data.objects


def wet_share(pane, frame):
    return (studio.baked(pane, "drops", frame)[..., 3] > 0).mean() + studio.baked(
        pane, "droplets", frame
    ).mean()


def test_rain_that_begins_later_starts_dry(scene):
    pane = add(studio.pane(0.15))
    studio.key(pane.petrichor.rain, "rate", {1: 0, 3: 0, 4: 300})
    studio.bake(pane, 8)
    assert wet_share(pane, 3) == 0 and wet_share(pane, 8) > 0.02


def test_wetness_can_be_keyed(scene):
    pane = add(studio.pane(0.15), rate=0, droplets=0)
    studio.key(pane.petrichor.rain, "wetness", {1: 0, 4: 0.8, 8: 0})
    studio.bake(pane, 8)
    shares = [wet_share(pane, frame) for frame in (1, 2, 4, 6, 8)]
    assert shares[0] == shares[4] == 0 and 0 < shares[1] < shares[2] > shares[3] > 0 and shares[2] > 0.1


def test_droplets_stay_put_on_a_mesh_that_bends(scene):
    pane = add(studio.plane(0.02), resolution=32, rate=0, wetness=1e-3, droplets=0)
    group = next(node for node in pane.active_material.node_tree.nodes if node.type == "GROUP")
    group.id_data.links.remove(group.inputs["Droplets"].links[0])
    group.inputs["Droplets"].default_value = 1
    view = look_down(side=0.015)
    before = outdoors.mask("drops")
    pane.shape_key_add()
    moved = pane.shape_key_add()
    for point in moved.data:
        point.co.x += 0.003
    moved.value, view.location.x = 1, 0.003
    assert before.std() > 0.2 and np.abs(outdoors.mask("drops") - before).mean() < 0.01


@pytest.mark.skipif(bool(bpy.app.binary_path), reason="Debian's Blender has no denoiser")
def test_drops_survive_the_denoiser(scene):
    surroundings("city"), camera((0, -1.2, 0), (0, 0, 0), 30)
    render = scene.render
    render.use_border = render.use_crop_to_border = True
    render.border_min_x = render.border_min_y = 0.45
    render.border_max_x = render.border_max_y = 0.55
    add(studio.pane(0.2), resolution=256)
    true, denoised = (
        fine_detail(studio.render(size=960, samples=64)),
        fine_detail(studio.render(size=960, samples=16, denoise=True)),
    )
    print(kept := (true * denoised).sum() / (true * true).sum())
    assert kept > 0.62


def test_a_bake_holds_differences_unless_the_artist_reads_its_map(scene):
    pane = add(studio.pane(0.2), resolution=256)
    studio.bake(pane, 26)
    frames, size = (
        [studio.baked(pane, "drops", frame) for frame in (1, 11, 12, 26)],
        studio.status(pane).bytes,
    )
    look_down(side=0.2).matrix_world = pane.matrix_world @ Matrix.Translation((0, 0, 0.4))
    shown = [outdoors.mask("drops", frame, 64) for frame in (11, 12, 26)]
    pane.active_material.node_tree.nodes.new("ShaderNodeTexImage").image = bpy.data.images["Plane drops"]
    studio.bake(pane, 26)
    for frame, summed in zip((1, 11, 12, 26), frames, strict=True):
        assert np.abs(studio.read(studio.folder_of(pane) / f"drops_{frame:04d}.exr") - summed).max() < 0.01
    assert size < 0.4 * studio.status(pane).bytes
    assert (
        np.abs(np.subtract(shown, [outdoors.mask("drops", frame, 64) for frame in (11, 12, 26)])).mean()
        < 0.002
    )
