"""When the active object's bakes play, where they go, and what they cost."""

import bpy

from ...bake import estimates
from ...blender import kinds, records
from ...blender.records import active
from ...text import say
from .. import status_cache
from .widgets import Panel, button, draw_props, paragraph, settings_column, subject


class _OfBakes(Panel):
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(kinds.simulated_on(subject(context)))


class PETRICHOR_PT_timing(_OfBakes):
    bl_label = "Timing"

    def draw(self, context: bpy.types.Context) -> None:
        column, props = settings_column(self.layout), records.object_props(active(context))
        draw_props(column, props, "run_up", "frame_offset", "time_scale", "repeat")


class PETRICHOR_PT_cache(_OfBakes):
    bl_label = "Cache"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return super().poll(context) or bool(kinds.weather(context.scene))

    def draw(self, context: bpy.types.Context) -> None:
        layout, effects = self.layout, kinds.simulated_on(subject(context)) or [kinds.weather(context.scene)]
        layout.prop(effects[0].object_props, "cache_folder", text="")
        memory = estimates.figure(sum(map(estimates.memory, effects)))
        paragraph(layout, context, say("A bake takes about {} of GPU memory", memory))
        if sizes := status_cache.superseded():
            text = say("Superseded bakes: {}, of {}", len(sizes), estimates.figure(sum(sizes)))
            paragraph(layout, context, text, "DISK_DRIVE")
        button(layout, "clean_cache", icon="BRUSH_DATA")
