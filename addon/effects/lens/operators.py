"""The operators that add a lens and fit it."""

import bpy

from ...bake import showing
from ...blender import kinds, records
from ...blender.look import LookState
from ...blender.write import materials, primitives
from ...props import BoolProperty, EnumProperty, FloatProperty, IntProperty
from ...text import say, sentences
from ...ui.operators.adding import Add
from ...ui.operators.base import Operator
from . import fitting
from . import nodes as lens
from .effect import Lens
from .settings import HIDE_FRAME

_PRESCRIPTION = ("sphere", "cylinder", "axis")


def _power(name: str, description: str, default: float = 0.0, **more: object) -> float:
    limits = {"min": -200, "soft_min": -12, "soft_max": 12, "max": 200, "step": 25}
    return FloatProperty(name=name, description=description, default=default, **limits, **more)


def _axis(name: str, description: str, **more: object) -> float:
    return FloatProperty(name=name, description=description, min=0, max=180, step=100, precision=0, **more)


def _frame_note(obj: bpy.types.Object) -> str:
    names = sorted(entry.material.name for entry in Lens(obj).props.frames)
    listed = ", ".join(f'"{name}"' for name in names)
    return (
        say("So that the frame shows only once, turned on Raytraced Transmission in {}", listed)
        if names
        else ""
    )


class PETRICHOR_OT_add_lens(Add):
    bl_idname = "petrichor.add_lens"
    bl_label = "Add Lens"
    bl_description = (
        "Turn the selected meshes into lenses. With nothing selected, add a pair of spectacle lenses"
    )

    kind = EnumProperty(
        name="Kind",
        description="What sets the bend",
        items=[
            ("PRESCRIPTION", "Prescription", "A power in dioptres, whatever the mesh's shape", 0),
            ("CURVATURE", "Curvature", "The mesh's own curve, with a glowing rim: the classic look", 1),
        ],
    )
    sphere = _power("Sphere (D)", "Above 0 magnifies, and below 0 shrinks", -2.0)
    cylinder = _power("Cylinder (D)", "Power added at right angles to the axis")
    axis = _axis("Axis (°)", "Anticlockwise from level, seen from the front")
    left_sphere = _power("Left Sphere (D)", "If the left eye's differs", options={"SKIP_SAVE", "HIDDEN"})
    left_cylinder = _power("Left Cylinder (D)", "If the left eye's differs", options={"SKIP_SAVE", "HIDDEN"})
    left_axis = _axis("Left Axis (°)", "If the left eye's differs", options={"SKIP_SAVE", "HIDDEN"})
    material_slot = IntProperty(
        name="Material Slot",
        description="The lens's slot, from 0. At -1: those that look like lenses, or the active one",
        default=-1,
        min=-1,
        options={"SKIP_SAVE"},
    )
    hide_frame = BoolProperty(**HIDE_FRAME)

    def make_object(self, context: bpy.types.Context) -> bpy.types.Object:
        return primitives.spectacle_lenses(context)

    def effect_on(self, obj: bpy.types.Object) -> Lens:
        return Lens(obj)

    def configure(self, context: bpy.types.Context, obj: bpy.types.Object) -> None:
        Lens(obj).props.hide_frame = self.hide_frame

    def look_state(self, context: bpy.types.Context, obj: bpy.types.Object) -> LookState:
        """If the mesh already has glass with rain on it, that becomes the lens."""
        glass = kinds.glass_slots(kinds.effects_on(obj))
        state = LookState(materials.asked_slots(obj, self.material_slot) or glass, variant=self.kind)
        for name in _PRESCRIPTION:
            left = f"left_{name}" if self.properties.is_property_set(f"left_{name}") else name
            for eye, argument in (("Right", name), ("Left", left)):
                state.values[lens.prescription.name, f"{eye} {name.title()}"] = getattr(self, argument)
        return state

    def advice(self, context: bpy.types.Context, obj: bpy.types.Object) -> str:
        slots = say("It is on material slot {}", ", ".join(map(str, fitting.slots(obj))))
        return sentences(slots * (len(obj.material_slots) > 1), _frame_note(obj))


class PETRICHOR_OT_fit_lens(Operator):
    bl_idname = "petrichor.fit_lens"
    bl_label = "Fit Again"
    bl_description = (
        "Find the lenses' front, slots and frame again, after those or the modifiers have changed"
    )
    bl_options = {"UNDO"}

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        if not context.object or Lens.spec.id not in records.get_records(context.object):
            return say("The active object has no lens. Add one first")
        return super().obstacle(context)

    def run(self, context: bpy.types.Context) -> str:
        effect = Lens(context.object)
        showing.check(context, effect)
        fitting.fit(context, effect.props)
        return sentences(say('Fitted the lens of "{}"', effect.object.name), _frame_note(effect.object))


CLASSES = (PETRICHOR_OT_add_lens, PETRICHOR_OT_fit_lens)
