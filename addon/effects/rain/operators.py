"""The operators that add rain."""

import bpy

from ...blender import kinds
from ...blender.look import LookState
from ...blender.read import units
from ...blender.write import materials, primitives
from ...props import EnumProperty, IntProperty
from ...text import say
from ...ui.operators.adding import AddSimulated
from .effect import RainGlass, WetSurface
from .settings import PRESET


class _AddRain(AddSimulated):
    material_slot: int

    preset = EnumProperty(**PRESET)

    def effect_on(self, obj: bpy.types.Object) -> RainGlass:
        return RainGlass(obj)

    def configure(self, context: bpy.types.Context, obj: bpy.types.Object) -> None:
        super().configure(context, obj)
        effect = self.effect_on(obj)
        is_first = not kinds.shares_settings(effect)
        if is_first or self.properties.is_property_set("preset", ghost=False):
            effect.props.preset = self.preset
        if is_first:
            effect.props.touch_distance /= units.metres(context.scene)

    def look_state(self, context: bpy.types.Context, obj: bpy.types.Object) -> LookState:
        return LookState(materials.asked_slots(obj, self.material_slot))

    def summary(self, added: list[kinds.AnyEffect], notes: list[str]) -> str:
        """The panel has the rest."""
        obj, slots = added[0].object, self.effect_on(added[0].object).slots
        if len(added) == 1 and slots and len(slots) < len(obj.material_slots):
            return say(
                'Added {} to slot {} of "{}"', say(added[0].spec.label), ", ".join(map(str, slots)), obj.name
            )
        return super().summary(added, [])


def _slot(description: str) -> int:
    return IntProperty(
        name="Material Slot", description=description, default=-1, min=-1, options={"SKIP_SAVE"}
    )


class PETRICHOR_OT_add_rain_glass(_AddRain):
    bl_idname = "petrichor.add_rain_glass"
    bl_label = "Add Rain Glass"
    bl_description = (
        "Turn the selected meshes into glass with rain on it. With nothing selected, add a window pane"
    )

    material_slot = _slot("The glass's slot, from 0. At -1: those that look like glass, or the active one")

    def make_object(self, context: bpy.types.Context) -> bpy.types.Object:
        return primitives.rectangle(context, "Window Pane", 0.6, 0.45, upright=True)


class PETRICHOR_OT_add_wet_surface(_AddRain):
    bl_idname = "petrichor.add_wet_surface"
    bl_label = "Add Wet Surface"
    bl_description = "Lay rain over the selected meshes' own materials, such as car paint"

    material_slot = _slot("The slot to wet, from 0. At -1: all but those with Rain Glass or a lens")

    def effect_on(self, obj: bpy.types.Object) -> WetSurface:
        return WetSurface(obj)

    def make_object(self, context: bpy.types.Context) -> bpy.types.Object:
        return primitives.rectangle(context, "Wet Surface", 0.5, 0.5)
