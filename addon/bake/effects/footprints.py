"""Footprints: a layer of snow, sand or mud."""

from typing import Any

from ...gpu.chart import Chart
from ...nodes import ground
from ...scene import images, materials, space
from ...scene.islands import Fit
from ...scene.surface import Surface
from ...sim.ground import Ground, GroundSettings
from .base import Effect


class Footprints(Effect):
    label = "Footprints"
    fit = Fit.LAYER
    displaced = True

    def dress(self, obj: Any, **options: Any) -> None:
        if options["replace_material"] or not any(slot.material for slot in obj.material_slots):
            materials.assign(
                obj, ground.new_material(obj.petrichor.footprints.ground, images.of(obj, "height"))
            )

    def settings(self, surface: Surface, scene: Any) -> GroundSettings:
        given, metres = surface.object.petrichor.footprints, space.metres(scene)
        return GroundSettings(given.depth * metres, given.softness * metres, given.crumble * metres)

    def simulation(self, chart: Chart, settings: GroundSettings) -> Ground:
        return Ground(chart, settings)

    def reach(self, settings: GroundSettings) -> float:
        return settings.depth

    def sync(self, obj: Any, scene: Any) -> None:
        given, metres = obj.petrichor.footprints, space.metres(scene)
        for material in materials.ours(obj):
            ground.fit_material(material, given.ground, given.depth * metres, metres)
