"""A bake that is stopped, killed or starved loses nothing."""

import contextlib
import os
import sys

import addon_utils
import bpy
import numpy as np
import pytest
from mathutils import Vector

import build
import effects
import outdoors
import studio
from bl_ext.user_default.petrichor.addon.bake import batch, checkpoint
from bl_ext.user_default.petrichor.addon.bake.cache import folders
from bl_ext.user_default.petrichor.addon.ui.operators import modal
from bl_ext.user_default.petrichor.addon.ui.operators.base import running
from bl_ext.user_default.petrichor.addon.ui.progress import Baking
from stage import activate, box, camera, terrain


def stop_after(obj, count, last=8):
    """Gives how many frames came from a checkpoint."""
    with contextlib.closing(batch.bake(bpy.context, [studio.effect(obj)], range(1, last + 1))) as steps:
        return next(each for each in steps if each.done >= count).resumed


def resumed(obj, last=8):
    """Bakes, and gives how many frames came from a checkpoint."""
    return max(
        each.resumed for each in batch.bake(bpy.context, [studio.effect(obj)], range(1, last + 1)) if each
    )


def stored(obj):
    return next(studio.folder_of(obj).parent.glob(f"*-{obj.petrichor.effects[-1].uid}_*/checkpoint.zip"))


@pytest.mark.parametrize("name", effects.NAMES)
def test_a_stopped_bake_keeps_the_last_and_resumes_to_the_same_frames(scene, name):
    obj = effects.make(name)
    studio.bake(obj)
    whole, before = effects.files(obj), studio.census()
    stop_after(obj, 4)
    assert studio.census() == before and effects.same(effects.files(obj), whole)
    assert studio.status(obj).resumable_frames == 4
    assert resumed(obj) == 4 and effects.same(effects.files(obj), whole)
    assert list(studio.folder_of(obj).parent.glob(f"*{obj.petrichor.effects[-1].uid}*")) == [
        studio.folder_of(obj)
    ]
    assert not (studio.folder_of(obj) / "checkpoint.zip").exists()


@pytest.mark.parametrize("size", [0.1, 3])
def test_wiped_frost_resumes_to_the_same_frames(scene, size):
    blade = box("Blade", (0, 0, 0), (0.01, 0.01, size / 2))
    studio.key(blade, "location", {1: (-0.3 * size, 0, 0), 3: (0.3 * size, 0, 0)})
    pane = studio.pane(size)
    bpy.ops.petrichor.add_rain_glass(preset="FROST", resolution=64)
    pane.petrichor.rain.frost_time = 0.25
    studio.bake(pane, 8)
    whole = effects.files(pane)
    assert studio.baked(pane, "frost", 4).sum() < studio.baked(pane, "frost", 8).sum()
    stop_after(pane, 4)
    assert resumed(pane) == 4 and effects.same(effects.files(pane), whole)


def bend(obj):
    """One corner rises in the first frames, rests, and rises again."""
    obj.shape_key_add()
    bent = obj.shape_key_add()
    bent.data[0].co += Vector((-0.004, 0.002, 0.003))
    studio.key(bent, "value", {1: 0, 3: 0.5, 6: 0.5, 8: 1})


def stand_bodies(obj):
    """A post that creeps too slowly to count as moving, and a block that swells, stops and is lifted out."""
    post = box("Post", (0, 0, 0), (0.01, 0.01, 0.04))
    studio.key(post, "location", {1: (0.02, -0.025, 0), 8: (0.02002, -0.025, 0)})
    block = box("Block", (0, 0, 0), (0.012, 0.012, 0.03))
    block.shape_key_add()
    swollen = block.shape_key_add()
    for point in swollen.data:
        point.co.x *= 4
    studio.key(swollen, "value", {1: 0, 2: 1, 3: 0})
    studio.key(block, "location", {1: (-0.02, 0.03, 0.018), 6: (-0.02, 0.03, 0.018), 7: (-0.02, 0.03, 0.06)})


def drag_a_touch(obj):
    finger = bpy.data.objects.new("Finger", None)
    bpy.context.collection.objects.link(finger)
    studio.key(finger, "location", {1: (-0.03, -0.02, 0), 8: (0.01, -0.04, 0)})
    activate(obj)
    bpy.ops.petrichor.add_touch(frame=1, duration=8, size=0.01, object=finger.name)


def busy(name, group, keys, **settings):
    """The effect on a surface that bends, among bodies that stand, with these settings keyed."""
    obj = effects.make(name)
    bend(obj)
    stand_bodies(obj)
    drag_a_touch(obj)
    props = getattr(obj.petrichor, group)
    for setting, value in settings.items():
        setattr(props, setting, value)
    for setting, values in keys.items():
        studio.key(props, setting, values)
    bpy.context.scene.frame_set(1)
    return obj


def big_ground():
    """Two tracks far apart, on pages. One is put away before the bake stops, and then trodden again."""
    for x in (-20, 20):
        block = box("Block", (0, 0, 0), (0.3, 0.3, 1.5))
        studio.key(block, "location", {1: (x, x, 0), 8: (x + 1.5, x, 0)})
    studio.key(
        box("Plough", (0, 0, 0), (1, 1, 0.3)), "location", {1: (0, 0, 0.1), 3: (16, 0, 0.1), 8: (-3, 0, 0.1)}
    )
    box("Crate", (5, 0.6, 0.1), (0.5, 0.5, 0.3))
    bpy.context.scene.frame_end = 8
    ground = activate(terrain("Land", 60, 60, 8, lambda x, y: 0.005 * x))
    bpy.ops.petrichor.add_footprints(resolution=128, ground="SAND")
    return ground


def weather():
    outdoors.yard(8)
    studio.key(box("Van", (0, 0, 0), (1, 2, 1)), "location", {1: (-2, 0, 0.5), 8: (2, 0, 0.5)})
    made = outdoors.add(pace=3000)
    studio.key(bpy.context.scene.petrichor.weather, "rate", {1: 0, 8: 40})
    return made


def wide_rain():
    obj = busy("rain", "rain", {"rate": {1: 20, 8: 90}}, drop_scale=0.05)
    camera((0, 0, 0.03), (0, 1e-4, 0))
    return obj


def camera_rain():
    bpy.context.scene.frame_end = 8
    studio.key(camera((0, 0, 0), (0, 1, 0)), "location", {1: (0, 0, 0), 8: (0, 5, 0)})
    bpy.ops.petrichor.add_camera_rain(resolution=48)
    return bpy.context.object


BUSY = {
    "wide rain": wide_rain,
    "camera rain": camera_rain,
    "weather": weather,
    "rain": lambda: busy("rain", "rain", {"fog": {1: 0, 3: 0, 4: 0.8}, "rate": {1: 20, 8: 90}}),
    "rain loop": lambda: busy("rain", "rain", {}, loop=True, fog=0.5),
    "classic": lambda: busy("classic", "rain", {"coverage": {1: 0.1, 8: 0.5}}),
    "sand": lambda: busy("sand", "footprints", {"rim_width": {1: 0.008, 3: 0.012}}),
    "snow that fills": lambda: busy("snow", "footprints", {}, fill_time=0.3),
    "big ground": big_ground,
    "water with caustics": lambda: busy("water", "ripples", {"depth": {1: 0.1, 8: 0.3}}, caustics=True),
    "water loop": lambda: busy("water", "ripples", {}, loop=True, edges="ABSORB"),
    "membrane": lambda: busy("membrane", "ripples", {"speed": {1: 0.03, 8: 0.1}}),
    "classic membrane": lambda: busy("membrane", "ripples", {}, classic=True),
}


def findings(obj):
    with np.load(studio.folder_of(obj) / folders.FINDINGS) as archive:
        return {name: values.tobytes() for name, values in archive.items()}


@pytest.mark.parametrize("name", BUSY)
def test_a_busy_bake_that_is_stopped_again_and_again_gives_the_same_frames(scene, name):
    obj = BUSY[name]()
    studio.bake(obj)
    whole, found = effects.files(obj), findings(obj)
    assert any(np.ptp(values) for values in whole.values())
    # A loop of rain is stopped in its first lap, in its second, and where the two are joined.
    assert [stop_after(obj, count) for count in (2, 5, 7)] == [0, 2, 5] and resumed(obj) >= 7
    again = effects.files(obj)
    assert again.keys() == whole.keys() and findings(obj) == found
    assert [file for file in whole if not np.array_equal(again[file], whole[file])] == []


def move_the_ball(obj):
    studio.key(bpy.data.objects["Ball"], "location", {2: (0, 0.02, 0.008), 3: (0, 0.03, 0.008)})


def cut_the_checkpoint(obj):
    os.truncate(stored(obj), 1000)


def take_an_array_out(obj):
    path = stored(obj)
    with np.load(path) as archive:
        arrays = {name: values for name, values in archive.items() if name != "waves/whole/0/waves"}
    with path.open("wb") as file:
        np.savez(file, **arrays)


def delete_a_frame(obj):
    (stored(obj).parent / "height_0002.exr").unlink()


def move_it_by_a_script(obj):
    """No property of the file shows this change."""
    bpy.app.driver_namespace["sideways"] = 0.02


@pytest.mark.parametrize(
    "spoil", [move_the_ball, cut_the_checkpoint, take_an_array_out, delete_a_frame, move_it_by_a_script]
)
def test_a_checkpoint_that_no_longer_holds_is_not_used(scene, spoil):
    obj = effects.make("water")
    bpy.app.driver_namespace["sideways"] = 0.0
    bpy.context.preferences.filepaths.use_scripts_auto_execute = True
    bpy.data.objects["Ball"].driver_add("delta_location", 1).driver.expression = "sideways + 0 * frame"
    studio.bake(obj)
    stop_after(obj, 4)
    spoil(obj)
    assert resumed(obj) == 0
    first = effects.files(obj)
    studio.bake(obj)
    assert effects.same(effects.files(obj), first)


def test_a_checkpoint_with_any_byte_damaged_is_read_rightly_or_not_at_all(tmp_path):
    path, facts, state = tmp_path / "checkpoint.zip", {"steps": 3}, {"part/values": np.arange(3.0)}
    checkpoint.write(path, facts, state)
    whole, refused = path.read_bytes(), 0
    assert checkpoint.facts_of(path) == facts and effects.same(checkpoint.read(path), state)
    for index, byte in enumerate(whole):
        path.write_bytes(whole[:index] + bytes([byte ^ 1 << index % 8]) + whole[index + 1 :])
        found = checkpoint.read(path)
        assert checkpoint.facts_of(path) in (facts, {}) and (found is None or effects.same(found, state))
        refused += found is None
    assert refused > len(whole) / 3


def test_a_checkpoint_holds_no_pickles(tmp_path):
    path, objects = tmp_path / "checkpoint.zip", np.array([{}], object)
    with pytest.raises(ValueError, match="allow_pickle"):
        checkpoint.write(path, {}, {"values": objects})
    checkpoint.write(path, {}, {"values": np.zeros(1)})
    with np.load(path) as archive:
        arrays = {**archive, "values": objects}
    with path.open("wb") as file:
        np.savez(file, **arrays)
    assert checkpoint.read(path) is None and checkpoint.read_arrays(path) is None


def test_free_bake_deletes_a_stopped_bake(scene, tmp_path):
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    stop_after(effects.make("snow"), 3)
    assert list(tmp_path.rglob("*.exr"))
    bpy.ops.petrichor.free_bake()
    assert not list((tmp_path / "petrichor_cache").glob("*/"))


@pytest.mark.slow
def test_a_killed_bake_resumes_in_another_process(scene, tmp_path):
    obj = effects.make("sand")
    studio.bake(obj)
    whole = effects.files(obj)
    script = """
job.CHECKPOINT_EVERY = 0
for progress in batch.bake(bpy.context, batch.showing.kinds.simulated_on(bpy.context.object), range(1, 9)):
    if progress.done == 5:
        os.kill(os.getpid(), 9)
"""
    assert effects.in_another_process(tmp_path, script).returncode != 0
    assert effects.same(effects.files(obj), whole) and not studio.status(obj).missing_frames
    assert 1 <= resumed(obj) <= 5 and effects.same(effects.files(obj), whole)


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="fills the disk by a limit that Linux sets")
def test_a_full_disk_gives_one_error_and_keeps_the_last_bake(scene, tmp_path):
    obj = effects.make("water")
    studio.bake(obj)
    whole = effects.files(obj)
    script = """
import resource
bpy.ops.petrichor.add_touch()
sys.modules[batch.gpu_context.__name__].ensure()
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, -1))
try:
    bpy.ops.petrichor.bake()
except RuntimeError as error:
    print(error, flush=True)
os._exit(0)
"""
    done = effects.in_another_process(tmp_path, script)
    assert "Make room there" in done.stdout and "Traceback" not in done.stdout + done.stderr
    assert effects.same(effects.files(obj), whole) and len(list(tmp_path.glob("*/shot/*"))) == 1


def open_another_file(obj):
    bpy.ops.wm.read_homefile(use_empty=True)


def undo(obj):
    bpy.ops.ed.undo()


def delete_it(obj):
    bpy.data.objects.remove(obj)
    with pytest.raises(ReferenceError):
        running[0].advance(60)
    modal.stop()


def disable(obj):
    addon_utils.disable(build.MODULE)
    addon_utils.enable(build.MODULE)


@pytest.mark.parametrize("interrupt", [open_another_file, undo, delete_it, disable])
def test_a_bake_in_a_window_ends_cleanly_when_its_scene_goes(scene, interrupt):
    obj = effects.make("sand")
    other = effects.make("water")
    studio.bake(obj)
    folder, whole = studio.folder_of(obj), effects.files(obj)
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo_push()
    running.append(Baking([studio.effect(obj)], range(1, 9)))
    while running[0].done < 3:
        running[0].advance(0)
    assert not studio.shown(other).modifiers[-1].show_viewport
    interrupt(obj)
    assert not running and all(
        modifier.show_viewport for each in bpy.data.objects for modifier in each.modifiers
    )
    assert effects.same({name: studio.read(folder / name) for name in whole}, whole)
