"""What makes Metal reuse its read-back buffers runs on every backend, and disturbs nothing."""

import re
import shutil
import sys

import bpy
import gpu
import numpy as np
import pytest

import build
import effects
import studio
from bl_ext.user_default.petrichor.addon.gpu import recycling
from bl_ext.user_default.petrichor.addon.gpu.field import Field

EVENTS = ["render_init", "render_pre", "render_post", "render_complete", "frame_change_pre"]
EVENTS += ["frame_change_post"]


@pytest.fixture
def rounds(monkeypatch):
    """Turns recycling on for this backend, and lists what each round gave."""
    results, recycle = [], recycling.recycle
    monkeypatch.setattr(recycling, "BACKENDS", {gpu.platform.backend_type_get()})
    monkeypatch.setattr(recycling, "_held", 0)
    monkeypatch.setattr(recycling, "recycle", lambda: results.append(recycle()))
    return results


def views():
    return [area for screen in bpy.data.screens for area in screen.areas if area.type == "VIEW_3D"]


def test_a_round_comes_whenever_enough_has_been_read(scene, monkeypatch, rounds):
    monkeypatch.setattr(recycling, "MAX_BYTES", 2.5 * 64 * 64 * 4)
    field = Field((64, 64))
    field.clear(3.0)
    assert all((field.read() == 3).all() for _ in range(7))
    assert rounds == [True, True]
    monkeypatch.setattr(recycling, "BACKENDS", set())
    assert all((field.read() == 3).all() for _ in range(7)) and len(rounds) == 2


def test_uploads_count_towards_a_round(scene, monkeypatch, rounds):
    monkeypatch.setattr(recycling, "MAX_BYTES", 2.5 * 64 * 64 * 4)
    small = Field((1, 1))
    for _ in range(6):
        Field.from_array(np.ones((64, 64, 1))), small.read()
    assert rounds == [True, True]


@pytest.mark.parametrize("name", ["rain", "sand", "water"])
def test_a_bake_is_the_same_and_handlers_hear_no_more(scene, monkeypatch, rounds, name):
    obj = effects.make(name, last=4)
    studio.sphere(0.01, location=(0, 0.02, 0.03))
    bpy.ops.rigidbody.object_add()
    studio.bake(obj)

    def bake():
        heard = []
        listeners = {event: lambda *_, event=event: heard.append(event) for event in EVENTS}
        for event, listener in listeners.items():
            getattr(bpy.app.handlers, event).append(listener)
        studio.bake(obj)
        for event, listener in listeners.items():
            getattr(bpy.app.handlers, event).remove(listener)
        return effects.files(obj), heard, len(bpy.data.scenes), len(bpy.data.images)

    files, *rest = bake()
    monkeypatch.setattr(recycling, "MAX_BYTES", 10_000)
    again, *rest_again = bake()
    assert len(rounds) >= 2 and all(rounds)
    assert effects.same(files, again) and rest == rest_again


def test_evaluated_objects_and_the_artist_s_views_are_left_as_they_were(scene):
    ball = studio.sphere()
    for area in views():
        area.spaces.active.shading.type = "MATERIAL"
    mesh = ball.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    before, count = studio.census(), len(mesh.vertices)
    assert recycling.recycle() and len(mesh.vertices) == count
    recycling.release()
    assert studio.census() == before
    assert {area.spaces.active.shading.type for area in views()} == {"MATERIAL"}


@pytest.mark.slow
def test_a_script_that_has_recycled_exits_cleanly():
    script = f"""
import gpu, sys
bpy.ops.petrichor.add_footprints(resolution=64)
recycling = sys.modules["{build.MODULE}.addon.gpu.recycling"]
recycling.BACKENDS, recycling.MAX_BYTES = {{gpu.platform.backend_type_get()}}, 0
bpy.ops.petrichor.bake(frame_end=2)
"""
    done = effects.run(effects.new_blender(script))
    assert done.returncode == 0 and "Baked 2 frames" in done.stdout, done
    assert not re.search("Traceback|Not freed", done.stdout + done.stderr), done


@pytest.mark.slow
def test_blender_takes_its_render_steps(tmp_path):
    """The wheel for Linux has its symbols, so a debugger can count the calls."""
    if sys.platform != "linux" or bpy.app.binary_path or not shutil.which("gdb"):
        pytest.skip("It needs gdb, and Blender's wheel for Linux")
    script = f"""
import os, signal, sys
names = "context", "field", "recycling"
context, field, recycling = (sys.modules["{build.MODULE}.addon.gpu." + name] for name in names)
context.ensure()
os.kill(os.getpid(), signal.SIGTRAP)
recycling.MAX_BYTES = 0
for backends in (set(), {{"OPENGL"}}):
    recycling.BACKENDS = backends
    field.Field((4, 4)).read()
    os.write(1, b"READ\\n")
os._exit(0)
"""
    orders = ["run", r'dprintf GPU_render_step,"STEP\n"', "continue"]
    command = ["gdb", "-nx", "-batch", *(word for order in orders for word in ("-ex", order)), "--args"]
    done = effects.run(command + effects.new_blender(script))
    assert re.fullmatch("READ (STEP ){2,}READ", " ".join(re.findall(r"^(READ|STEP)$", done.stdout, re.M))), (
        done
    )
