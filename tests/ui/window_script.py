"""Runs inside Blender's window, and works the panel with real clicks. Arguments: the folder for results."""

import json
import os
import shutil
import subprocess
import sys
import traceback
from pathlib import Path

import bpy
import numpy as np

OUT = Path(sys.argv[-1])
seen = {}


def xdotool(*words):
    subprocess.run(["xdotool", *map(str, words)], check=True)


def part(kind):
    area = next(area for area in bpy.context.window_manager.windows[0].screen.areas if area.type == "VIEW_3D")
    return area, next(region for region in area.regions if region.type == kind)


def move(x, y):
    window = bpy.context.window_manager.windows[0]
    xdotool("mousemove", window.x + x, window.y + window.height - y)
    yield 0.15


def click(label):
    """Feels down the sidebar for a button, asking Blender what lies under the pointer."""
    area, region = part("UI")
    for y in range(region.y + region.height - 30, region.y, -12):
        yield from move(region.x + 60, y)
        bpy.context.window_manager.clipboard = ""
        with bpy.context.temp_override(
            window=bpy.context.window_manager.windows[0], area=area, region=region
        ):
            if bpy.ops.ui.copy_python_command_button.poll():
                bpy.ops.ui.copy_python_command_button()
        if label in bpy.context.window_manager.clipboard:
            xdotool("click", 1)
            yield 0.5
            return
    raise LookupError(f"no button for {label}")


def until(condition):
    while not condition():
        yield 0.2


def picture(name):
    yield 0.5
    shutil.copy(OUT / "Xvfb_screen0", OUT / f"{name}.xwd")


def detail(view):
    """The share of sharp edges in part of the screen. The backdrop is plain, so those are drops."""
    screen = np.fromfile(OUT / "Xvfb_screen0", np.uint8)[-900 * 640 * 4 :].reshape(640, 900, 4)[::-1]
    x, y = view.x + view.width // 3, view.y + view.height // 2
    return float((np.abs(np.diff(screen[y - 100 : y + 100, x - 100 : x + 100, 1] / 255)) > 0.04).mean())


def steps():
    area, view = part("WINDOW")
    scene, space = bpy.context.scene, area.spaces.active
    bpy.data.batch_remove(list(bpy.data.objects))
    scene.frame_end, scene.eevee.taa_samples, scene.eevee.gi_cubemap_resolution = 3, 1, "128"
    space.overlay.show_overlays = space.show_gizmo = False
    space.region_3d.view_rotation, space.region_3d.view_distance = (0.7071, 0.7071, 0, 0), 0.8
    yield from move(view.x + 200, view.y + 200)
    xdotool("key", "n")
    yield from until(lambda: space.show_region_ui and part("UI")[1].active_panel_category != "UNSUPPORTED")
    part("UI")[1].active_panel_category = "Petrichor"
    yield 0.5

    seen["detail before"] = detail(view)
    yield from click("add_rain_glass")
    yield from until(lambda: bpy.context.view_layer.objects.active)
    seen["shading"] = space.shading.type
    space.shading.studiolight_background_alpha = 0
    yield from until(lambda: detail(view) > 0.02)  # EEVEE first compiles its shaders.
    seen["detail"] = detail(view)
    yield from picture("rain")
    space.shading.type = "SOLID"

    def pane():
        return bpy.data.objects.get("Window Pane")

    yield from click("petrichor.bake")
    yield from until(lambda: pane().petrichor.record.baked)
    yield from picture("baked")
    seen["undone"] = []
    yield from move(view.x + 200, view.y + 200)
    for _ in range(2):
        xdotool("key", "ctrl+z")
        yield 1.0
        seen["undone"].append(pane() and ("baked" if pane().petrichor.record.baked else "still"))

    yield from click("add_lens")
    yield from until(lambda: bpy.context.view_layer.objects.active)
    space.shading.type = "SOLID"
    yield from picture("lens")
    area.ui_type = "ShaderNodeTree"
    nodes = bpy.context.view_layer.objects.active.active_material.node_tree.nodes
    count = len(nodes)
    yield 0.5
    yield from move(area.x + 200, area.y + 200)
    for words in (("key", "shift+a"), ("type", "Curvature L"), ("key", "Return"), ("click", 1)):
        xdotool(*words)
        yield 1.0
    yield from picture("nodes")
    seen["from the menu"] = [node.node_tree.name for node in nodes[count:]]


def tick(running=steps()):  # noqa: B008
    try:
        return next(running)
    except StopIteration:
        (OUT / "seen.json").write_text(json.dumps(seen))
        os._exit(0)
    except Exception:
        traceback.print_exc()
        os._exit(1)


bpy.app.timers.register(tick, first_interval=1.0, persistent=True)
