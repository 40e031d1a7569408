"""Screen Ripple: a membrane over the finished picture. An empty carries its settings and its bake."""

from typing import Any

from ...arrays import Array
from ...errors import PetrichorError
from ...gpu.chart import Chart
from ...nodes.screen_ripple import screen_ripple
from ...scene import compositor, images, touches
from ...scene.islands import Fit
from ...scene.screen import Screen
from ...sim.base import Touch
from ...sim.ripples.membrane import MembraneSettings
from ...sim.ripples.screen import ScreenMembrane, full_height
from .base import Effect


class ScreenRipple(Effect):
    label = "Screen Ripple"
    fit = Fit.SKIN
    on_mesh = False
    relief = "ripple"
    memory_bytes, disk_bytes = 220, 4.0

    def dress(self, obj: Any, **options: Any) -> None:
        node = compositor.insert(obj, options["scene"], screen_ripple(), images.of(obj, "ripple"))
        node.inputs["Radial"].default_value = options["radial"]

    def undress(self, obj: Any, scene: Any) -> None:
        compositor.take_out(obj, scene, screen_ripple.find(), images.of(obj, "ripple"))

    def surface(self, obj: Any, depsgraph: Any) -> Screen:
        return Screen(obj, depsgraph.scene, obj.petrichor.resolution)

    def settings(self, surface: Any, scene: Any) -> MembraneSettings:
        given = surface.object.petrichor.screen
        return MembraneSettings(
            given.speed, given.lifetime, given.wobble, absorb=given.edges == "ABSORB", classic=given.classic
        )

    def simulation(self, chart: Chart, settings: MembraneSettings) -> ScreenMembrane:
        return ScreenMembrane(chart, settings)

    def heights(self, obj: Any, values: Array) -> Array:
        return values[..., 2] * full_height(obj.petrichor.screen.classic, 1 / max(values.shape[:2]))

    def depends_on(self, obj: Any, scene: Any) -> list[Any]:
        return [scene.camera] * any(touch.object for touch in obj.petrichor.screen.touches)

    def touches(self, surface: Any, depsgraph: Any, frames: int) -> list[Touch]:
        found, now = [], depsgraph.scene.frame_current
        for index, touch, spot, strength in touches.under_way(surface.object, now, frames):
            if touch.object and not depsgraph.scene.camera:
                raise PetrichorError(
                    f'A touch follows "{touch.object.name}", but the scene has no camera to see it. Add one'
                )
            place = surface.place_of(touch.object, depsgraph) if touch.object else surface.place(*spot)
            if place is not None:
                found.append(Touch(place, touch.size, strength, stroke=index, follows=bool(touch.object)))
        return found
