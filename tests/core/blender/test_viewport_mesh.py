"""The viewport's mesh is built once, and shows what the layer's own modifiers would."""

import bpy
import numpy as np
import pytest

import files
import studio
from bl_ext.user_default.petrichor.addon import compat
from bl_ext.user_default.petrichor.addon.blender import records
from stage import activate, box, camera

ops = bpy.ops.petrichor
SURFACES = {
    "small ground": (2, lambda: ops.add_footprints(ground="CLASSIC", resolution=64)),
    "big ground": (20, lambda: ops.add_footprints(ground="CLASSIC", resolution=64)),
    "pond": (2, lambda: ops.add_ripples(resolution=32)),
    "lake": (100, lambda: ops.add_ripples(resolution=64)),
    "membrane": (2, lambda: ops.add_ripples(medium="MEMBRANE", resolution=32)),
}


def crossed(name):
    studio.key(box("Block", (0, 0, 0), (0.3, 0.3, 0.5)), "location", {1: (-0.5, 0, 0), 3: (0.5, 0, 0)})
    size, add = SURFACES[name]
    surface = studio.plane(size)
    add()
    studio.bake(surface, 3)
    return surface


def rebuilt_in(scene, frame):
    """Returns the objects whose meshes Blender works out on going to that frame."""
    updated = set()

    def note(_, depsgraph):
        updated.update(each.id.original for each in depsgraph.updates if each.is_updated_geometry)

    bpy.app.handlers.frame_change_post.append(note)
    try:
        scene.frame_set(frame)
    finally:
        bpy.app.handlers.frame_change_post.remove(note)
    return updated


def count(surface, frame=None):
    return len(studio.evaluated_points(surface, frame))


@pytest.mark.parametrize("name", SURFACES)
def test_a_new_frame_moves_the_mesh_and_does_not_build_it(scene, name):
    studio.key(camera((0, -3, 2), (0, 0, 0)), "location", {1: (0, -3, 2), 3: (1, -9, 2)})
    surface = crossed(name)
    layer, first = studio.shown(surface), studio.evaluated_points(surface, 1)
    built, rebuilt = records.get_viewport_mesh(layer), rebuilt_in(scene, 3)
    assert layer in rebuilt and built not in rebuilt
    assert 100 < len(first) < 80_000 and np.abs(studio.evaluated_points(surface) - first).max() > 1e-4

    compat.set_modifier_input(layer.modifiers["Petrichor Reuse"], "Built", None)
    layer.modifiers["Petrichor Reuse"].node_group = None
    assert count(surface, 2) == 0  # So the modifiers above it had nothing to do.


@pytest.mark.parametrize("name", ["small ground", "pond"])
def test_without_reuse_the_layer_builds_the_same_mesh(scene, name):
    surface = crossed(name)
    reused, stack = studio.evaluated_points(surface, 3), studio.shown(surface).modifiers
    stack["Petrichor Reuse"].show_viewport = False
    assert studio.evaluated_points(surface, 3) == pytest.approx(reused)
    stack["Petrichor Reuse"].show_viewport = True
    stack.remove(stack["Petrichor Reuse"])
    assert studio.evaluated_points(surface, 3) == pytest.approx(reused)
    bpy.context.view_layer.update()
    activate(surface), ops.remove()
    assert {obj.name for obj in bpy.data.objects} == {"Block", "Plane"}


def test_it_follows_the_layers_modifiers_and_the_artists_mesh(scene):
    pond = crossed("pond")
    stack = studio.shown(pond).modifiers
    stack["Petrichor Subdivision"].levels = 2
    assert count(pond, 2) == 25
    stack["Petrichor Subdivision"].name = "Renamed"
    stack["Renamed"].levels = 1
    pond.data.vertices[0].co.x = -3
    assert count(pond) == 9 and studio.evaluated_points(pond)[:, 0].min() == pytest.approx(-3)
    stack.new("Mine", "ARRAY")
    stack.move(len(stack) - 1, 1)
    assert count(pond) == 18 and not stack["Petrichor Reuse"].show_viewport


def test_viewport_faces_bound_a_big_grounds_mesh(scene):
    ground = crossed("big ground")
    free = count(ground, 3)
    compat.set_modifier_input(studio.shown(ground).modifiers["Petrichor Refine"], "Viewport Faces", 100)
    assert count(ground, 2) < 250 < free / 2


def test_a_duplicate_has_its_own_and_delete_leaves_none(scene):
    pond = activate(crossed("pond"))
    before = count(pond)
    bpy.ops.object.duplicate()
    twin = bpy.context.object
    bpy.context.view_layer.update()
    studio.shown(twin).modifiers["Petrichor Subdivision"].levels = 1
    twin.data.vertices[0].co.x = -3
    assert (count(pond), count(twin)) == (before, 9)
    assert [studio.evaluated_points(each)[:, 0].min() for each in (pond, twin)] == pytest.approx([-1, -3])
    pond.select_set(True)
    bpy.ops.object.delete()
    bpy.context.view_layer.update()
    assert not [obj for obj in bpy.data.objects if "Viewport" in obj.name]


def test_a_render_is_the_same_with_reuse_turned_on_for_it(scene):
    camera((0, -1, 2), (0, 0, 0))
    scene.render.film_transparent = True
    stack = studio.shown(crossed("pond")).modifiers
    before = studio.render(size=8, samples=1, alpha=True)
    stack["Petrichor Reuse"].show_render = True
    assert before.any() and np.array_equal(studio.render(size=8, samples=1, alpha=True), before)


def test_it_goes_when_the_layer_is_deleted(scene):
    pond = crossed("pond")
    bpy.data.objects.remove(studio.shown(pond))
    bpy.context.view_layer.update()
    activate(pond), ops.remove()
    assert {obj.name for obj in bpy.data.objects} == {"Block", "Plane"}


@pytest.mark.parametrize(("name", "place"), [("pond", -1), ("big ground", -1), ("big ground", 1)])
def test_reuse_turns_itself_off_when_it_is_moved(scene, name, place):
    surface = crossed(name)
    before, stack = studio.evaluated_points(surface, 3), studio.shown(surface).modifiers
    stack.move(stack.find("Petrichor Reuse"), place % len(stack))
    bpy.context.view_layer.update()
    assert np.sort(studio.evaluated_points(surface)[:, 2]) == pytest.approx(np.sort(before[:, 2]), abs=1e-5)
    assert not stack["Petrichor Reuse"].show_viewport


def test_turning_source_off_empties_the_viewport(scene):
    pond = crossed("pond")
    before, source = count(pond, 1), studio.shown(pond).modifiers["Petrichor Source"]
    source.show_viewport = False
    assert count(pond, 2) == 0
    source.show_viewport = True
    assert count(pond, 3) == before


def test_append_puts_no_hidden_object_in_the_scene(scene, tmp_path):
    before = count(crossed("pond"))
    path = files.save(tmp_path / "set.blend")
    studio.new_file()
    bpy.ops.wm.append(directory=f"{path}/Object/", filename="Plane")
    pond = bpy.data.objects["Plane"]
    assert count(pond) == before
    assert not [obj.name for obj in bpy.context.scene.objects if obj.name.startswith("Petrichor")]
    activate(pond), ops.remove()
    assert bpy.data.objects.keys() == ["Plane"]


def test_a_bake_shows_an_edit_to_a_big_grounds_refine_group(scene):
    ground = crossed("big ground")
    stack = studio.shown(ground).modifiers
    for node in stack["Petrichor Refine"].node_group.nodes:
        node.mute = node.bl_idname == "GeometryNodeSubdivideMesh"
    studio.bake(ground)
    assert 0 < count(ground, 3) < 20 and "Petrichor Reuse" not in stack
    assert not [obj for obj in bpy.data.objects if "Viewport" in obj.name]


def test_reuse_stays_on_when_a_bake_brings_back_a_deleted_modifier(scene):
    pond = crossed("pond")
    before, stack = count(pond), studio.shown(pond).modifiers
    stack.remove(stack["Petrichor Subdivision"])
    assert count(pond) == 4
    studio.bake(pond)
    assert count(pond) == before and stack["Petrichor Reuse"].show_viewport


@pytest.mark.parametrize("keep_original", [False, True])
def test_convert_to_mesh_gives_the_artist_the_displaced_mesh(scene, keep_original):
    pond = activate(crossed("pond"))
    before = studio.evaluated_points(pond, 3)
    ops.select_layer()
    bpy.ops.object.convert(target="MESH", keep_original=keep_original)
    made = bpy.context.object
    assert studio.evaluated_points(made, 3) == pytest.approx(before)
    bpy.context.view_layer.update()
    assert pond.visible_camera != keep_original and count(pond) == (len(before) if keep_original else 4)
    activate(pond), ops.remove()
    assert set(bpy.data.objects) == {bpy.data.objects["Block"], pond, made}
    assert studio.evaluated_points(made, 1) == pytest.approx(before)


def test_it_follows_a_source_modifier_that_was_deleted_and_came_back(scene):
    pond = crossed("pond")
    before, stack = count(pond), studio.shown(pond).modifiers
    stack.remove(stack["Petrichor Source"])
    bpy.context.view_layer.update()
    assert count(pond, 2) == before and stack["Petrichor Reuse"].show_viewport


@pytest.mark.parametrize("operator", ["add_footprints", "add_ripples"])
@pytest.mark.parametrize("size", [2, 60])
def test_a_new_still_writes_to_no_driver(scene, operator, size):
    """After such a write a window sets the frame again, which undoes the artist's unkeyed edits."""
    surface = studio.plane(size)
    getattr(bpy.ops.petrichor, operator)(resolution=32)
    blocks = [*bpy.data.objects, *bpy.data.node_groups]
    drivers = [
        curve.driver for each in blocks if each.animation_data for curve in each.animation_data.drivers
    ]
    for variable in (variable for driver in drivers for variable in driver.variables):
        variable.targets[0].fallback_value = 7  # A driver that is written again has new variables.
    surface.petrichor.resolution = 40
    assert max(studio.effect(surface).record.size) == 40
    curves = [
        curve for each in bpy.data.objects if each.animation_data for curve in each.animation_data.drivers
    ]
    assert len(curves) > 5 and {each.driver.variables[0].targets[0].fallback_value for each in curves} == {7}
