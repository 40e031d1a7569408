"""Rain Glass: drops on a pane."""

from typing import Any

import numpy as np

from ...errors import PetrichorError
from ...gpu.chart import Chart
from ...nodes import rain_glass, refraction
from ...scene import images, materials, space
from ...scene.islands import Fit
from ...scene.surface import Surface
from ...sim.rain import Rain, RainSettings
from .base import Effect


class RainGlass(Effect):
    label = "Rain Glass"
    fit = Fit.FILM

    def dress(self, obj: Any, **options: Any) -> None:
        slot, count = options["material_slot"], len(obj.material_slots)
        if slot >= max(count, 1):
            raise PetrichorError(
                f'"{obj.name}" has {count} material slots, numbered from 0; there is no {slot}'
            )
        slots = materials.glass_slots(obj) if slot < 0 else [slot]
        materials.assign(obj, rain_glass.new_material(images.of(obj, "drops")), slots)

    def slots(self, obj: Any) -> list[int] | None:
        return materials.chosen_slots(obj)

    def suit(self, surface: Surface, scene: Any) -> None:
        """Drops of real size vanish on a large pane, so the default grows with it."""
        grid = surface.layout.grid
        longest = np.ptp(grid.islands.reshape(-1, 2, 2), axis=1).max() * grid.texel
        surface.object.petrichor.rain.drop_size = max(0.014 * longest, 0.004) / space.metres(scene)

    def settings(self, surface: Surface, scene: Any) -> RainSettings:
        given = surface.object.petrichor.rain
        size = given.drop_size * space.metres(scene)
        return RainSettings(given.coverage, size, given.lifetime, given.irregularity, given.seed)

    def simulation(self, chart: Chart, settings: RainSettings) -> Rain:
        return Rain(chart, settings)

    def prepare_scene(self, scene: Any) -> str:
        return refraction.prepare_scene(scene)
