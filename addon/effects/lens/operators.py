"""The operators that add a lens and fit it."""

from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty

from ...blender import records
from ...blender.read import units
from ...blender.write import primitives
from ...text import say
from ...ui.operators.adding import OnMesh, show_material
from ...ui.operators.base import Operator
from . import actions, fitting
from . import nodes as lens
from .settings import HIDE_FRAME

_PRESCRIPTION = ("sphere", "cylinder", "axis")


def _power(name: str, description: str, default: float = 0.0, **more: Any) -> Any:
    limits: Any = {"min": -200, "soft_min": -12, "soft_max": 12, "max": 200, "step": 25}
    return FloatProperty(name=name, description=description, default=default, **limits, **more)


def _axis(name: str, description: str, **more: Any) -> Any:
    return FloatProperty(name=name, description=description, min=0, max=180, step=100, precision=0, **more)


def _frame_note(names: list[str]) -> str:
    listed = ", ".join(f'"{name}"' for name in names)
    return (
        say("So that the frame shows only once, turned on Raytraced Transmission in {}", listed)
        if names
        else ""
    )


class PETRICHOR_OT_add_lens(OnMesh):
    bl_idname = "petrichor.add_lens"
    bl_label = "Add Lens"
    bl_description = "Turn the active mesh into a lens. With nothing selected, add a pair of spectacle lenses"

    kind: EnumProperty(
        name="Kind",
        description="What sets the bend",
        items=[
            ("PRESCRIPTION", "Prescription", "A power in dioptres, whatever the mesh's shape", 0),
            ("CURVATURE", "Curvature", "The mesh's own curve, with a glowing rim: the classic look", 1),
        ],
    )
    sphere: _power("Sphere (D)", "Above 0 magnifies, and below 0 shrinks", -2.0)
    cylinder: _power("Cylinder (D)", "Power added at right angles to the axis")
    axis: _axis("Axis (°)", "Anticlockwise from level, seen from the front")
    left_sphere: _power("Left Sphere (D)", "If the left eye's differs", options={"SKIP_SAVE", "HIDDEN"})
    left_cylinder: _power("Left Cylinder (D)", "If the left eye's differs", options={"SKIP_SAVE", "HIDDEN"})
    left_axis: _axis("Left Axis (°)", "If the left eye's differs", options={"SKIP_SAVE", "HIDDEN"})
    material_slot: IntProperty(
        name="Material Slot",
        description="The lens's slot, from 0. At -1: those that look like lenses, or the active one",
        default=-1,
        min=-1,
        options={"SKIP_SAVE"},
    )
    hide_frame: BoolProperty(**HIDE_FRAME)

    def make_object(self, context: Any) -> Any:
        return primitives.spectacle_lenses(context)

    def apply(self, context: Any, obj: Any) -> list[str]:
        group, values = lens.curvature, {}
        if self.kind == "PRESCRIPTION":
            group, values = lens.prescription, {"unit_scale": units.metres(context.scene)}
            for name in _PRESCRIPTION:
                left = f"left_{name}"
                values[f"right_{name}"] = getattr(self, name)
                values[left] = getattr(self, left if self.properties.is_property_set(left) else name)
        changes, frames = actions.add(context, obj, group, values, self.material_slot, self.hide_frame)
        slots = ", ".join(map(str, fitting.slots(obj)))
        return [
            say('Made a lens of "{}"', obj.name),
            say("It is on material slot {}", slots) if len(obj.material_slots) > 1 else "",
            changes,
            _frame_note(frames),
            show_material(context),
        ]


class PETRICHOR_OT_fit_lens(Operator):
    bl_idname = "petrichor.fit_lens"
    bl_label = "Fit Again"
    bl_description = (
        "Find the lenses' front, slots and frame again, after those or the modifiers have changed"
    )
    bl_options = {"UNDO"}

    @classmethod
    def obstacle(cls, context: Any) -> str:
        if not context.object or not records.has_lens(context.object):
            return "The active object has no lens. Add one first"
        return super().obstacle(context)

    def run(self, context: Any) -> str:
        note = _frame_note(actions.fit(context, context.object))
        return ". ".join(filter(None, (say('Fitted the lens of "{}"', context.object.name), note)))


CLASSES = (PETRICHOR_OT_add_lens, PETRICHOR_OT_fit_lens)
