import os
import subprocess
import sys

import addon_utils
import bpy
import pytest

import build
import studio
from bl_ext.user_default.petrichor.addon.bake import estimates
from bl_ext.user_default.petrichor.addon.ui import notices
from stage import box, mesh, paint

pytestmark = pytest.mark.blank_file

ADDS = ["add_rain_glass", "add_footprints"]


def add(name, **options):
    return getattr(bpy.ops.petrichor, name)(**{"resolution": 64} | options)


def shared_with_materials():
    obj = box("Box", (0, 0, 0), (0.2, 0.2, 0.01), paint("Wood", (1, 0, 0)))
    obj.data.materials.append(paint("Metal", (0, 1, 0)))
    obj.material_slots[0].link = "OBJECT"
    obj.material_slots[0].material = paint("Own", (0, 0, 1))
    obj.modifiers.new("Bevel", "BEVEL").show_viewport = False
    bpy.context.collection.objects.link(obj.copy())
    return obj


@pytest.mark.parametrize("name", ADDS)
@pytest.mark.parametrize("make", [studio.pane, shared_with_materials])
def test_remove_puts_the_object_back(scene, name, make):
    obj = make()
    before = studio.census()
    add(name, **({"replace_material": True} if name == "add_footprints" else {}))
    studio.bake(obj, 2)
    for modifier in list(studio.shown(obj).modifiers)[-1:]:
        modifier.name = "Renamed by the artist"
    assert studio.census() != before
    scene.eevee.use_raytracing = False  # Other glass may need it, so Remove leaves it on.
    bpy.ops.petrichor.remove()
    assert studio.census() == before


@pytest.mark.parametrize("name", ADDS)
def test_each_operator_is_one_undo_step(scene, name):
    def state():
        return studio.census(), [each.baked for each in bpy.context.object.petrichor.effects]

    studio.plane(0.2)
    scene.frame_end = 2
    bpy.ops.ed.undo_push()
    states, ops = [state()], bpy.ops.petrichor
    for operator, options in ((getattr(ops, name), {"resolution": 64}), (ops.bake, {}), (ops.remove, {})):
        assert "UNDO" in operator.bl_options
        operator(**options)
        bpy.ops.ed.undo_push()  # What Blender does after a click, and leaves to a script.
        states.append(state())
    for expected in reversed(states[:-1]):
        bpy.ops.ed.undo()
        assert state() == expected


def a_light():
    bpy.ops.object.light_add()


def a_line():
    mesh("Line", [(0, 0, 0), (1, 0, 0), (2, 0, 0)], [(0, 1, 2)])


def in_edit_mode():
    studio.plane()
    bpy.ops.object.mode_set(mode="EDIT")


def taken():
    studio.plane(0.2)
    for name in ADDS:
        add(name)


@pytest.mark.parametrize("name", ADDS)
@pytest.mark.parametrize(
    ("make", "message"),
    [
        (a_light, "is not a mesh"),
        (lambda: mesh("Empty", [], []), "has no faces"),
        (a_line, "no faces with any area"),
        (in_edit_mode, "Object Mode"),
        (taken, "already has (Rain Glass|Footprints)"),
    ],
)
def test_bad_input_gets_one_clear_error(scene, name, make, message):
    make()
    before = studio.census()
    with pytest.raises(RuntimeError, match=message) as error:
        add(name)
    assert "Traceback" not in str(error.value)
    assert studio.census() == before


def test_bake_needs_an_effect_and_frames_in_order(scene):
    studio.plane()
    with pytest.raises(RuntimeError, match="Add one first"):
        bpy.ops.petrichor.bake()
    add("add_footprints")
    with pytest.raises(RuntimeError, match="with the start first"):
        bpy.ops.petrichor.bake(frame_start=5, frame_end=4)


def test_an_active_rigid_body_carries_its_layer(scene):
    crate = box("Crate", (0, 0, 0), (1, 1, 1))
    bpy.ops.rigidbody.object_add()
    add("add_footprints")
    studio.bake(crate, 12)
    assert studio.evaluated_points(crate, 12)[:, 2].max() == pytest.approx(
        crate.matrix_world.translation.z + 0.6, abs=0.01
    )
    assert crate.matrix_world.translation.z < -0.9


def test_with_nothing_selected_rain_gets_a_pane(scene):
    add("add_rain_glass")
    assert tuple(bpy.context.object.dimensions) == pytest.approx((0.6, 0.45, 0))
    assert bpy.context.object.petrichor.version == 2 and scene.eevee.use_raytracing


def test_a_changed_setting_shows_at_once_or_marks_the_bake(scene):
    ground = studio.plane()
    add("add_footprints")
    ground.petrichor.footprints.depth = 0.3
    assert studio.heights_at(ground, [(0, 0)]) == pytest.approx(0.3, abs=1e-3)
    studio.bake(ground, 1)
    assert not studio.status(ground).out_of_date
    ground.petrichor.footprints.depth = 0.2
    assert studio.status(ground).out_of_date == ["settings"]


def test_a_bake_that_nothing_touched_says_so(scene):
    ground = studio.plane()
    add("add_footprints")
    assert not studio.warning(ground)
    studio.bake(ground, 2)
    assert "Nothing touched the ground" in studio.warning(ground)


def test_a_ground_keeps_its_own_material(scene):
    ground = box("Ground", (0, 0, 0), (2, 2, 0.1), paint("Gravel", (1, 0, 0)))
    add("add_footprints")
    assert ground.active_material.name == "Gravel"


def test_a_bake_mends_modifiers_that_were_deleted(scene):
    ground = studio.plane()
    add("add_footprints")
    studio.bake(ground, 1)
    stack = studio.shown(ground).modifiers
    kinds = [modifier.type for modifier in stack]
    for index in range(len(kinds)):
        stack.remove(stack[index])
        studio.bake(ground, 1)
        assert [modifier.type for modifier in stack] == kinds
    assert studio.heights_at(ground, [(0, 0)]) == pytest.approx(0.1, abs=1e-3)


def test_disabling_leaves_no_handler_and_keeps_the_settings(scene):
    def ours():
        events = [getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)]
        return [
            h for event in events if isinstance(event, list) for h in event if "petrichor" in h.__module__
        ]

    ground = studio.plane()
    add("add_footprints", depth=0.25)
    assert ours()
    addon_utils.disable(build.MODULE)
    try:
        assert not ours()
    finally:
        addon_utils.enable(build.MODULE)
    assert ground.petrichor.footprints.depth == 0.25


def in_a_new_blender(script, **environment):
    script = f"import bpy, addon_utils; addon_utils.enable({build.MODULE!r})\n{script}"
    blender = [bpy.app.binary_path, "-b", "--python-expr"] if bpy.app.binary_path else [sys.executable, "-c"]
    return subprocess.run(
        [*blender, script], env=os.environ | environment, capture_output=True, text=True, timeout=120
    )


@pytest.mark.skipif(sys.platform != "linux", reason="hides the driver by a variable that only Linux reads")
def test_without_gl_there_is_one_error_and_no_change():
    script = """
before = len(bpy.data.objects["Cube"].modifiers), len(bpy.data.materials)
try:
    bpy.ops.petrichor.add_rain_glass()
except RuntimeError as error:
    print(error, before == (len(bpy.data.objects["Cube"].modifiers), len(bpy.data.materials)))
"""
    done = in_a_new_blender(
        script, __EGL_VENDOR_LIBRARY_FILENAMES="/none", VK_DRIVER_FILES="/none", DISPLAY=""
    )
    assert "libgl1-mesa-dri)\n True" in done.stdout and done.returncode == 0


def test_a_script_that_bakes_exits_by_itself():
    done = in_a_new_blender(
        "bpy.ops.petrichor.add_footprints(resolution=64); bpy.ops.petrichor.bake(frame_end=2)"
    )
    assert "Baked 2 frames" in done.stdout and done.returncode == 0
    assert "Traceback" not in done.stdout + done.stderr


def test_draft_halves_the_detail_and_the_panel_s_estimate_follows_the_last_bake(scene):
    bpy.ops.petrichor.add_screen_ripple()
    effect = studio.effect(bpy.context.object)
    bpy.ops.petrichor.set_quality(quality="DRAFT")
    assert max(effect.record.size) == 256
    bpy.ops.petrichor.add_touch(frame=1)
    studio.bake(effect.object, 4)
    seconds, size = estimates.cost(effect, 4)
    assert seconds > 0 and size == pytest.approx(studio.status(effect.object).bytes, rel=0.1)
    bpy.ops.petrichor.set_quality(quality="FINAL")
    assert estimates.cost(effect, 8) == pytest.approx((8 * seconds, 8 * size))


def test_add_s_advice_stays_until_the_next_operator(scene):
    bpy.ops.petrichor.add_footprints(resolution=32)
    assert notices.after_add == {studio.effect(bpy.context.object).key: "Bake to make tracks"}
    studio.bake(bpy.context.object, 1)
    assert not notices.after_add
