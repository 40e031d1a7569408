"""Still things of any size or number sink into big ground, and cost a bake next to nothing."""

import bpy
import numpy as np
import pytest

import effects
import stage
import studio
from bl_ext.user_default.petrichor.addon.blender.read import changes
from bl_ext.user_default.petrichor.addon.blender.read import scene as scene_reading
from stage import activate, box

ops = bpy.ops.petrichor


def snowed(ground, last=4, resolution=256, **settings):
    activate(ground), ops.add_footprints(resolution=resolution)
    studio.set_all(ground.petrichor.footprints, settings)
    studio.bake(ground, last)
    return ground


def strewn(places, size):
    """Boxes that a mesh of points instances."""
    thing, points = box("Thing", (0, 0, 0), size), stage.mesh("Points", [(x, y, 0) for x, y in places], [])
    thing.parent, points.instance_type = points, "VERTS"
    return points


def walker():
    block = box("Block", (0, 0, 0), (0.2, 0.2, 1))
    studio.key(block, "location", {1: (-1, 0.3, 0), 4: (1, 0.3, 0)})
    return block


@pytest.mark.parametrize("mesh_is_top", [False, True])
def test_a_house_sinks_in_and_a_buried_slab_does_not(scene, mesh_is_top):
    floor = -0.1 * mesh_is_top
    box("House", (-12, 0, 2 + floor), (18, 18, 4)), box("Slab", (12, 0, floor), (18, 18, 0.04))
    ground = snowed(studio.plane(60), 1, 1024, mesh_is_top=mesh_is_top, drifts=0)
    found = studio.heights_at(ground, [(-12, 0), (-3.3, 8.7), (-2.98, 0), (12, 0)], 1)
    assert found - floor == pytest.approx([0, 0, 0.1, 0.1], abs=0.01)


def test_each_of_a_thousand_crates_sinks_in(scene):
    places = np.stack(np.meshgrid(*[np.arange(32) * 1.2 - 18.6] * 2), -1).reshape(-1, 2)
    strewn(places, (0.5, 0.5, 0.5))
    ground = snowed(studio.plane(40), 1, drifts=0, thin_edge=0)
    assert studio.heights_at(ground, places, 1).max() < 0.02
    assert studio.heights_at(ground, places + 0.6)[places.max(1) < 18] == pytest.approx(0.1, abs=0.01)


def test_a_meadow_changes_no_track_and_is_not_read_in_each_frame(scene, monkeypatch):
    walker()
    ground = snowed(studio.plane(60))
    clean = effects.files(ground)
    places = np.random.default_rng(0).uniform(-29, 29, (20_000, 2))
    strewn(places, (0.03, 0.03, 0.3))
    walks, walk = [], scene_reading.SceneReader._walk
    monkeypatch.setattr(scene_reading.SceneReader, "_walk", lambda *given: walks.append(0) or walk(*given))
    studio.bake(ground, 4)
    assert effects.same(effects.files(ground), clean)
    few = len(walks)
    studio.bake(ground, 12)
    assert len(walks) - few == few <= 2


def in_an_instance(block):
    kit = bpy.data.collections.new("Kit")
    kit.objects.link(block), bpy.context.scene.collection.objects.unlink(block)
    bpy.ops.object.collection_instance_add(collection="Kit")


def appearing(block):
    for frame, block.hide_render in ((1, True), (3, False)):
        block.keyframe_insert("hide_render", frame=frame)


def appearing_in_an_instance(block):
    appearing(block), in_an_instance(block)


def late(block):
    studio.key(block, "location", {1: (-1, 0.3, 0), 2: (-1, 0.3, 0), 3: (1, 0.3, 0), 4: (0.7, 0.3, 0)})


def bending(block):
    block.shape_key_add()
    key = block.shape_key_add()
    key.data[0].co.y -= 0.3
    studio.key(key, "value", {1: 0, 4: 1})


@pytest.mark.parametrize("change", [in_an_instance, appearing, appearing_in_an_instance, late, bending])
def test_to_read_only_what_changes_misses_nothing(scene, monkeypatch, change):
    change(walker()), strewn(np.random.default_rng(0).uniform(-9, 9, (300, 2)), (0.03, 0.03, 0.3))
    ground = snowed(studio.plane(20))
    quick = effects.files(ground)
    monkeypatch.setattr(changes, "_MANY", 10**9)
    studio.bake(ground, 4)
    assert effects.same(effects.files(ground), quick) and studio.heights_at(ground, [(0.7, 0.3)], 4) < 0.02
