"""Each scene has its own weather, whatever is appended, linked, shared or deleted. Remove leaves nothing."""

import bpy
import pytest

import files
import studio
from bl_ext.user_default.petrichor.addon.blender import kinds
from files import bring, reopen, save, snapshot, traces
from outdoors import add, at, mask, picture, roof, yard
from stage import activate, box, paint

ops, D = bpy.ops.petrichor, bpy.data


def stage_only():
    """The yard's camera and sky, with ground that lies out of sight."""
    yard().location.z = -0.5


def slab(name="Slab", x=0, material=True):
    return box(name, (x, 0, 0.1), (2, 9, 0.2), paint(name, (0.5, 0.4, 0.3), 0.9) if material else None)


def show(scene):
    bpy.context.window.scene = scene
    return scene


@pytest.mark.parametrize("link", [False, True], ids=["appended", "linked"])
@pytest.mark.parametrize("is_raining", [False, True], ids=["before Add", "after Add"])
def test_what_comes_from_a_rainy_file_takes_this_scene_s_weather(scene, tmp_path, link, is_raining):
    yard(), slab("Painted", -2), slab("Bare", 2, material=False), add()
    rainy = save(tmp_path / "rainy.blend")
    studio.new_file(), yard()
    if is_raining:
        add()
    bring(rainy, "objects", "Painted", "Bare", link=link)
    if not is_raining:
        add()
    wet = mask()
    assert [at(wet, x) for x in (-2, 2)] == pytest.approx([1, 1], abs=0.1)
    ops.remove_weather()
    assert not traces() and mask().max() == 0
    assert link or not D.objects["Bare"].material_slots


def test_a_set_that_is_linked_from_a_rainy_file_with_its_own_linked_set_gets_wet(scene, tmp_path):
    props = files.as_library(tmp_path / "props.blend", slab("Prop", -2))
    yard()
    inner, painted = files.instance(props), slab("Wall", 2)
    kit = D.collections.new("Rainy Set")
    kit.objects.link(inner), kit.objects.link(painted), bpy.context.scene.collection.children.link(kit)
    add()
    rainy = save(tmp_path / "rainy.blend")
    studio.new_file(), stage_only()
    bring(rainy, "collections", "Rainy Set", link=True)
    bpy.ops.object.collection_instance_add(collection="Rainy Set")

    def shown():
        found = bpy.context.evaluated_depsgraph_get().object_instances
        return sorted(
            each.object.name.split()[0]
            for each in found
            if each.is_instance and each.object.type == "MESH" and "Haze" not in each.parent.name
        )

    assert shown() == ["Prop", "Wall"]
    add()
    wet = mask()
    assert shown() == ["Prop", "Wall"] and [at(wet, x) for x in (-2, 2)] == pytest.approx([1, 1], abs=0.1)
    ops.remove_weather()
    assert shown() == ["Prop", "Wall"] and not traces()


def test_appending_from_an_earlier_version_of_the_same_shot(scene, tmp_path):
    yard(), slab(), add()
    earlier = save(tmp_path / "v1.blend")
    save(tmp_path / "v2.blend")
    D.objects.remove(D.objects["Slab"])
    (again,) = bring(earlier, "objects", "Slab")
    assert at(mask(), 0) == pytest.approx(1, abs=0.1)
    groups = [node.node_tree for node in again.active_material.node_tree.nodes if node.type == "GROUP"]
    assert groups == [studio.effect(D.objects["Weather"]).record.reader]


@pytest.mark.parametrize("first_out", [0, 1])
def test_two_scenes_that_share_objects_have_their_own_weather(scene, tmp_path, first_out):
    yard(), slab(x=2, material=False), slab("Spared", -2)
    scene.name, other = "A", scene.copy()
    other.name = "B"
    before, spared = snapshot(), D.collections.new("Spared")
    spared.objects.link(D.objects["Spared"])
    add(leave_out=spared), show(other), add("SNOW")
    reopen(tmp_path / "shot.blend")

    def state(name):
        show(D.scenes[name])
        return [round(at(mask(kind), x)) for kind in ("wet", "snow") for x in (-2, 2)]

    whole = {"A": [0, 1, 0, 0], "B": [0, 0, 1, 1]}
    assert {name: state(name) for name in "AB"} == whole
    gone, kept = "AB"[first_out], "BA"[first_out]
    show(D.scenes[gone]), ops.remove_weather()
    assert state(gone) == [0] * 4 and state(kept) == whole[kept]
    ops.remove_weather()
    assert not traces() and all(snapshot()[name] == before[name] for name in before)


@pytest.mark.parametrize("how", ["LINK_COPY", "FULL_COPY"])
@pytest.mark.parametrize("changed", [0, 1], ids=["the original", "the copy"])
def test_a_copy_of_a_scene_looks_alike_until_one_is_changed(scene, how, changed):
    yard(), roof()
    studio.bake(add())
    rainy = picture()
    bpy.ops.scene.new(type=how)
    scenes = [scene, bpy.context.scene]
    assert picture() == pytest.approx(rainy, abs=0.02)
    mine, other = show(scenes[changed]), scenes[1 - changed]
    mine.petrichor.weather.preset = "SNOW"
    ops.bake_all()
    assert at(mask("snow"), 2) > 0.9 and at(mask(), 2) == 0
    show(other)
    assert other.petrichor.weather.kind == "RAIN" and studio.status(kinds.weather(other).object).baked
    assert picture() == pytest.approx(rainy, abs=0.02)
    show(mine), ops.remove_weather(), show(other)
    assert picture() == pytest.approx(rainy, abs=0.02)
    ops.remove_weather()
    assert not traces()


def test_remove_in_a_linked_copy_spares_the_first_scene(scene):
    yard(), add()
    bpy.ops.scene.new(type="LINK_COPY")
    ops.remove_weather()
    assert mask().max() == 0
    show(scene)
    assert at(mask(), 0) > 0.9


@pytest.mark.parametrize("what", ["the empty", "its collection"])
def test_deleting_the_weather_is_removing_it(scene, what):
    yard(), slab(material=False)
    dry, before = picture(), snapshot()
    weather = activate(add())
    if what == "the empty":
        bpy.ops.object.delete()
    else:
        D.batch_remove([*weather.users_collection[0].objects, *weather.users_collection])
    assert picture() == pytest.approx(dry, abs=0.01)
    assert not traces() or what != "the empty"
    assert all(snapshot()[name] == before[name] for name in before)
    add()
    assert at(mask(), 0) > 0.9


def test_undo_brings_a_deleted_weather_back(scene):
    yard(), activate(add())
    bpy.ops.ed.undo_push(), bpy.ops.object.delete(), bpy.ops.ed.undo_push()
    assert mask().max() == 0
    bpy.ops.ed.undo()
    assert at(mask(), 0) > 0.9


def test_the_weather_keeps_to_a_collection_of_its_own(scene):
    yard()
    theirs = set(scene.collection.objects)
    add("SNOW")
    assert set(scene.collection.objects) == theirs
    assert set(D.collections["Weather"].all_objects) == set(scene.objects) - theirs
