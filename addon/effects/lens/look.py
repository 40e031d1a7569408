"""Gives a lens its material and its modifiers."""

import bpy

from ...blender.look import LookState, MaterialLook
from ...blender.records import PetrichorSlot
from ...props import Items
from . import fitting, nodes
from .effect import Lens


class LensLook(MaterialLook[Lens]):
    groups = nodes.prescription, nodes.curvature
    builds_on_material = False
    has_settings_in_nodes = True
    _group = nodes.prescription  # for a new material

    @property
    def slot_list(self) -> Items[PetrichorSlot]:
        return self.effect.props.slots

    def slots(self) -> list[int]:
        return fitting.slots(self.effect.object)

    def choose_slots(self, earlier: list[int] | None) -> list[int]:
        return earlier or fitting.likely_slots(self.effect.object)

    def make_material(self, under: bpy.types.Material | None) -> bpy.types.Material:
        return nodes.new_material(self._group)

    def apply(self, context: bpy.types.Context, state: LookState) -> None:
        self._group = nodes.curvature if state.variant == "CURVATURE" else nodes.prescription
        super().apply(context, state)
        if not fitting.is_fitted(self.effect.object):
            fitting.fit(context, self.effect.props)

    def remove(self, context: bpy.types.Context) -> None:
        fitting.detach(self.effect.props)
        super().remove(context)
