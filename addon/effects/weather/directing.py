"""Add Zone and Paint."""

import math

import bpy

from ... import compat
from ...blender import kinds, records
from ...blender.read import units
from ...errors import PetrichorError
from ...props import EnumProperty, FloatProperty, FloatVectorProperty
from ...text import say, sentences
from ...ui.operators.base import Operator
from . import paint, zones

ZONES = [
    ("DRY", "Dry", "Keeps the weather off its inside, and out of the air there", 0),
    ("WET", "Wet", "Wets its inside, even under a roof", 1),
    ("PUDDLE", "Puddle", "Floods the level surfaces inside it", 2),
    ("SNOW", "Snow", "Lays snow inside it", 3),
]
PAINTS = [
    ("WET", "Wet", "Paint wetness: white is soaked, and black is dry", 0),
    ("PUDDLE", "Puddle", "Paint puddles: white is water, and black is none", 1),
    ("SNOW", "Snow", "Paint snow: white is covered, and black is bare", 2),
]
_FEW_VERTICES = 100


class _Directing(Operator):
    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        if not kinds.weather(context.scene):
            return say("The scene has no weather")
        return "" if context.mode == "PAINT_VERTEX" else super().obstacle(context)

    def show(self, context: bpy.types.Context) -> str:
        """Brings the weather's nodes up to date. Returns what the artist should know."""
        look = kinds.look_of(kinds.weather(context.scene))
        look.sync(context.scene)
        return look.warning()


class PETRICHOR_OT_add_zone(_Directing):
    bl_idname = "petrichor.add_zone"
    bl_label = "Add Zone"
    bl_description = "Add an empty that overrules the weather inside it. Scale it, key it or parent it"

    kind = EnumProperty(name="Kind", description="What it makes of its inside", items=ZONES)
    location = FloatVectorProperty(
        name="Location",
        description="Where its middle is. It starts at the 3D cursor",
        subtype="TRANSLATION",
        options={"SKIP_SAVE"},
    )
    radius = FloatProperty(
        name="Radius", description="How far it reaches", default=1.0, min=1e-4, max=1e9, unit="LENGTH"
    )

    def run(self, context: bpy.types.Context) -> str:
        if not self.properties.is_property_set("location"):
            self.location = context.scene.cursor.location[:]
        if not self.properties.is_property_set("radius"):
            self.radius = 1 / units.metres(context.scene)
        if not all(map(math.isfinite, (*self.location, self.radius))):
            raise PetrichorError("The zone's location or radius is not a number. Set it again")
        if context.mode != "OBJECT":
            bpy.ops.object.mode_set(mode="OBJECT")
        zone = zones.new(self.kind, self.location, self.radius)
        context.scene.collection.objects.link(zone)
        context.view_layer.update()
        for obj in context.selected_objects:
            obj.select_set(False)
        zone.select_set(True)
        context.view_layer.objects.active = zone
        return sentences(say('Added "{}"', zone.name), self.show(context))


class PETRICHOR_OT_paint_weather(_Directing):
    bl_idname = "petrichor.paint_weather"
    bl_label = "Paint Weather"
    bl_description = (
        "Paint on the active mesh: white adds, black takes away, and mid grey leaves it to the weather"
    )
    bl_options = {"UNDO"}

    kind = EnumProperty(name="Kind", description="What to paint", items=PAINTS)

    def run(self, context: bpy.types.Context) -> str:
        obj = records.active(context)
        if not obj or not isinstance(obj.data, bpy.types.Mesh):
            raise PetrichorError("Select a mesh to paint on")
        if not records.is_editable(obj) or not obj.data.is_editable or obj.data.override_library:
            raise PetrichorError(
                '"{}" is linked from another file. Work on it there, or make it local', obj.name
            )
        paint.ensure(obj.data, self.kind)
        warning = self.show(context)
        context.view_layer.objects.active = obj
        bpy.ops.object.mode_set(mode="VERTEX_PAINT")
        brush = compat.vertex_paint_colour_holder(context.scene.tool_settings)
        brush.color, brush.secondary_color = (1, 1, 1), (0, 0, 0)  # Blender starts with black, which erases.
        if len(obj.data.vertices) < _FEW_VERTICES:
            warning = say("Paint is kept at the vertices, and this mesh has few. Subdivide it, or use a zone")
        return sentences(say("White adds, and black takes away"), warning)


CLASSES = (PETRICHOR_OT_add_zone, PETRICHOR_OT_paint_weather)
