"""Models as they come from the glTF importer: our own, and third-party ones where the clone has them."""

import bpy
import numpy as np

import models
import studio
from models import made_or_downloaded
from stage import activate, camera


def pressed_places(ground, frame, size, below):
    """World (x, y) of the texels pressed below a height, on a square ground at the origin."""
    height = studio.baked(ground, "height", frame)
    rows, columns = np.nonzero(height < below)
    return ((np.column_stack([columns, rows]) + 0.5 - 3) / (len(height) - 6) - 0.5) * size


def clusters(values, gap):
    values = np.sort(values)
    return np.split(values, np.flatnonzero(np.diff(values) > gap) + 1)


def whole_truck():
    body = models.truck()
    return {body, *body.children}


@made_or_downloaded(models.walker, "CesiumMan.glb")
def test_a_skinned_walker_leaves_separate_left_and_right_prints(scene, load):
    studio.carried(load(), {1: (0, 0.9, 0), 48: (0, 0.9 - 0.9 * 47 / 24, 0)})
    ground = studio.plane(3)
    bpy.ops.petrichor.add_footprints(resolution=256, depth=0.06)
    studio.bake(ground, 48)
    x, y = pressed_places(ground, 48, 3, 0.03).T
    assert np.abs(x).max() < 0.25  # The importer's Icosphere would press a disc.
    # One cycle of the walk plants one foot twice, and the other between.
    (first, third), (second,) = clusters(y[x < 0], 0.1), clusters(y[x > 0], 0.1)
    assert first.max() < second.min() and second.max() < third.min()


@made_or_downloaded(models.quadruped, "Fox.glb")
def test_a_scaled_quadruped_prints_its_paws_on_big_ground(scene, load):
    model = load()
    rig = next(obj for obj in model if obj.type == "ARMATURE")
    rig.animation_data.action = next(action for action in bpy.data.actions if "Walk" in action.name)
    studio.carried(model, {1: (0, 0, 0), 17: (0, -1.1 * 16 / 24, 0)})
    bpy.data.objects["Root"].scale = (0.01,) * 3
    ground = studio.plane(200)
    bpy.ops.petrichor.add_footprints(resolution=384, depth=0.03)
    ground.petrichor.footprints.thin_edge = 0
    studio.bake(ground, 17)
    x, y, z = studio.evaluated_points(ground, 17).T
    assert 0.02 < ground.petrichor.footprints.foot_width < 0.1
    assert len(clusters(x[z < 0.015], 0.02)) == 2 and np.ptp(y[z < 0.015]) > 0.7


@made_or_downloaded(whole_truck, "CesiumMilkTruck.glb")
def test_a_truck_leaves_two_tyre_tracks(scene, load):
    studio.carried(load(), {1: (0, 1, 0), 24: (0, -1, 0)})
    ground = studio.plane(8)
    bpy.ops.petrichor.add_footprints(resolution=256)
    ground.petrichor.footprints.fit_map = False
    studio.bake(ground, 24)
    places = pressed_places(ground, 24, 8, 0.05)
    assert len(clusters(places[:, 0], 0.1)) == 2
    assert np.ptp(places[:, 1]) > 4.5


@made_or_downloaded(models.broken_window, "GlassBrokenWindow.glb")
def test_the_holes_of_a_broken_window_stay_holes(scene, load):
    objects = load()
    pane = activate(
        min((obj for obj in objects if obj.type == "MESH"), key=lambda obj: len(obj.data.polygons))
    )
    bpy.data.batch_remove([obj for obj in objects if obj.type == "MESH" and obj != pane])
    middle = studio.evaluated_points(pane).mean(0)
    camera(middle - (0, 2, 0), middle, lens=36 * 2 / max(pane.dimensions))
    scene.render.film_transparent = True
    holes = studio.render(alpha=True) < 0.01
    bpy.ops.petrichor.add_rain_glass(resolution=256)
    wet = studio.render(alpha=True)
    assert 0.02 < holes.mean() < 0.9 and wet[holes].mean() < 0.003 and wet[~holes].mean() > 0.08


@made_or_downloaded(whole_truck, "CesiumMilkTruck.glb")
def test_a_truck_has_rain_on_its_glass_only(scene, load):
    body = next(obj for obj in load() if "glass" in obj.material_slots)
    names = [slot.name for slot in activate(body).material_slots]
    bpy.ops.petrichor.add_rain_glass(resolution=256)
    glass = names.index("glass")
    assert [slot.name for slot in body.material_slots] == [*names[:glass], "Rain Glass", *names[glass + 1 :]]

    mesh = body.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    uv = np.array([corner.vector for corner in mesh.attributes["petrichor_uv"].data])
    on_map = [(uv[list(face.loop_indices)] >= 0).all() for face in mesh.polygons]
    assert on_map == [face.material_index == glass for face in mesh.polygons]


def test_the_made_truck_has_its_slots_and_its_true_size(scene):
    other = studio.plane()
    body = models.truck()
    assert [slot.name for slot in body.material_slots] == ["paint", "glass", "trim"]
    assert np.allclose(body.dimensions, (2.02, 5.02, 1.94), atol=0.01) and tuple(body.scale) == (1, 1, 1)
    assert set(scene.objects) == {other, body, *body.children} and len(body.children) == 4
