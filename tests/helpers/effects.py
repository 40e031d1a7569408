"""A small scene for each effect, in which something happens in every frame."""

import os
import subprocess
import sys

import bpy

import build
import studio
from stage import activate

NAMES = ["rain", "classic", "sand", "snow", "water", "membrane", "screen"]
LARGE = ["pages", "windows", "weather"]  # Big ground, wide water, and a rainy yard.


def make(name, resolution=48, last=8):
    """Gives the object that carries the effect. It is called Surface, and a ball crosses it."""
    ops = bpy.ops.petrichor
    bpy.context.scene.frame_end = last
    if name in LARGE:
        return _make_large(name, resolution)
    ball = studio.sphere(0.012, segments=12, ring_count=6)
    ball.name = "Ball"
    studio.key(ball, "location", {1: (-0.03, 0, 0.008), 8: (0.03, 0.01, 0.008)})
    bpy.context.scene.frame_set(1)
    if name == "screen":
        ops.add_screen_ripple(resolution=resolution)
        ops.add_touch(frame=2, size=0.2)
    else:
        studio.plane(0.1)
        if name in {"rain", "classic"}:
            ops.add_rain_glass(resolution=resolution, preset="DOWNPOUR" if name == "rain" else "CLASSIC")
        elif name in {"sand", "snow"}:
            ops.add_footprints(resolution=resolution, ground=name.upper(), depth=0.01)
        else:
            ops.add_ripples(resolution=resolution, medium=name.upper())
            bpy.context.object.petrichor.ripples.rain = 5
    bpy.context.object.name = "Surface"
    return activate(bpy.context.object)


def _make_large(name, resolution):
    ops, ball = bpy.ops.petrichor, studio.sphere(0.3, segments=12, ring_count=6)
    studio.key(ball, "location", {1: (-0.5, 0, 0.22), 8: (0.5, 0.2, 0.22)})
    bpy.context.scene.frame_set(1)
    surface = studio.plane(8 if name == "weather" else 60)
    if name == "pages":
        ops.add_footprints(resolution=4 * resolution, ground="MUD")
    elif name == "windows":
        ops.add_ripples(resolution=resolution)
    else:
        ops.add_weather(resolution=resolution)
        surface = bpy.data.objects["Weather"]
    return activate(surface)


def files(obj):
    """The bake's maps, by file name."""
    return {path.name: studio.read(path) for path in sorted(studio.folder_of(obj).glob("*.exr"))}


def same(first, second):
    return first.keys() == second.keys() and all((first[name] == second[name]).all() for name in first)


def new_blender(script):
    """The command for another process with the extension enabled."""
    script = f"import bpy, addon_utils; addon_utils.enable({build.MODULE!r})\n{script}"
    if not bpy.app.binary_path:
        return [sys.executable, "-c", script]
    return [bpy.app.binary_path, "-b", *backend(), "--python-exit-code", "1", "--python-expr", script]


def backend():
    return ["--gpu-backend", "vulkan"] if "vulkan" in sys.argv else []


def run(command, timeout=180, **options):
    return subprocess.run(command, capture_output=True, text=True, timeout=timeout, **options)


def in_another_process(folder, script, **options):
    """Saves the file there, and runs the script in a Blender that has opened it."""
    bpy.ops.wm.save_as_mainfile(filepath=str(folder / "shot.blend"))
    opening = f"""
import os, signal, sys
batch, job = (sys.modules["{build.MODULE}.addon.bake." + name] for name in ("batch", "job"))
bpy.ops.wm.open_mainfile(filepath=os.path.abspath("shot.blend"))
"""
    return run(new_blender(opening + script), cwd=folder, **options)


def succeed(command, **variables):
    done = run(list(map(str, command)), env=os.environ | {k: str(v) for k, v in variables.items()})
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def on_a_bare_machine(file, frame):
    """Renders with no extension and no scripts."""
    bare = {"BLENDER_USER_RESOURCES": file.parent / "bare"}
    check = "import bpy, os; assert not hasattr(bpy.types.Object, 'petrichor')"
    if bpy.app.binary_path:
        options = ["--python-exit-code", 1, "--python-expr", check, "-f", frame]
        succeed([bpy.app.binary_path, "-b", "--factory-startup", "-Y", file, *options], **bare)
    else:
        steps = [
            "bpy.ops.wm.open_mainfile(filepath=os.environ['SHOT'], use_scripts=False)",
            f"bpy.context.scene.frame_start = bpy.context.scene.frame_end = {frame}",
            "bpy.ops.render.render(animation=True); os._exit(0)",
        ]
        succeed([sys.executable, "-c", "\n".join([check, *steps])], **bare, SHOT=file)
    return studio.read(file.parent / f"frame_{frame:04d}.exr")[..., :3]
