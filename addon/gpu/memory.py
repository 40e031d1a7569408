"""How much memory a bake may take on the GPU."""

import contextlib
import functools
import os
import re
import sys

import bpy

from ..text import say
from . import context

_SHARE = 0.8  # of the card. Blender and the desktop need the rest.
_UNTOLD = 8e9  # bytes, where neither the driver nor the system tells


def limit() -> tuple[float, str]:
    """Returns the bytes, and what sets them."""
    if not context.is_software() and (card := of_card()):
        return _SHARE * card, say("what the card can spare")
    if sys.platform == "win32":
        return _UNTOLD, say("the limit")
    machine = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    # A card that does not tell is as a rule built in, and may take half of the machine's memory.
    return machine * (_SHARE if context.is_software() else 0.5), say("what this machine can spare")


@functools.cache
def of_card() -> float:
    """Returns its bytes, or 0 if the driver does not tell. Only the status bar's text has them."""
    context.ensure()
    preferences = bpy.context.preferences
    assert preferences
    if preferences.view.is_property_readonly("show_statusbar_vram") or not bpy.data.screens:
        return 0.0
    with contextlib.ExitStack() as undo:
        undo.callback(setattr, preferences, "is_dirty", preferences.is_dirty)
        for part in ("vram", "memory", "stats"):
            name = f"show_statusbar_{part}"
            undo.callback(setattr, preferences.view, name, getattr(preferences.view, name))
            setattr(preferences.view, name, part == "vram")
        found = re.search(r"(\d+\.\d+) ?GiB", str(bpy.data.screens[0].statusbar_info()))
    return float(found[1]) * 2**30 if found else 0.0
