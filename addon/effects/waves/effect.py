"""What feeds both kinds of ripple."""

from typing import Any

import bpy

from ...arrays import transform
from ...blender.effect import Senses, Settings
from ...blender.following import Follower
from ...blender.read import particles
from ...blender.read.surface import Surface
from ...surface.simulation import Touch
from .settings import PetrichorRipples


class Ripples(Follower[PetrichorRipples, Settings]):
    def senses(self, settings: Settings) -> Senses:
        return Senses(contact_distance=0.0)

    def read_touches(self, surface: Surface, depsgraph: bpy.types.Depsgraph, frames: int) -> list[Touch]:
        """A particle that dies on the surface counts as one."""
        found, bodies = super().read_touches(surface, depsgraph, frames), self.object_props.bodies
        objects = bodies.all_objects if bodies else surface.scene.objects
        for emitter in (
            [obj for obj in objects if obj.particle_systems and obj.evaluated_get(depsgraph).is_evaluated]
            if frames
            else ()
        ):
            for place, radius in particles.deaths(emitter, depsgraph):
                place, radius = transform(surface.from_world, place), radius * surface.metres
                found.append(Touch(place, 4 * radius, self.props.body_strength, reach=1.5 * radius))
        return found

    def common_settings(self) -> dict[str, Any]:
        names = ("lifetime", "body_strength", "rain", "rain_strength", "seed")
        return {name: getattr(self.props, name) for name in names} | {"absorb": self.props.edges == "ABSORB"}
