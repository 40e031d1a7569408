"""A bake in software survives a machine on which the driver's threads lose their cores."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import bpy
import pytest

import effects
import studio
from bl_ext.user_default.petrichor.addon.gpu import context


@pytest.mark.slow
def test_a_compute_shader_waits_for_the_draw_that_fills_its_input(scene, tmp_path):
    script = """
import numpy as np
from bl_ext.user_default.petrichor.addon.effects.water.sim.breeze import Breeze
batch.gpu_context.ensure()
breeze, wind = Breeze(10, 5000, 0, 0), np.array([6.0, 8.0])
seen = {breeze.maps(wind, np.zeros(2), 0)["breeze_fine"].read().tobytes() for _ in range(300)}
print("different results:", len(seen), flush=True)
os._exit(0)
"""
    done = effects.in_another_process(tmp_path, script, env=os.environ | {"LP_NUM_THREADS": "8"})
    assert "different results: 1\n" in done.stdout, done.stdout + done.stderr


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("cc"), reason="it preloads C code, on Linux")
@pytest.mark.parametrize("name", ["rain", "sand", "water"])
def test_no_fence_is_freed_while_a_thread_signals_it(scene, tmp_path, name):
    if not re.fullmatch("llvmpipe.*OPENGL", context.describe()):
        pytest.skip("this is not Mesa's software OpenGL")
    library, source = tmp_path / "busy.so", Path(__file__).with_name("busy_machine.c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source], check=True)
    obj = effects.make(name)
    studio.bake(obj)
    calm = effects.files(obj)
    bpy.ops.petrichor.free_bake()
    script = """
import ctypes
batch.gpu_context.ensure()
is_busy, stalls = (ctypes.c_int.in_dll(ctypes.CDLL(None), name) for name in ("is_busy", "stalls"))
is_busy.value = 1
bpy.ops.petrichor.bake()
print("stalls:", stalls.value, flush=True)
os._exit(0)
"""
    settings = os.environ | {"LD_PRELOAD": str(library), "LP_NUM_THREADS": "2"}
    settings["MESA_SHADER_CACHE_DISABLE"] = "true"  # Compiling holds up the threads further.
    done = effects.in_another_process(tmp_path, script, env=settings)
    assert done.returncode == 0, done.stderr
    assert int(re.search(r"stalls: (\d+)", done.stdout)[1]) > 10
    (folder,) = {path.parent for path in tmp_path.rglob("*.exr")}
    assert effects.same({path.name: studio.read(path) for path in folder.glob("*.exr")}, calm)
