"""Lakes, shores and boats, from the operators to the mesh and the render."""

import bmesh
import bpy
import numpy as np
import pytest

import effects
import outdoors
import studio
from bl_ext.user_default.petrichor.addon.bake import batch
from bl_ext.user_default.petrichor.addon.bake.preview import Preview
from bl_ext.user_default.petrichor.addon.blender.write import images
from bl_ext.user_default.petrichor.addon.nodes import edits
from bl_ext.user_default.petrichor.addon.ui import catching_up, refresh
from stage import activate, box, mesh, paint, sky, terrain
from subjects import apart, clean, look_down
from waves import rms

ops = bpy.ops.petrichor
ENGINES = ["CYCLES", pytest.param(studio.EEVEE, marks=pytest.mark.eevee)]


def water(side, resolution=128, **settings):
    made = studio.plane(side)
    ops.add_ripples(resolution=resolution)
    with refresh.held():
        for name, value in settings.items():
            setattr(made.petrichor.ripples, name, value)
    return made


def rolling(start, end, frames, radius=0.15):
    made = studio.sphere(radius)
    studio.key(made, "location", {1: start, frames: end})
    return made


def grid(xs, ys):
    return [(x, y) for y in ys for x in xs]


def open_boat():
    """2 m by 1, with planks 3 cm thick and its floor 27 cm under its origin."""
    outer, inner = (
        [
            (x * (1 - by), y * (0.5 - by), z)
            for z in (-0.3 + by, 0.3)
            for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))
        ]
        for by in (0, 0.03)
    )
    shell = [(0, 1, 2, 3), *((i, (i + 1) % 4, (i + 1) % 4 + 4, i + 4) for i in range(4))]
    rim = [(4 + i, 4 + (i + 1) % 4, 12 + (i + 1) % 4, 12 + i) for i in range(4)]
    return mesh("Boat", outer + inner, [*shell, *(tuple(i + 8 for i in face) for face in shell), *rim])


def glowing(obj, colour):
    made = paint("Glow", (0, 0, 0), 1)
    inputs = made.node_tree.nodes["Principled BSDF"].inputs
    inputs["Emission Color"].default_value, inputs["Emission Strength"].default_value = (*colour, 1), 1
    inputs["Specular IOR Level"].default_value = 0
    obj.data.materials.append(made)
    return obj


@pytest.mark.slow
def test_a_ball_leaves_the_same_wake_on_a_lake_as_in_a_pond(scene):
    wakes, places = [], grid(np.linspace(-0.7, 0.5, 40), np.linspace(-0.6, 0.6, 40))
    for side, resolution in ((3, 256), (200, 1024)):
        studio.new_file()
        rolling((-0.7, 0, 0), (-0.7 + 0.95 * 1.5, 0, 0), 37)
        sheet = water(side, resolution, breeze=0, edges="ABSORB")
        studio.bake(sheet, 37)
        wakes.append(studio.heights_at(sheet, places, 37))
    print(f"the lake's wake differs by {rms(wakes[1] - wakes[0]) / rms(wakes[0]):.1%}")
    assert rms(wakes[1] - wakes[0]) < 0.08 * rms(wakes[0]) and rms(wakes[0]) > 0.003


def test_a_lake_s_mesh_is_fine_by_a_wake_and_has_no_cracks(scene):
    rolling((0, 0, 0), (0.3, 0, 0), 4)
    lake = water(60)
    studio.bake(lake, 4)
    scene.frame_set(4)
    shown = bmesh.new()
    shown.from_object(studio.shown(lake), bpy.context.evaluated_depsgraph_get())
    sizes = np.array([(face.calc_center_median().length, face.calc_area() ** 0.5) for face in shown.faces])
    assert np.median(sizes[sizes[:, 0] < 0.5, 1]) < 0.05 and np.median(sizes[sizes[:, 0] > 28, 1]) > 0.3
    bmesh.ops.remove_doubles(shown, verts=shown.verts, dist=1e-5)
    borders = np.array([vertex.co for edge in shown.edges if edge.is_boundary for vertex in edge.verts])
    assert np.abs(borders[:, :2]).max(1).min() > 29.99


def test_a_stopped_lake_resumes_to_the_same_files(scene):
    studio.key(open_boat(), "location", {1: (0, 0, 0), 6: (1.2, 0, 0)})
    lake = water(20, 96, rain=2)
    studio.bake(lake, 6)
    whole = effects.files(lake)
    assert {name.rpartition("_")[0] for name in whole} >= {"near", "breeze", "rings", "foam"}
    steps = batch.bake(bpy.context, [studio.effect(lake)], range(1, 7))
    next(each for each in steps if each.done >= 3)
    steps.close()
    assert (
        max(each.resumed for each in batch.bake(bpy.context, [studio.effect(lake)], range(1, 7)) if each) == 3
    )
    assert effects.same(effects.files(lake), whole)


def test_only_outdoor_water_starts_with_a_breeze_and_that_follows_the_weather(scene):
    assert water(4, 32).petrichor.ripples.breeze == 0
    studio.new_file()
    lake, places = water(30, 64), grid(np.linspace(-5, 5, 15), np.linspace(-5, 5, 15))
    light = rms(studio.heights_at(lake, places, 1))
    box("Jetty", (14, 14, 0), (1, 1, 1))
    ops.add_weather()
    bpy.context.scene.petrichor.weather.wind = (8, 0, 0)
    assert 2e-4 < light < 0.4 * rms(studio.heights_at(lake, places, 1))
    lake.petrichor.ripples.breeze = 0
    assert np.abs(studio.heights_at(lake, places, 1)).max() < 1e-5


def test_rain_on_a_lake_makes_rings_of_true_size(scene):
    lake = water(200, 32)
    lake.petrichor.ripples.breeze = 0
    look_down((40, 30, 0), 0.5)
    tree = lake.active_material.node_tree
    look = next(each for each in tree.nodes if "Normal" in each.outputs)
    tree.links.new(look.outputs["Normal"], tree.get_output_node("ALL").inputs["Surface"])
    calm = studio.render(size=128, samples=1)[..., 0]
    lake.petrichor.ripples.rain = 10
    rings = studio.render(size=128, samples=1)[..., 0]
    power = np.abs(np.fft.fft2(rings - rings.mean())) ** 2
    waves = np.hypot(*np.meshgrid(*[np.fft.fftfreq(128, 0.5 / 128)] * 2))
    assert calm.std() < 1e-4 and rings.std() > 0.01
    assert power[(waves > 1 / 0.08) & (waves < 1 / 0.012)].mean() > 2 * power[waves > 1 / 0.008].mean()


@pytest.mark.parametrize("engine", ENGINES)
def test_shallows_are_clear_and_deeps_take_colour_and_no_bed_is_deep(scene, engine):
    bed = glowing(terrain("Bed", 4, 8, 2, lambda x, y: -0.5 * (x + 2) - 0.02), (1, 1, 1))
    bed.location.y = 4
    sky((1, 1, 1))
    water(4, 64, wet_band=False)
    look_down(side=3.8)
    picture = studio.render(engine, 32, 16)[..., :3]
    shallow, deep, bedless = picture[20:, 0].mean(0), picture[20:, -1].mean(0), picture[:12].mean((0, 1))
    assert shallow.min() > 0.8 and deep.max() < 0.35 and deep[0] < 0.75 * deep[2]
    assert bedless.max() < 0.09


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("instanced", [False, True])
def test_no_water_shows_inside_an_open_boat(scene, engine, instanced):
    boat = glowing(open_boat(), (1, 0, 0))
    if instanced:
        kit = bpy.data.collections.new("Kit")
        kit.objects.link(boat)
        boat.users_collection[-1 if boat.users_collection[0] == kit else 0].objects.unlink(boat)
        boat.location.y, boat = 0.3, bpy.data.objects.new("Instance", None)
        boat.instance_type, boat.instance_collection, kit.instance_offset = "COLLECTION", kit, (0, 0.3, 0)
        scene.collection.objects.link(boat)
    studio.key(boat, "location", {1: (-0.2, 0, 0), 3: (0, 0, 0)})
    studio.bake(water(6, 64, spray=0, foam=0), 3)
    scene.frame_set(3)
    look_down(side=3)
    red = studio.render(engine, 30, 8)[..., 0]
    assert red[11:19, 6:24].min() > 0.95 and red[:9].max() < 0.1 and red[:, :4].max() < 0.1


def test_an_open_boat_displaces_as_much_as_a_solid_one(scene):
    wakes = []
    for make in (open_boat, lambda: box("Block", (0, 0, 0), (2, 1, 0.6))):
        studio.new_file()
        studio.key(make(), "location", {1: (-0.5, 0, 0), 8: (0, 0, 0)})
        pond = water(6, 64, spray=0)
        studio.bake(pond, 8)
        wakes.append(studio.baked(pond, "height", 8))
    assert rms(wakes[0] - wakes[1]) < 0.05 * rms(wakes[1])


def test_a_tub_keeps_the_water_that_it_holds(scene):
    open_boat().scale = 2, 4, 1
    assert "hulls" not in water(3.9, 32).petrichor.effects[0].static_maps


@pytest.mark.parametrize("engine", ENGINES)
def test_a_bank_is_dark_where_waves_have_reached_and_dries(scene, engine):
    terrain("Bank", 4, 4, 2, lambda x, y: 0.2 * x).data.materials.append(paint("Sand", (0.5, 0.5, 0.5), 1))
    sky((1, 1, 1))
    scene.render.fps = 2
    pond = water(4, 32, lifetime=1)
    ops.add_touch(frame=2, location=(0, 0, 0), size=0.6, strength=-0.3)
    studio.bake(pond, 60)
    look_down((0.5, 0, 0), 1)

    def dark_width(frame):
        scene.frame_set(frame)
        across = studio.render(engine, 25, 16)[10:15, :, 1].mean(0)
        return np.count_nonzero(across < 0.75 * across[-1]) / 25

    before, wetted, dried = map(dark_width, (1, 6, 60))
    assert 0.03 < before < 0.25 and wetted > before + 0.07 and dried < wetted - 0.07


def test_what_has_waded_is_wet_to_where_the_water_came_and_its_band_goes_with_it(scene):
    post = box("Post", (0, 0, 0), (0.3, 0.3, 2))
    post.data.materials.append(paint("Wood", (0.5, 0.5, 0.5), 1))
    studio.key(post, "location", {1: (0, 0, 0.4), 8: (0, 0, 1.2)})
    sky((1, 1, 1))
    pond = water(4, 32, spray=0)
    studio.bake(pond, 8)
    scene.frame_set(8)
    eye = look_down(side=2)
    eye.location, eye.rotation_euler = (0, -3, 1.2), (np.pi / 2, 0, 0)
    column = studio.render(size=20, samples=32)[:, 10, 1]
    assert column[1:5].mean() < 0.6 * column[8:18].mean() and np.ptp(column[7:18]) < 0.3 * column[12]
    activate(post)
    bpy.ops.object.delete()
    catching_up.catch_up(scene)
    assert not [each for each in pond.petrichor.effects[0].outputs if "Post" in each.name]


def test_spray_and_foam_render_without_the_extension_and_remove_takes_them(scene, tmp_path):
    rolling((0, 0, 0.4), (0, 0, -1.6), 8, 0.2)
    sky((1, 1, 1))
    look_down(side=3)
    lake, scene.eevee.use_raytracing = studio.plane(20), True
    before = studio.census()
    ops.add_ripples(resolution=96)
    studio.bake(lake, 8)
    scene.frame_set(8)
    here = studio.render(size=24, samples=8)[..., :3]
    assert here[6:18, 6:18].max() > 0.4 > 4 * here[0].mean()
    scene.render.filepath = str(tmp_path / "frame_")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    assert np.abs(effects.on_a_bare_machine(tmp_path / "shot.blend", 8) - here).max() < 0.02
    ops.remove()
    scene.frame_set(1)
    bpy.data.images.remove(bpy.data.images["Render Result"])
    assert studio.census() == before


@pytest.mark.parametrize("how", ["hidden", "deleted"])
def test_a_boat_that_has_gone_leaves_no_hole(scene, how):
    boat = open_boat()
    sky((1, 1, 1))
    water(6, 32)
    look_down(side=3)
    if how == "hidden":
        boat.hide_render = True
    else:
        activate(boat)
        bpy.ops.object.delete()
        catching_up.catch_up(scene)
    assert studio.render(size=12)[5:7, 4:8].mean() < 0.2


def test_a_lake_previews_its_windows_and_a_copy_has_maps_of_its_own(scene):
    rolling((0, 0, 0), (0.4, 0, 0), 6)
    lake, places = water(40, breeze=0), grid(np.linspace(-0.4, 0.6, 8), np.linspace(-0.4, 0.4, 8))
    live = Preview(bpy.context, studio.effect(lake))
    for frame in range(2, 7):
        scene.frame_set(frame)
        live.advance(bpy.context)
    assert images.values_of(lake.petrichor.effects[0].maps["near"].image)[..., 2].max() > 1e-3
    live.close()
    studio.bake(lake, 6)
    baked = studio.heights_at(lake, places, 6)
    bpy.ops.object.duplicate()
    twin = bpy.context.object
    activate(lake)
    ops.free_bake()
    assert np.abs(studio.heights_at(lake, places, 6)).max() < 1e-5 < 0.1 * rms(baked)
    assert studio.heights_at(twin, places, 6) == pytest.approx(baked, abs=1e-5)


def test_foam_has_a_mask(scene):
    rolling((-1.5, 0, 0), (1, 0, 0), 12, 0.3)
    studio.bake(water(4, 48, spray=0), 12)
    scene.frame_set(12)
    look_down(side=4)
    mask = outdoors.mask("foam", size=20)
    assert mask[7:13, 3:12].mean() > 0.15 and not mask[:2].any()


def turned_and_stretched():
    made = studio.plane(2, location=(6, -4, 0), rotation=(0, 0, 0.6))
    made.scale = 20, 12, 3
    return made


def round_lake():
    bpy.ops.mesh.primitive_circle_add(radius=20, fill_type="NGON", location=(3, 2, 0))
    return bpy.context.object


def upside_down():
    return studio.plane(40, rotation=(np.pi, 0, 0))


def in_centimetres():
    bpy.context.scene.unit_settings.scale_length = 0.01
    return studio.plane(4000)


def wake_on(make):
    lake = activate(make())
    ops.add_ripples(resolution=160)
    lake.petrichor.ripples.breeze, metres = 0, bpy.context.scene.unit_settings.scale_length
    rolling((0, 0, 0), (0.4 / metres, 0, 0), 9, 0.3 / metres)
    studio.bake(lake, 9)
    return studio.heights_at(lake, np.array(grid(*[np.linspace(-0.7, 0.9, 14)] * 2)) / metres, 9) * metres


plain_wake = clean(lambda: wake_on(lambda: studio.plane(40)))


@pytest.mark.parametrize(
    "make",
    [
        turned_and_stretched,
        round_lake,
        upside_down,
        in_centimetres,
        lambda: box("Slab", (0, 0, -1), (40, 30, 2)),
    ],
)
def test_a_lake_has_the_same_fine_waves_however_it_is_made(make):
    expected = plain_wake()
    assert apart(wake_on(make), expected) < 0.15


def test_a_thin_wall_stops_a_lake_s_fine_waves(scene):
    box("Wall", (0.5, 0, 0), (0.02, 50, 1))
    rolling((-0.3, 0, 0), (0.2, 0, 0), 12)
    lake = water(40, 160, breeze=0, spray=0)
    studio.bake(lake, 24)
    near, far = (
        rms(studio.heights_at(lake, grid(0.5 + side * np.linspace(0.15, 1, 9), np.linspace(-1, 1, 9)), 24))
        for side in (-1, 1)
    )
    print(f"beyond a wall on a lake: {far / near:.1%}")
    assert far < 0.05 * near


def test_a_bake_goes_out_of_date_when_its_bed_moves(scene):
    bed = box("Bed", (0, 0, -1), (3, 3, 0.2))
    pond = water(2, 32)
    studio.bake(pond, 2)
    assert not studio.status(pond).out_of_date
    bed.location.z = -0.5
    assert studio.status(pond).out_of_date


def test_spray_keeps_its_time_after_a_run_up(scene):
    counts = []
    for run_up in (0, 5):
        studio.new_file()
        studio.key(studio.sphere(0.1), "location", {2: (0, 0, 0.2), 6: (0, 0, -0.8)})
        pond = water(2, 32)
        pond.petrichor.run_up = run_up
        studio.bake(pond, 6)
        spray = pond.petrichor.effects[0].outputs["Spray"].object
        counts.append([len(studio.evaluated_points(spray, frame)) for frame in (2, 5)])
    assert counts[0][0] == counts[1][0] == 0 and counts[1][1] == pytest.approx(counts[0][1], rel=0.15) != 0


def test_playback_is_no_edit_of_the_group_that_lifts_a_lake(scene):
    lake = water(20, 32)
    studio.bake(lake, 3)
    scene.frame_set(3)
    assert not edits.is_theirs(lake.petrichor.effects[0].lifter)
