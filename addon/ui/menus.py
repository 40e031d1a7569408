"""Petrichor in the viewport's Add and Object menus, which also puts it in search."""

import bpy

from ..blender import kinds, records
from .panels.widgets import button, subject


def draw_adds(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    layout.operator_context = "INVOKE_REGION_WIN"
    alone = subject(context) if len(context.selected_objects) == 1 else None
    for spec in (kind.effect.spec for kind in kinds.KINDS.values()):
        row = layout.row()
        row.enabled = not (
            kinds.weather(context.scene) if spec.on_scene else alone and spec.id in records.get_records(alone)
        )
        arguments = spec.add_arguments | ({"selected": True} if spec.on_mesh else {})
        button(row, spec.add_operator, f"Add {spec.label}", spec.icon, True, **arguments)


class PETRICHOR_MT_add(bpy.types.Menu):
    bl_label = "Petrichor"

    def draw(self, context: bpy.types.Context) -> None:
        draw_adds(self.layout, context)


class PETRICHOR_MT_object(bpy.types.Menu):
    bl_label = "Petrichor"

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        layout.operator_context = "INVOKE_REGION_WIN"
        button(layout, "bake", selected=True)
        button(layout, "bake_all")
        button(layout, "free_bake", selected=True)
        button(layout, "clean_cache")
        button(layout, "remove", selected=True)


def _in_add_menu(menu: bpy.types.Menu, context: bpy.types.Context) -> None:
    menu.layout.separator()
    menu.layout.menu("PETRICHOR_MT_add", icon="MATFLUID")


def _in_object_menu(menu: bpy.types.Menu, context: bpy.types.Context) -> None:
    menu.layout.menu("PETRICHOR_MT_object")


_HOSTS = {"VIEW3D_MT_add": _in_add_menu, "VIEW3D_MT_object": _in_object_menu}


def add() -> None:
    for host, draw in _HOSTS.items():
        getattr(bpy.types, host).append(draw)


def remove() -> None:
    for host, draw in _HOSTS.items():
        getattr(bpy.types, host).remove(draw)


CLASSES = (PETRICHOR_MT_add, PETRICHOR_MT_object)
