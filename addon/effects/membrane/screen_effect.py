"""Screen Ripple: a membrane over the finished picture. An empty carries its settings and its bake."""

from typing import Any

from ...arrays import Array
from ...bake.effects.base import Effect
from ...blender.read import touches
from ...blender.write import images
from ...errors import PetrichorError
from ...surface.chart import Chart
from ...surface.islands import Unwrap
from ...surface.simulation import Touch
from . import compositor
from .screen_nodes import screen_ripple
from .screen_surface import Screen
from .sim.membrane import MembraneSettings
from .sim.screen import ScreenMembrane, full_height


class ScreenRipple(Effect):
    label = "Screen Ripple"
    fit = Unwrap.ALL_FACES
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
        props = surface.object.petrichor.screen
        return MembraneSettings(
            props.speed, props.lifetime, props.wobble, absorb=props.edges == "ABSORB", classic=props.classic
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
                    'A touch follows "{}", but the scene has no camera to see it. Add one', touch.object.name
                )
            place = surface.place_of(touch.object, depsgraph) if touch.object else surface.place(*spot)
            if place is not None:
                found.append(Touch(place, touch.size, strength, stroke=index, follows=bool(touch.object)))
        return found
