"""Real clicks in a real window, under Xvfb."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import bpy
import pytest

import build


@pytest.mark.skipif(not bpy.app.binary_path, reason="the wheel has no window")
@pytest.mark.skipif("vulkan" in sys.argv, reason="the window opens on OpenGL, so that run covers it")
@pytest.mark.skipif(not all(map(shutil.which, ["xvfb-run", "xdotool"])), reason="needs xvfb and xdotool")
def test_clicks_add_rain_bake_undo_and_add_a_lens_and_a_node(tmp_path):
    blender = [bpy.app.binary_path, "--addons", build.MODULE, "--window-geometry", "0", "0", "900", "640"]
    no_splash = ["--python-expr", "import bpy; bpy.context.preferences.view.show_splash = False"]
    script = ["--python", str(Path(__file__).with_name("window_script.py")), "--", str(tmp_path)]
    screen = ["xvfb-run", "--auto-servernum", "--server-args", f"-screen 0 900x640x24 -fbdir {tmp_path}"]
    done = subprocess.run(
        [*screen, "timeout", "300", *blender, *no_splash, *script], capture_output=True, text=True
    )
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stdout + done.stderr

    seen = json.loads((tmp_path / "seen.json").read_text())
    assert seen["shading"] == "MATERIAL" and seen["undone"] == ["still", None]
    assert seen["from the menu"] == ["Curvature Lens"]
    assert seen["detail before"] == 0 and 0.02 < seen["detail"] < 0.5
