"""A float has no maps and no material."""

import bpy

from ....blender.look import Look, LookState
from . import riding
from .effect import Float


class FloatLook(Look[Float]):
    def apply(self, context: bpy.types.Context, state: LookState) -> None:
        if state.variant == "NEW":
            riding.ride(context, [self.effect], must=True)

    def sync(self, scene: bpy.types.Scene) -> None:
        riding.ride(bpy.context, [self.effect])

    def remove(self, context: bpy.types.Context) -> None:
        riding.leave(self.effect)
