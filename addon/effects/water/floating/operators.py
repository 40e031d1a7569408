"""Add Float."""

import bpy

from ....bake import actions
from ....blender import records
from ....blender.look import LookState
from ....errors import PetrichorError
from ....props import BoolProperty
from ....text import say, sentences
from ....ui.operators.base import SELECTED, Operator, selection
from ....ui.progress import quoted_names
from .effect import Float


class PETRICHOR_OT_add_float(Operator):
    bl_idname = "petrichor.add_float"
    bl_label = "Add Float"
    bl_description = "Make the selected objects bob and tilt on the water under them. Each keeps its own path"

    selected = BoolProperty(**SELECTED)

    def run(self, context: bpy.types.Context) -> str:
        chosen = selection(context) if self.selected else list(filter(None, [records.active(context)]))
        if not chosen:
            raise PetrichorError("Nothing is selected. Select what should float")
        # Children ride with their parents.
        carried = {child for obj in chosen for child in obj.children_recursive}
        effects = [Float(obj) for obj in chosen if obj not in carried]
        for obj in [each.object for each in effects if each.object.rigid_body]:
            if obj.rigid_body.type == "ACTIVE" and not obj.rigid_body.kinematic:
                raise PetrichorError(
                    '"{}" is moved by rigid body physics. Bake that to keyframes first', obj.name
                )
        for effect in effects:
            actions.add(context, effect, lambda: None, LookState(variant="NEW"))
        report = say("Added {} to {}", say(Float.spec.label), quoted_names(effects))
        return sentences(report, say("Bake the water, so that each moves the other"))
