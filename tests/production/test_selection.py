"""Add, Bake and Remove take the whole selection, as the buttons ask them to."""

import itertools

import bpy
import numpy as np
import pytest

import stage
import studio
from bl_ext.user_default.petrichor.addon.blender import kinds
from bl_ext.user_default.petrichor.addon.blender.write import shared_look

ops = bpy.ops.petrichor


def panes(count):
    """Linked duplicates, all selected."""
    made = [studio.pane(0.1)]
    for index in range(1, count):
        bpy.ops.object.duplicate(linked=True)
        made.append(bpy.context.object)
        made[-1].location.x = 0.11 * index
    bpy.ops.object.select_all(action="SELECT")
    return made


def test_six_panes_take_one_click_and_get_different_drops(scene):
    made, scene.frame_end, scene.eevee.use_raytracing = panes(6), 1, True
    before = studio.census()
    ops.add_rain_glass(selected=True, resolution=64)
    ops.bake(selected=True)
    wet = [studio.baked(pane, "drops", 1)[..., 3].ravel() > 0 for pane in made]
    assert all(abs(np.corrcoef(a, b)[0, 1]) < 0.3 for a, b in itertools.combinations(wet, 2))
    ops.free_bake(selected=True)
    assert not any(studio.status(pane).baked for pane in made)
    ops.remove(selected=True)
    assert studio.census() == before


def test_a_pane_that_is_added_later_gets_a_seed_of_its_own(scene):
    made = panes(3)
    for pane in made:
        stage.activate(pane)
        ops.add_rain_glass(selected=True, resolution=32)
    assert [pane.petrichor.rain.seed for pane in made] == [0, 1, 2]


def test_one_edit_tints_every_pane_until_one_is_made_single(scene):
    def colours():
        row = studio.render(size=30, samples=4)[15]
        return [
            bool(row[at - 2 : at + 3, 1].mean() < 0.3 * row[at - 2 : at + 3, 0].mean()) for at in (5, 15, 25)
        ]

    def tint(colour):
        look = studio.effect(made[0]).record.shared_look
        next(each for each in shared_look.values(look) if each.name == "Color").default_value = colour

    made = panes(3)
    ops.add_rain_glass(selected=True, resolution=32)
    stage.sky((1, 1, 1))
    camera = stage.camera((0.11, -1, 0), (0.11, 0, 0)).data
    camera.type, camera.ortho_scale = "ORTHO", 0.33
    assert colours() == [False] * 3
    tint((1, 0, 0, 1))
    assert colours() == [True] * 3
    stage.activate(made[2])
    ops.unshare_look()
    tint((1, 1, 1, 1))
    assert colours() == [False, False, True]


@pytest.mark.parametrize(
    "spec",
    [
        kind.effect.spec
        for kind in kinds.KINDS.values()
        if kind.effect.spec.on_mesh and kind.effect.spec.needs_mesh
    ],
    ids=lambda spec: spec.id,
)
def test_every_effect_takes_a_selection(scene, spec):
    made, scene.eevee.use_raytracing = panes(2), True
    before = studio.census()
    size = {} if spec.id == "LENS" else {"resolution": 32}
    getattr(ops, spec.add_operator)(selected=True, **spec.add_arguments, **size)
    (look,) = {pane.petrichor.effects[spec.id].shared_look for pane in made}
    assert shared_look.values(look)
    ops.remove(selected=True, effect=spec.id)
    assert studio.census() == before


def test_what_cannot_take_the_effect_does_not_hold_up_the_rest(scene):
    made = panes(2)
    bpy.ops.object.light_add()
    empty = stage.mesh("No Faces", [], [])
    bpy.ops.object.select_all(action="SELECT")
    ops.add_wet_surface(selected=True, resolution=32)
    assert {obj for obj in scene.objects if kinds.effects_on(obj)} == set(made)
    assert not empty.material_slots and bpy.context.object in made
    with pytest.raises(RuntimeError, match="already has Wet Surface"):
        ops.add_wet_surface(selected=True, resolution=32)


def test_a_script_that_does_not_ask_for_the_selection_gets_the_active_mesh(scene):
    made = panes(2)
    ops.add_rain_glass(resolution=32)
    assert [bool(kinds.effects_on(pane)) for pane in made] == [False, True]


@pytest.mark.parametrize("is_linked", [False, True])
def test_the_remedy_for_a_collection_instance_works(scene, tmp_path, is_linked):
    window = bpy.data.collections.new("Window")
    for pane in panes(2):
        scene.collection.objects.unlink(pane)
        window.objects.link(pane)
    pane.data.materials.append(stage.paint("Glass", (1, 1, 1)))
    if is_linked:
        bpy.data.libraries.write(str(tmp_path / "kit.blend"), {window})
        bpy.ops.wm.read_homefile(use_empty=True)
        with bpy.data.libraries.load(str(tmp_path / "kit.blend"), link=True) as (_, wanted):
            wanted.collections = ["Window"]
    bpy.ops.object.collection_instance_add(collection="Window")
    with pytest.raises(RuntimeError, match="Make Instances Real"):
        ops.add_rain_glass(selected=True, resolution=32)
    bpy.ops.object.duplicates_make_real()
    ops.add_rain_glass(selected=True, resolution=32)
    ops.bake(selected=True, frame_end=1)
    assert [studio.status(obj).baked for obj in bpy.context.scene.objects if obj.type == "MESH"] == [True] * 2
