"""Petrichor in the viewport's Add and Object menus, which also puts it in search."""

from typing import Any

import bpy

# Each is an operator, its label, its icon and its arguments.
ADDS: tuple[tuple[str, str, str, dict[str, str]], ...] = (
    ("add_rain_glass", "Add Rain Glass", "MATFLUID", {}),
    ("add_wet_surface", "Add Wet Surface", "MOD_FLUIDSIM", {}),
    ("add_footprints", "Add Footprints", "MOD_DYNAMICPAINT", {}),
    ("add_ripples", "Add Water Ripples", "MOD_OCEAN", {"medium": "WATER"}),
    ("add_ripples", "Add Membrane Ripples", "MOD_WAVE", {"medium": "MEMBRANE"}),
    ("add_screen_ripple", "Add Screen Ripple", "NODE_COMPOSITING", {}),
    ("add_lens", "Add Lens", "VIEWZOOM", {}),
)


def draw_adds(layout: Any) -> None:
    layout.operator_context = "INVOKE_REGION_WIN"
    for operator, label, icon, arguments in ADDS:
        button = layout.operator(f"petrichor.{operator}", text=label, icon=icon)
        for name, value in arguments.items():
            setattr(button, name, value)


class PETRICHOR_MT_add(bpy.types.Menu):
    bl_label = "Petrichor"

    def draw(self, context: Any) -> None:
        draw_adds(self.layout)


class PETRICHOR_MT_object(bpy.types.Menu):
    bl_label = "Petrichor"

    def draw(self, context: Any) -> None:
        layout: Any = self.layout
        layout.operator_context = "INVOKE_REGION_WIN"
        for operator in ("bake", "bake_all", "free_bake", "clean_cache", "remove"):
            layout.operator(f"petrichor.{operator}")


def _in_add_menu(menu: Any, context: Any) -> None:
    menu.layout.separator()
    menu.layout.menu("PETRICHOR_MT_add", icon="MATFLUID")


def _in_object_menu(menu: Any, context: Any) -> None:
    menu.layout.menu("PETRICHOR_MT_object")


_HOSTS = {"VIEW3D_MT_add": _in_add_menu, "VIEW3D_MT_object": _in_object_menu}


def add() -> None:
    for host, draw in _HOSTS.items():
        getattr(bpy.types, host).append(draw)


def remove() -> None:
    for host, draw in _HOSTS.items():
        getattr(bpy.types, host).remove(draw)


CLASSES = (PETRICHOR_MT_add, PETRICHOR_MT_object)
