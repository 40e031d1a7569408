"""Export. A click opens the file browser; a script gives the arguments."""

from pathlib import Path

import bpy

from ...bake.export import job
from ...blender import kinds
from ...blender.records import active
from ...nodes import chart
from ...props import BoolProperty, EnumProperty, IntProperty, StringProperty
from ...text import say
from ..progress import Exporting
from .base import HasEffectArgument, OnEffects, Result, active_effects, newest
from .modal import LongOperator


def _baked(context: bpy.types.Context) -> list[kinds.Simulated]:
    return [effect for effect in active_effects(context) if effect.record.baked and effect.spec.export_map]


def _uv_maps(_: bpy.types.OperatorProperties, context: bpy.types.Context, text: str) -> list[str]:
    return [*(layer.name for layer in getattr(active(context).data, "uv_layers", ())), chart.UV]


class PETRICHOR_OT_export(OnEffects, LongOperator, HasEffectArgument):
    bl_idname = "petrichor.export"
    bl_label = "Export Maps"
    bl_description = (
        "Write the bake as height, normal and other maps in PNG, with a JSON file, for a game engine"
    )
    bl_options = set()

    filepath = StringProperty(
        name="File Path",
        description="The JSON file, beside which the maps are written, or a folder for them all",
        subtype="FILE_PATH",
        options={"SKIP_SAVE", "PATH_SUPPORTS_BLEND_RELATIVE"},
    )
    filter_glob = StringProperty(
        name="Filter", description="What the browser shows", default="*.json", options={"HIDDEN"}
    )
    check_existing = BoolProperty(
        name="Check Existing", description="Warn of an earlier export", default=True, options={"HIDDEN"}
    )
    packing = EnumProperty(
        name="Packing",
        description="How the frames are put in files",
        items=[
            ("SEQUENCE", "Sequence", "A file for each frame", 0),
            ("ATLAS", "Atlas", "A flipbook: the frames side by side in one file, from the top left", 1),
        ],
    )
    green = EnumProperty(
        name="Green",
        description="Which way the normal map's green points",
        items=[
            ("OPENGL", "OpenGL", "Up the picture, as in Blender, glTF, Godot and Unity", 0),
            ("DIRECTX", "DirectX", "Down the picture, as in Unreal", 1),
        ],
    )
    resolution = IntProperty(
        name="Resolution",
        description="Pixels along the longer side of one frame, or 0 for the bake's",
        min=0,
        soft_max=4096,
        max=8192,
        subtype="PIXEL",
    )
    uv_map = StringProperty(
        name="UV Map",
        description=f"The UVs to lay the maps out in: {chart.UV} for the bake's, or none for the mesh's own",
        search=_uv_maps,
        options={"SKIP_SAVE"},
    )
    frame_start = IntProperty(
        name="Start", description="The first frame, if not the bake's", subtype="TIME", options={"SKIP_SAVE"}
    )
    frame_end = IntProperty(
        name="End", description="The last frame, if not the bake's", subtype="TIME", options={"SKIP_SAVE"}
    )
    frame_step = IntProperty(
        name="Step",
        description="Frames from one that is exported to the next",
        default=1,
        min=1,
        subtype="TIME",
    )

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        if obstacle := super().obstacle(context):
            return obstacle
        return "" if _baked(context) else say("There is no bake to export. Bake first")

    def _effect(self, context: bpy.types.Context) -> kinds.Simulated:
        return (
            kinds.choose([each for each in active_effects(context) if each.spec.export_map], self.effect)[0]
            if self.effect
            else newest(_baked(context))
        )

    def _frames(self, effect: kinds.Simulated) -> range:
        first, last = (
            getattr(self if self.properties.is_property_set(name) else effect.record, name)
            for name in ("frame_start", "frame_end")
        )
        return range(first, last + 1, self.frame_step)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Result:
        effect = self._effect(context)
        frames = self._frames(effect)
        self.frame_start, self.frame_end = frames.start, frames.stop - 1
        self.filepath = self.filepath or str(job.name_in(Path(bpy.data.filepath).parent, effect))
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        for name in ("packing", "green", "resolution"):
            layout.prop(self, name)
        if any(effect.spec.on_mesh for effect in _baked(context)):
            layout.prop(self, "uv_map", icon="GROUP_UVS", placeholder="The mesh's own")
        column = layout.column(align=True)
        for name in ("frame_start", "frame_end", "frame_step"):
            column.prop(self, name)

    def execute(self, context: bpy.types.Context) -> Result:
        """The file browser calls it too."""
        return (
            self.begin(context)
            if self.options.is_invoke and not bpy.app.background
            else super().execute(context)
        )

    def make_task(self, context: bpy.types.Context, is_clicked: bool) -> Exporting:
        effect, atlas, directx = self._effect(context), self.packing == "ATLAS", self.green == "DIRECTX"
        frames = self._frames(effect)
        return Exporting(
            effect, job.Options(self.filepath, frames, atlas, directx, self.resolution, self.uv_map)
        )


CLASSES = (PETRICHOR_OT_export,)
