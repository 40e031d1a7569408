"""The water's material, and the node group that lights its floor."""

import bpy
import numpy as np

from ...blender import records
from ...blender.effect import Findings
from ...blender.read.surface import Surface
from ...blender.write import images
from ...nodes import edits, material
from ...nodes.refraction import prepare_material
from ..waves.look import RipplesLook
from . import nodes
from .effect import WaterRipples
from .sim import caustics


class WaterLook(RipplesLook[WaterRipples]):
    own_group = nodes.water

    def own_material(self) -> bpy.types.Material:
        made = material.new("Water", (0.1, 0.3, 0.4), lambda t: t.group(nodes.water(), self.height(t)))
        made.roughness = 0.1
        prepare_material(made)
        return made

    def fit(self, surface: Surface, findings: Findings, is_live: bool) -> None:
        super().fit(surface, findings, is_live)
        obj, props, record = self.effect.object, self.effect.props, self.effect.record
        if not props.caustics or "caustics" not in record.maps:
            return
        up, to_uv = surface.layout.axes[0], surface.layout.to_uv[0]
        below = np.append(-up, up @ surface.triangles.points.mean((0, 1)))
        drift = to_uv[:, :3] @ caustics.drift(self.effect.light(surface), up)
        rows = np.vstack([to_uv - np.outer(drift, below), below / (props.depth * surface.metres)])
        key, image = f"Caustics {record.uid}", images.ensure_image(record, "caustics")
        props.caustics_group = nodes.caustics(key, obj, image, rows @ surface.from_object)
        if props.caustics_group.name == key:
            edits.name(props.caustics_group, f"Caustics of {obj.name}")

    def remove(self, context: bpy.types.Context) -> None:
        super().remove(context)
        group, self.effect.props.caustics_group = self.effect.props.caustics_group, None
        records.discard(group)
