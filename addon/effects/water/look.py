"""Shows water: its material, its mesh, its spray, the band that it wets, and the light on its floor."""

import bpy
import numpy as np

from ...arrays import Array
from ...blender import records
from ...blender.effect import Findings
from ...blender.read import rendered, units
from ...blender.read.surface import Surface
from ...blender.write import images, outputs
from ...blender.write.flights import Flights
from ...nodes import edits, material
from ...nodes.builder import Tree
from ...nodes.refraction import prepare_material
from ...surface.state import part_of
from ..waves.look import RipplesLook
from . import boats, ice, modifiers, nodes, reader, wet_band
from .effect import WaterRipples
from .floating import riding
from .maps import Facts
from .sim import caustics

_SPRAY = Flights("Spray", opacity=0.6, shutter=0.012)


class WaterLook(RipplesLook[WaterRipples]):
    own_group = nodes.water

    def own_material(self) -> bpy.types.Material:
        made = material.new("Water", (0.1, 0.3, 0.4), lambda t: t.group(nodes.water(), self.height(t)))
        made.roughness = 0.1
        prepare_material(made)
        return made

    def fit(self, surface: Surface, findings: Findings, is_live: bool) -> None:
        record, grid, up = self.effect.record, surface.layout.grid, surface.layout.axes[0]
        above = np.append(up, -up @ surface.triangles.points.mean((0, 1)))
        rows = np.vstack([surface.layout.to_uv[0], above])
        facts = Facts.of(rows @ surface.from_object, np.array(grid.size) * grid.texel, findings, is_live)
        afloat = boats.show(record, part_of(findings, "hulls"))
        reader.fit(record, facts, afloat)
        if self.displaces:
            modifiers.attach(record, surface, facts, findings)
        if len(findings.get("spray", ())):
            shown = _SPRAY.show(
                record, findings["spray"], findings["to_object"], units.step_seconds(surface.scene)
            )
            shown.visible_glossy = True
        else:
            outputs.drop(record, _SPRAY.name)
        wetted = (
            findings["wetted"].tolist() if findings and self.effect.props.wet_band and self.displaces else []
        )
        wet_band.show(record, facts, afloat, wetted, float(findings.get("wet_to", 0)) + 0.5)
        if afloat:
            self.drop_strays(surface.scene)
        self._fit_caustics(surface, rows)
        self.sync(surface.scene)

    def sync(self, scene: bpy.types.Scene) -> None:
        super().sync(scene)
        for node in [node for node in self.group_nodes() if "Slope" in node.inputs]:
            if not any(reader.feeds(socket) for socket in node.inputs):
                t = Tree(node.id_data)  # type: ignore[arg-type]
                maps = t.group(reader.ensure(self.effect.record))
                t.finish((node.location_absolute.x - 260, node.location_absolute.y - 420))
                for name in [each.name for each in reader.OUTPUTS if each.name in node.inputs]:
                    if not node.inputs[name].is_linked:
                        t.feed(node.inputs[name], maps[name])
        self.coat([nodes.water], ice.water_ice, "ice")

    def drop_strays(self, scene: bpy.types.Scene) -> None:
        record, shown = self.effect.record, rendered.objects(scene)
        wet_band.drop(record, shown)
        wet_band.follow(record, scene)
        if record.reader:
            boats.follow(record.reader, shown)

    def retimed(self, context: bpy.types.Context) -> None:
        riding.renew(context)

    def _fit_caustics(self, surface: Surface, rows: Array) -> None:
        obj, props, record = self.effect.object, self.effect.props, self.effect.record
        if not props.caustics or "caustics" not in record.maps:
            return
        to_uv, below = rows[:2], -rows[2]
        drift = to_uv[:, :3] @ caustics.drift(self.effect.light(surface), rows[2, :3])
        rows = np.vstack([to_uv - np.outer(drift, below), below / (props.depth * surface.metres)])
        key, image = f"Caustics {record.uid}", images.ensure_image(record, "caustics")
        props.caustics_group = nodes.caustics(key, obj, image, rows @ surface.from_object)
        if props.caustics_group.name == key:
            edits.name(props.caustics_group, f"Caustics of {obj.name}")

    def remove(self, context: bpy.types.Context) -> None:
        super().remove(context)
        group, self.effect.props.caustics_group = self.effect.props.caustics_group, None
        records.discard(group)
        self.effect.record.baked = False
        riding.renew(context)
