"""A membrane shows as a mirror, or as a node group in the compositor."""

import bpy

from ...arrays import Array
from ...blender.look import Look, LookState
from ...blender.write import compositor, images
from ...nodes import material
from ..waves.look import RipplesLook
from .effect import MembraneRipples, ScreenRipple
from .nodes import mirror
from .screen_nodes import screen_ripple
from .sim.screen import full_height


class MirrorLook(RipplesLook[MembraneRipples]):
    own_group = mirror

    def own_material(self) -> bpy.types.Material:
        made = material.new(mirror.name, (0.8, 0.82, 0.85), lambda t: t.group(mirror(), self.height(t)))
        made.roughness, made.metallic = 0.1, 1.0
        return made


class ScreenLook(Look[ScreenRipple]):
    def apply(self, context: bpy.types.Context, state: LookState) -> None:
        record = self.effect.record
        frames = images.ensure_map(record, "ripple")
        if not compositor.nodes_of(context.scene, frames[0]):
            compositor.insert(
                record, context.scene, screen_ripple(), frames, radial=state.variant == "RADIAL"
            )

    def remove(self, context: bpy.types.Context) -> None:
        record = self.effect.record
        image = images.ensure_image(record, "ripple")
        compositor.take_out(compositor.Began.of(record), context.scene, screen_ripple, image)

    def heights(self, values: Array) -> Array:
        return values[..., 2] * full_height(self.effect.props.classic, 1 / max(values.shape[:2]))
