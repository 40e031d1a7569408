"""The operators that add rain."""

from typing import Any

import bpy
from bpy.props import EnumProperty, IntProperty

from ...blender.read import units
from ...blender.write import materials, primitives
from ...text import say
from ...ui.operators.adding import Add
from . import effect as rain_glass
from . import settings as rain


class _AddRain(Add):
    preset: EnumProperty(**rain.PRESET)

    def configure(self, props: Any, context: Any) -> None:
        props.rain.preset = self.preset
        props.rain.touch_distance /= units.metres(context.scene)

    def dress_options(self) -> dict[str, Any]:
        return {"material_slot": self.material_slot}  # type: ignore[attr-defined]

    def advice(self, obj: Any) -> str:
        slots, props = materials.chosen_slots(obj), obj.petrichor.rain
        notes = [rain_glass.advice(obj, bpy.context.scene)]
        if slots and len(slots) < len(obj.material_slots):
            notes.append(say("The rain is on material slot {}", ", ".join(map(str, slots))))
        if props.drop_scale > 1 and not props.classic:
            notes.append(say("Real drops would be too many here, so Drop Scale is {:g}", props.drop_scale))
        return ". ".join(filter(None, notes))


def _slot(description: str) -> Any:
    return IntProperty(
        name="Material Slot", description=description, default=-1, min=-1, options={"SKIP_SAVE"}
    )


class PETRICHOR_OT_add_rain_glass(_AddRain):
    bl_idname = "petrichor.add_rain_glass"
    bl_label = "Add Rain Glass"
    bl_description = (
        "Turn the active mesh into glass with rain on it. With nothing selected, add a window pane"
    )
    effect = "RAIN"

    material_slot: _slot("The glass's slot, from 0. At -1: those that look like glass, or the active one")

    def make_object(self, context: Any) -> Any:
        return primitives.rectangle(context, "Window Pane", 0.6, 0.45, upright=True)


class PETRICHOR_OT_add_wet_surface(_AddRain):
    bl_idname = "petrichor.add_wet_surface"
    bl_label = "Add Wet Surface"
    bl_description = "Lay rain over the active mesh's own materials, such as car paint"
    effect = "WET"

    material_slot: _slot("The slot to wet, from 0. At -1: all of them")

    def make_object(self, context: Any) -> Any:
        return primitives.rectangle(context, "Wet Surface", 0.5, 0.5)


CLASSES = (PETRICHOR_OT_add_rain_glass, PETRICHOR_OT_add_wet_surface)
