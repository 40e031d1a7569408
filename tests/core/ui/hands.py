"""A pointer, a keyboard and eyes, for scripts that run inside Blender's window under Xvfb.

Each action is a generator of seconds to wait, so that Blender can answer in between.
"""

import os
import shutil
import subprocess
import sys
import time
import traceback
from pathlib import Path

import bpy
import numpy as np

OUT = Path(sys.argv[-1])
WIDTH, HEIGHT = 1000, 760


def xdotool(*words):
    subprocess.run(["xdotool", *map(str, words)], check=True)


def window():
    return bpy.context.window_manager.windows[0]


def area():
    return next(each for each in window().screen.areas if each.type == "VIEW_3D")


def region(kind):
    return next(each for each in area().regions if each.type == kind)


def move(x, y):
    xdotool("mousemove", int(window().x + x), int(window().y + window().height - y))
    yield 0.06


def move_in_view(across=0.4, up=0.5):
    view = region("WINDOW")
    yield from move(view.x + across * view.width, view.y + up * view.height)


def press(key):
    xdotool("key", key)
    yield 0.4


def _under_the_pointer(kind):
    """Blender's own name for the button or the property there."""
    bpy.context.window_manager.clipboard = ""
    with bpy.context.temp_override(window=window(), area=area(), region=region(kind)):
        for copy in (bpy.ops.ui.copy_python_command_button, bpy.ops.ui.copy_data_path_button):
            if copy.poll():
                copy()
    return bpy.context.window_manager.clipboard


def find(name, kind="UI", across=0.55):
    """Feels down the sidebar or the toolbar for a button."""
    side = region(kind)
    for y in range(side.y + side.height - 20, side.y, -14):
        yield from move(side.x + across * side.width, y)
        yield 0.03
        if name in _under_the_pointer(kind):
            return
    yield from picture("lost")
    raise LookupError(f"no button for {name}")


def click(name, kind="UI", across=0.55):
    yield from find(name, kind, across)
    xdotool("click", 1)
    yield 0.5


def drag(*steps):
    """From where the pointer is, by each (right, up) in pixels."""
    xdotool("mousedown", 1)
    yield 0.3
    for right, up in steps:
        xdotool("mousemove_relative", "--", right, -up)
        yield 0.15
    xdotool("mouseup", 1)
    yield 0.4


def until(condition, seconds=120):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end, f"line {condition.__code__.co_firstlineno} never came true"
        yield 0.1


def picture(name):
    yield 0.6
    shutil.copy(OUT / "Xvfb_screen0", OUT / f"{name}.xwd")


def view_pixels():
    """The green of the middle of the viewport."""
    screen = np.fromfile(OUT / "Xvfb_screen0", np.uint8)[-WIDTH * HEIGHT * 4 :].reshape(HEIGHT, WIDTH, 4)[
        ::-1
    ]
    view = region("WINDOW")
    x, y = view.x + int(0.45 * view.width), view.y + view.height // 2
    return screen[y - 90 : y + 90, x - 90 : x + 90, 1] / 255


def open_sidebar():
    space = area().spaces.active
    yield from move_in_view()
    if not space.show_region_ui:
        yield from press("n")
    yield from until(lambda: space.show_region_ui and region("UI").active_panel_category != "UNSUPPORTED")
    region("UI").active_panel_category = "Petrichor"
    yield 0.5


def perform(steps):
    """Runs a generator from a timer. Blender then exits with 0, or with 1 if it raised."""

    def tick():
        try:
            return next(steps)
        except StopIteration:
            status = 0
        except Exception:
            traceback.print_exc()
            shutil.copy(OUT / "Xvfb_screen0", OUT / "failed.xwd")
            status = 1
        sys.stdout.flush()
        os._exit(status)

    bpy.app.timers.register(tick, first_interval=1.0, persistent=True)
