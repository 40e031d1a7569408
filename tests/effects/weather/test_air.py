"""Drops, flakes and splashes, as any camera sees them."""

import math

import bpy
import numpy as np
import pytest
from bpy_extras.object_utils import world_to_camera_view
from mathutils import Vector

import studio
from outdoors import add, points, show_only
from stage import box, camera, paint, sky

CALM = {"wind": (0, 0, 0), "gusts": 0}


def field(lens=35.0, last=2):
    bpy.context.scene.frame_end = last
    bpy.context.scene.render.resolution_x = bpy.context.scene.render.resolution_y = 1000
    studio.plane(200), sky((1, 1, 1))
    return camera((0, 0, 1.6), (0, 10, 1.6), lens)


def on_screen(places):
    scene = bpy.context.scene
    return np.array([world_to_camera_view(scene, scene.camera, Vector(each)) for each in places])


def in_view(name="Rain", frame=None, count=300):
    """Returns the corners of streaks that the camera sees, in the world and in the picture."""
    corners = np.random.default_rng(0).permutation(points(name, frame))[: 12 * count]
    middles = on_screen(corners.mean(1))
    corners = corners[(abs(middles[:, :2] - 0.5) < 0.5).all(1) & (middles[:, 2] > 1)][:count]
    return corners, on_screen(corners.reshape(-1, 3)).reshape(-1, 4, 3)[..., :2]


def sides(quads):
    """Returns the short side and the long side of each."""
    edges = quads[:, 1:3] - quads[:, :2]
    order = np.linalg.norm(edges, axis=2).argsort(1)
    return np.take_along_axis(edges, order[..., None], 1).swapaxes(0, 1)


def steadily(obj, name, start, end):
    studio.key(obj, name, {1: start, 4: end})
    for curve in obj.animation_data.action.layers[0].strips[0].channelbags[0].fcurves:
        for key in curve.keyframe_points:
            key.interpolation = "LINEAR"


@pytest.mark.parametrize(
    "motion", [("location", (0, 0, 60), (0.8, 0, 60)), ("rotation_euler", (1.57, 0, 0), (1.57, 0, 0.1))]
)
def test_a_streak_lies_along_its_drop_s_path_in_the_picture(scene, motion):
    view = field(last=4)
    view.location.z = 60
    steadily(view, *motion)
    studio.bake(add(wind=(-3, 1, 0), gusts=0))
    corners = points("Rain", 2)[::7]
    middles, quads = on_screen(corners.mean(1)), on_screen(corners.reshape(-1, 3)).reshape(-1, 4, 3)[..., :2]
    places, seen = [], []
    for frame in (1, 3):
        places.append(points("Rain", frame)[::7].mean(1))
        seen.append(on_screen(places[-1])[:, :2])
    stays = np.linalg.norm(np.subtract(*places), axis=1) < 1
    chosen = stays & (abs(middles[:, :2] - 0.5) < 0.5).all(1) & (middles[:, 2] > 2)
    along, paths = sides(quads)[1][chosen], np.subtract(*seen)[chosen]
    cosines = abs((paths * along).sum(1)) / np.linalg.norm(paths, axis=1) / np.linalg.norm(along, axis=1)
    assert len(cosines) > 300 and cosines.min() > math.cos(math.radians(2))
    assert np.median(abs(along[:, 0] / along[:, 1])) > 0.5


def test_a_cut_leaves_them_upright(scene):
    first = field(last=6)
    second = camera((30, 0, 1.6), (30, 10, 1.6), 35)
    for frame, view in ((1, first), (4, second)):
        scene.timeline_markers.new("Shot", frame=frame).camera = view
    studio.bake(add(**CALM))
    for frame in (3, 4):
        along = sides(in_view(frame=frame, count=50)[1])[1]
        assert abs(along[:, 0] / along[:, 1]).max() < 0.01


def test_with_motion_blur_they_show_as_plainly_from_a_moving_car(scene):
    steadily(field(100, last=4), "location", (0, 0, 20), (2.5, 0, 20))
    scene.render.film_transparent = True
    studio.bake(add(rate=40, haze=0, **CALM))
    scene.frame_set(2), show_only("Rain")
    sharp = studio.render(size=48, samples=128, alpha=True)
    scene.render.use_motion_blur = True
    blurred = studio.render(size=48, samples=128, alpha=True)
    assert np.corrcoef(sharp.ravel(), blurred.ravel())[0, 1] > 0.8 and blurred.std() > 0.85 * sharp.std()


def test_a_long_lens_sees_as_many_and_as_fine(scene):
    view = field()
    view.location.z = 30
    add(**CALM)
    figures = []
    for view.data.lens in (35, 200):
        corners, quads = in_view(count=1000)
        figures.append((len(corners), *np.median(np.linalg.norm(sides(quads), axis=2), 1)))
    assert figures[1] == pytest.approx(figures[0], rel=0.45)


def test_a_panorama_has_them_all_round(scene):
    field().data.type = "PANO"
    add("SNOW", 3)
    assert (points("Flakes").mean(1)[:, 1] < 0).mean() == pytest.approx(0.5, abs=0.03)


def opacities(name):
    mesh = bpy.data.objects[f"Weather {name}"].evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    return np.array([each.value for each in mesh.attributes["petrichor_opacity"].data])


def test_no_flake_pops_in_or_out_as_the_camera_moves(scene):
    view = field()
    view.location.z = 60
    add("SNOW", 1)
    before, opacity = points("Flakes").mean(1), opacities("Flakes")
    view.location.x += 0.03
    view.rotation_euler.z += 0.003
    after = points("Flakes").mean(1)
    jumps = np.linalg.norm(after - before, axis=1) > 1e-3
    assert jumps.any() and max(opacity[jumps].max(), opacities("Flakes")[jumps].max()) < 0.06
    assert abs(opacities("Flakes") - opacity).max() < 0.3


def test_flakes_tumble_and_neighbours_swirl_together(scene):
    field(last=8).location.z = 60
    studio.bake(add("SNOW", 0.5, **CALM))

    def cells():
        mesh = bpy.data.objects["Weather Flakes"].evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        return np.array([each.vector for each in mesh.attributes["petrichor_cell"].data])

    start, first = points("Flakes", 1).mean(1), cells()
    moves = (points("Flakes", 8).mean(1) - start)[:, 0]
    assert (cells()[:, 0] != first[:, 0]).mean() > 0.9 and (cells()[:, 1] == first[:, 1]).all()
    near = np.flatnonzero((np.linalg.norm(start - (0, 3, 60), axis=1) < 2) & (abs(moves) < 1))
    apart = np.linalg.norm(start[near, None] - start[near], axis=2) + 9 * np.eye(len(near))
    assert moves[near].std() > 0.03 and np.corrcoef(moves[near], moves[near[apart.argmin(1)]])[0, 1] > 0.2


def test_they_blaze_before_a_lamp_and_are_lost_against_an_even_sky(scene):
    field(50).location.z = 30
    add(rate=40, haze=0, **CALM), show_only("Rain")
    assert studio.render(size=48, samples=16)[30:].mean() == pytest.approx(1, abs=0.02)
    sky((0, 0, 0)), bpy.ops.object.light_add(type="SUN")
    lit = []
    for bpy.context.object.rotation_euler in ((-1.3, 0, 0), (1.3, 0, 0), (0, 1.3, 0)):
        lit.append(studio.render(size=48, samples=16)[30:].mean())
    assert lit[0] > 5 * max(lit[1:]) > 0


def test_eevee_blurs_those_that_are_out_of_focus(scene):
    dof = field(50).data.dof
    dof.use_dof, dof.focus_distance, dof.aperture_fstop = True, 5, 1.4
    add(**CALM)
    scene.render.engine = studio.EEVEE
    corners = in_view(count=1000)[0]
    distances = np.linalg.norm(corners.mean(1) - (0, 0, 1.6), axis=1)
    widths, blurs = np.linalg.norm(sides(corners)[0], axis=1) / 1.4, 0.05 / 1.4 * abs(distances / 5 - 1)
    assert widths[distances > 10] == pytest.approx(blurs[distances > 10], rel=0.06)
    scene.render.engine = "CYCLES"
    corners = in_view()[0]
    distances = np.linalg.norm(corners.mean(1) - (0, 0, 1.6), axis=1)
    assert (np.linalg.norm(sides(corners)[0], axis=1) / distances)[distances > 10].max() < 0.001


def test_sheets_cross_the_view_with_the_wind_and_only_in_heavy_rain(scene):
    field(last=7)
    holder = add(rate=10, wind=(2, 0, 0), gusts=1.5)
    assert not {"Veils", "Mist"} & set(holder.petrichor.effects["WEATHER"].outputs.keys())
    scene.petrichor.weather.rate = 60
    studio.bake(holder)

    def across(frame):
        middles = points("Rain", frame).mean(1)
        inside = (abs(middles[:, 1] - 8) < 2) & (middles[:, 2] < 5) & (abs(middles[:, 0]) < 6)
        bins = ((middles[inside, 0] + 6) * 2).astype(int)
        return np.bincount(bins, opacities("Rain")[inside]) / np.bincount(bins)

    first, last = across(1), across(7)
    misses = [np.std((last - np.roll(first, shift))[6:-6]) for shift in range(-6, 7)]
    assert first.max() > 1.4 * first.min() and 1 <= np.argmin(misses) - 6 <= 5
    assert len(points("Veils")) > 100 and 0 < np.median(points("Mist").mean(1)[:, 2]) < 0.3


def test_crowns_stand_on_the_ground_and_on_roofs(scene):
    field(), box("Shed", (0, 8, 0.5), (4, 4, 1), paint("Shed", (0.3, 0.3, 0.3)))
    add(rate=40, **CALM)
    middles = points("Crowns").mean(1)
    inset = 2 - abs(middles[:, :2] - (0, 8)).max(1)
    assert middles[inset > 0.5, 2] == pytest.approx(1.02, abs=0.05) and (inset > 0.5).sum() > 5
    assert middles[inset < -0.5, 2] == pytest.approx(0.02, abs=0.05)


def test_the_viewport_shows_a_share_and_a_render_has_them_all(scene):
    field().location.z = 30
    scene.render.film_transparent = True
    add(rate=40, haze=0), show_only("Rain")
    every, cover = len(points("Rain")), studio.render(size=32, alpha=True)
    scene.petrichor.weather.viewport_amount = 0.2
    assert len(points("Rain")) == pytest.approx(0.2 * every, rel=0.1)
    bpy.data.collections["Weather Air"].hide_viewport = True
    assert not bpy.data.objects["Weather Rain"].visible_get()
    assert studio.render(size=32, alpha=True) == pytest.approx(cover, abs=1e-4) and cover.any()


def test_line_art_and_freestyle_pass_over_them(scene):
    def strokes():
        bpy.ops.object.grease_pencil_add(type="LINEART_SCENE")
        layers = bpy.context.object.evaluated_get(bpy.context.evaluated_depsgraph_get()).data.layers
        count = sum(len(layer.current_frame().drawing.strokes) for layer in layers if layer.current_frame())
        bpy.data.objects.remove(bpy.context.object)
        return count

    def ink():
        scene.render.use_freestyle = False
        plain, scene.render.use_freestyle = studio.render(size=64, samples=1), True
        return (plain - studio.render(size=64, samples=1)).clip(0).mean()

    field(), box("Shed", (0, 8, 1), (2, 2, 2))
    lines = bpy.context.view_layer.freestyle_settings.linesets.new("Ink")
    dry = strokes(), ink()
    add(rate=0.2, haze=1)
    assert strokes() == dry[0] > 0 and ink() == pytest.approx(dry[1], rel=0.4)
    bpy.ops.petrichor.remove_weather()
    assert not lines.select_by_collection and not lines.collection
