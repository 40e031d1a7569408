"""Where the active object's bakes go, and what they cost."""

import bpy

from ...bake import estimates
from ...blender import kinds
from ...text import say
from .widgets import Panel, button, paragraph, subject


class PETRICHOR_PT_cache(Panel):
    bl_label = "Cache"
    bl_options = {"DEFAULT_CLOSED"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return bool(kinds.simulated_on(subject(context)))

    def draw(self, context: bpy.types.Context) -> None:
        layout, scene, effects = self.layout, context.scene, kinds.simulated_on(context.object)
        layout.prop(effects[0].object_props, "cache_folder", text="")
        disk = sum(estimates.disk(effect, scene.frame_end - scene.frame_start + 1) for effect in effects)
        figures = map(estimates.figure, (disk, sum(map(estimates.memory, effects))))
        paragraph(layout, context, say("A bake takes about {} of disk and {} of GPU memory", *figures))
        button(layout, "clean_cache", icon="BRUSH_DATA")
