"""Ripples on a mesh: water, or a membrane."""

import dataclasses
from typing import Any

import numpy as np

from ...arrays import Array, transform, unit
from ...errors import PetrichorError
from ...gpu.chart import Chart
from ...nodes import refraction, ripples
from ...nodes.group import Group
from ...scene import images, materials, mesh, particles, record, space
from ...scene.islands import Fit
from ...scene.surface import Surface
from ...sim.base import Touch
from ...sim.ripples import caustics
from ...sim.ripples.membrane import Membrane, MembraneSettings
from ...sim.ripples.water import Water, WaterSettings, unevenness
from .base import Effect

_FLAT = 0.01  # the share of its longer side by which water may stray from a plane
_SWELL = 0.15  # the same, where modifiers such as Ocean have raised a flat mesh


class _Ripples(Effect):
    displaced = True
    marked_at_rest = False
    feels_halos = True
    look: Group

    def dress(self, obj: Any, **options: Any) -> None:
        if options["replace_material"] or not any(slot.material for slot in obj.material_slots):
            materials.assign(obj, ripples.new_material(self.look, images.of(obj, "height")))

    def reach(self, settings: Any) -> float:
        return 0.0

    def sync(self, obj: Any, scene: Any) -> None:
        for material in materials.ours(obj):
            ripples.set_unit_scale(material, space.metres(scene))

    def touches(self, surface: Surface, depsgraph: Any, frames: int) -> list[Touch]:
        found = super().touches(surface, depsgraph, frames)
        given, metres = surface.object.petrichor, space.metres(depsgraph.scene)
        for emitter in given.bodies.all_objects if given.bodies else depsgraph.view_layer.objects:
            for place, radius in (
                particles.deaths(emitter, depsgraph) if emitter.particle_systems and frames else ()
            ):
                place, radius = transform(surface.from_world, place), radius * metres
                found.append(Touch(place, 4 * radius, given.ripples.body_strength, reach=1.5 * radius))
        return found

    def _shared(self, given: Any) -> dict[str, Any]:
        names = ("lifetime", "body_strength", "rain", "rain_strength", "seed")
        return {name: getattr(given, name) for name in names} | {"absorb": given.edges == "ABSORB"}


class MembraneRipples(_Ripples):
    label = "Membrane Ripples"
    fit = Fit.SKIN
    look = ripples.mirror
    memory_bytes, disk_bytes = 200, 1.5

    def suit(self, surface: Surface, scene: Any) -> None:
        """A ring takes as long to cross a locket as a portal."""
        given = surface.object.petrichor.ripples
        given.speed, given.lifetime = (
            float(np.ptp(surface.points, axis=0).max()) / 4 / space.metres(scene),
            1.5,
        )

    def settings(self, surface: Surface, scene: Any) -> MembraneSettings:
        given = surface.object.petrichor.ripples
        speed = given.speed * space.metres(scene)
        return MembraneSettings(
            speed=speed, wobble=given.wobble, classic=given.classic, **self._shared(given)
        )

    def simulation(self, chart: Chart, settings: MembraneSettings) -> Membrane:
        return Membrane(chart, settings)

    def prepare_scene(self, scene: Any) -> str:
        return refraction.prepare_scene(scene)


class WaterRipples(_Ripples):
    label = "Water Ripples"
    fit = Fit.LAYER
    look = ripples.water
    memory_bytes, disk_bytes = 180, 2.0

    def surface(self, obj: Any, depsgraph: Any) -> Surface:
        surface = super().surface(obj, depsgraph)
        uneven = unevenness(surface.patch.points)
        if _FLAT < uneven < _SWELL and obj.data.polygons:
            uneven = unevenness(mesh.points_of(obj.data)[mesh.triangles_of(obj.data)].astype(float))
        if uneven > _FLAT or len(surface.layout.grid.islands) > 1:
            raise PetrichorError(
                f'Water needs a flat surface, and "{obj.name}" is curved. Add ripples as a Membrane instead, '
                "which runs on any mesh"
            )
        return surface

    def suit(self, surface: Surface, scene: Any) -> None:
        """Deep for every wave that the map holds."""
        depth = max(float(np.ptp(surface.points, axis=0).max()) / 4, 1.0)
        surface.object.petrichor.ripples.depth = depth / space.metres(scene)

    def settings(self, surface: Surface, scene: Any) -> WaterSettings:
        obj = surface.object
        given = obj.petrichor.ripples
        return WaterSettings(
            depth=given.depth * space.metres(scene),
            viscosity=given.viscosity * 1e-6,
            tension=given.surface_tension * 1e-3,
            substeps=given.substeps,
            loop=(scene.frame_end - scene.frame_start + 1) * given.loop,
            frame_seconds=space.frame_seconds(scene),
            # Once a floor may be using the map, it must go on existing.
            caustics=given.caustics or "caustics" in record.of(obj).maps,
            light=_light(surface, scene) if given.caustics else None,
            **self._shared(given),
        )

    def depends_on(self, obj: Any, scene: Any) -> list[Any]:
        return [_lamp(obj, scene)] * obj.petrichor.ripples.caustics

    def for_still(self, settings: WaterSettings) -> WaterSettings:
        return dataclasses.replace(settings, loop=0)

    def simulation(self, chart: Chart, settings: WaterSettings) -> Water:
        return Water(chart, settings)

    def attach(self, surface: Surface, scene: Any) -> None:
        obj = surface.object
        given = obj.petrichor.ripples
        if not given.caustics:
            return
        up, to_uv = surface.layout.axes[0], surface.layout.to_uv[0]
        below = np.append(-up, up @ surface.patch.points.mean((0, 1)))
        drift = to_uv[:, :3] @ caustics.drift(_light(surface, scene), up)
        rows = np.vstack([to_uv - np.outer(drift, below), below / (given.depth * space.metres(scene))])
        key = f"Caustics {record.of(obj).uid}"
        given.caustics_group = ripples.caustics(
            key, obj, images.of(obj, "caustics"), rows @ surface.from_object
        )
        if given.caustics_group.name == key:
            given.caustics_group.name = f"Caustics of {obj.name}"

    def undress(self, obj: Any, scene: Any) -> None:
        group, obj.petrichor.ripples.caustics_group = obj.petrichor.ripples.caustics_group, None
        record.discard(group)

    def prepare_scene(self, scene: Any) -> str:
        return refraction.prepare_scene(scene)


def _lamp(obj: Any, scene: Any) -> Any:
    suns = [o for o in scene.objects if o.type == "LIGHT" and o.data.type == "SUN" and not o.hide_render]
    return obj.petrichor.ripples.light or max(suns, key=lambda o: o.data.energy, default=None)


def _light(surface: Surface, scene: Any) -> Array:
    """The way that light travels, in surface space: the chosen lamp's, the strongest sun's, or down."""
    lamp = _lamp(surface.object, scene)
    if not lamp:
        return -surface.layout.axes[0]
    matrix = surface.from_world @ np.array(lamp.matrix_world)
    return -unit(matrix[:3, 2] if getattr(lamp.data, "type", "") == "SUN" else matrix[:3, 3])
