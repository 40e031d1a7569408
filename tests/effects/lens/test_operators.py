"""Add Lens as artists use it: slots, frames, rain, duplicates, bad input and Remove."""

import addon_utils
import bpy
import numpy as np
import pytest

import build
import studio
from optics import UPRIGHT, add_lens, disc, inputs_of, landings, look, power, prescribed, screen
from stage import activate, mesh, paint

ops = bpy.ops.petrichor


def glasses(frame="Frame", glass="Lens"):
    """One mesh: a ring in slot 0, and a disc in slot 1."""
    bpy.ops.mesh.primitive_torus_add(major_radius=0.026, minor_radius=0.0015, rotation=UPRIGHT)
    ring = bpy.context.object
    ring.data.materials.append(paint(frame, (0, 0, 0)))
    disc().data.materials.append(paint(glass, (1, 1, 1)))
    activate(ring)
    bpy.data.objects["Circle"].select_set(True)
    bpy.ops.object.join()
    bpy.data.orphans_purge()
    return ring


def measured():
    look(0.06)
    screen(0.1)
    return power(landings(), 0.06, 0.1)[0]


def kinds(material):
    return sorted(node.bl_idname for node in material.node_tree.nodes), len(material.node_tree.links)


def test_with_nothing_selected_it_adds_a_pair_of_real_size(scene):
    scene.unit_settings.scale_length = 0.01
    ops.add_lens()
    assert tuple(bpy.context.object.dimensions) == pytest.approx((11.2, 0.45, 3.8), abs=0.05)
    with pytest.raises(RuntimeError, match="needs no bake"):
        ops.bake()


@pytest.mark.parametrize(
    ("names", "active", "slot"),
    [(("Glasses Frame", "Lens"), 0, -1), (("Glasses Frame", "Glass"), 0, -1), ("AB", 1, -1), ("AB", 0, 1)],
)
def test_it_takes_the_lens_s_slot_and_remove_puts_all_back(scene, names, active, slot):
    obj = glasses(*names)
    obj.active_material_index, scene.eevee.use_raytracing = active, True
    before, frame = studio.census(), obj.material_slots[0].material
    add_lens(obj, material_slot=slot)
    assert obj.material_slots[0].material == frame and frame.use_raytrace_refraction
    assert obj.material_slots[1].material != obj.data.materials[1]
    ops.remove()
    assert studio.census() == before and not frame.use_raytrace_refraction
    assert not obj.is_property_set("petrichor")


def test_skin_is_never_taken_for_the_frame_and_the_frame_can_be_left_alone(scene):
    skin = paint("Skin", (0.8, 0.5, 0.4))
    studio.plane(0.2, location=(0, 0.001, 0), rotation=UPRIGHT).data.materials.append(skin)
    obj = glasses()
    add_lens(obj, hide_frame=False)
    assert not obj.data.materials[0].use_raytrace_refraction
    obj.petrichor.lens.hide_frame = True
    assert obj.data.materials[0].use_raytrace_refraction and not skin.use_raytrace_refraction


def test_fit_again_follows_moved_slots(scene):
    obj = glasses()
    add_lens(obj, sphere=0, cylinder=3)
    obj.active_material_index = 1
    bpy.ops.object.material_slot_move(direction="UP")
    ops.fit_lens()
    assert measured() == pytest.approx(prescribed(0, 3), abs=0.03)
    ops.remove()
    assert [slot.name for slot in obj.material_slots] == ["Lens", "Frame"]


def flattened():
    obj = disc()
    obj.scale.x = 0
    return obj


@pytest.mark.parametrize(
    ("make", "arguments", "message"),
    [
        (lambda: bpy.ops.object.camera_add(), {}, "not a mesh"),
        (lambda: mesh("Empty", [], []), {}, "no faces"),
        (flattened, {}, "no area"),
        (glasses, {"material_slot": 2}, "there is no 2"),
        (lambda: glasses().data.materials.append(None), {"material_slot": 2}, "No face"),
        (ops.add_lens, {}, "already has Lens"),
    ],
)
def test_bad_input_gets_one_clear_error(scene, make, arguments, message):
    make()
    before = studio.census()
    with pytest.raises(RuntimeError, match=message) as caught:
        ops.add_lens(**arguments)
    assert "Traceback" not in str(caught.value) and studio.census() == before


@pytest.mark.parametrize("rain_first", [False, True])
def test_rain_comes_and_goes_and_the_lens_keeps_its_values(scene, rain_first):
    obj = glasses(glass="Glass")
    scene.eevee.use_raytracing = True
    before = studio.census()
    if rain_first:
        ops.add_rain_glass(resolution=64)
    inputs = add_lens(obj)
    if not rain_first:
        ops.add_rain_glass(resolution=64)
    inputs["Right Sphere"].default_value = 3
    studio.bake(obj, 2)
    assert studio.baked(obj, "drops", 2).any()
    assert studio.effect(obj).record.reader in {
        getattr(each, "node_tree", None) for each in inputs["Color"].id_data.nodes
    }
    ops.remove()
    assert len(inputs["Color"].id_data.nodes) == 3 and sorted(bpy.data.images.keys()) == before[0]["images"]
    rest = studio.census()
    ops.remove()
    assert rest != studio.census() == before


@pytest.mark.parametrize("wet_first", [False, True])
def test_a_duplicate_is_wetted_and_dried_alone(scene, wet_first):
    first = disc()
    add_lens(first, sphere=4)
    if wet_first:
        ops.add_rain_glass(resolution=64)
    before = kinds(first.active_material)
    bpy.ops.object.duplicate()
    if not wet_first:
        ops.add_rain_glass(resolution=64)
        assert kinds(first.active_material) == before
    ops.remove()
    first.hide_render = True
    assert measured() == pytest.approx(prescribed(4), abs=0.03)
    second = bpy.context.object
    ops.remove()
    assert not second.modifiers and not any(slot.material for slot in second.material_slots)
    assert kinds(first.active_material) == before and inputs_of(first)["Right Sphere"].default_value == 4


def test_it_is_one_undo_step(scene):
    disc()
    bpy.ops.ed.undo_push()
    before = studio.census()
    ops.add_lens("EXEC_DEFAULT", True)
    bpy.ops.ed.undo()
    assert studio.census() == before


def test_a_keyed_lens_renders_without_the_extension(scene, tmp_path):
    sphere = add_lens(disc())["Right Sphere"]
    for frame, value in ((3, 5), (1, -2)):
        sphere.default_value = value
        sphere.keyframe_insert("default_value", frame=frame)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "lens.blend"))
    addon_utils.disable(build.MODULE)
    try:
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "lens.blend"))
        bpy.context.scene.frame_set(3)
        assert measured() == pytest.approx(5 * np.eye(2), abs=0.03)
    finally:
        addon_utils.enable(build.MODULE)
