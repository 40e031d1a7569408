"""Ripples on a mesh: water, or a membrane."""

import dataclasses
from typing import Any

import numpy as np

from ...arrays import Array, transform, unit
from ...bake.effects.base import Effect
from ...blender import records
from ...blender.read import mesh, particles, units
from ...blender.read.surface import Surface
from ...blender.write import images, materials
from ...errors import PetrichorError
from ...nodes import refraction
from ...nodes.group import Group
from ...surface.chart import Chart
from ...surface.islands import Unwrap
from ...surface.simulation import Touch
from ..membrane.sim.membrane import Membrane, MembraneSettings
from ..water import nodes as ripples
from ..water.sim import caustics
from ..water.sim.water import Water, WaterSettings, unevenness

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
            ripples.set_unit_scale(material, units.metres(scene))

    def touches(self, surface: Surface, depsgraph: Any, frames: int) -> list[Touch]:
        found = super().touches(surface, depsgraph, frames)
        props, metres = surface.object.petrichor, units.metres(depsgraph.scene)
        for emitter in props.bodies.all_objects if props.bodies else depsgraph.view_layer.objects:
            for place, radius in (
                particles.deaths(emitter, depsgraph) if emitter.particle_systems and frames else ()
            ):
                place, radius = transform(surface.from_world, place), radius * metres
                found.append(Touch(place, 4 * radius, props.ripples.body_strength, reach=1.5 * radius))
        return found

    def _shared(self, props: Any) -> dict[str, Any]:
        names = ("lifetime", "body_strength", "rain", "rain_strength", "seed")
        return {name: getattr(props, name) for name in names} | {"absorb": props.edges == "ABSORB"}


class MembraneRipples(_Ripples):
    label = "Membrane Ripples"
    fit = Unwrap.ALL_FACES
    look = ripples.mirror
    memory_bytes, disk_bytes = 200, 1.5

    def suit(self, surface: Surface, scene: Any) -> None:
        """A ring takes as long to cross a locket as a portal."""
        props = surface.object.petrichor.ripples
        props.speed, props.lifetime = (
            float(np.ptp(surface.points, axis=0).max()) / 4 / units.metres(scene),
            1.5,
        )

    def settings(self, surface: Surface, scene: Any) -> MembraneSettings:
        props = surface.object.petrichor.ripples
        speed = props.speed * units.metres(scene)
        return MembraneSettings(
            speed=speed, wobble=props.wobble, classic=props.classic, **self._shared(props)
        )

    def simulation(self, chart: Chart, settings: MembraneSettings) -> Membrane:
        return Membrane(chart, settings)

    def prepare_scene(self, scene: Any) -> str:
        return refraction.prepare_scene(scene)


class WaterRipples(_Ripples):
    label = "Water Ripples"
    fit = Unwrap.HEIGHT_FIELD
    look = ripples.water
    memory_bytes, disk_bytes = 180, 2.0

    def surface(self, obj: Any, depsgraph: Any) -> Surface:
        surface = super().surface(obj, depsgraph)
        uneven = unevenness(surface.triangles.points)
        if _FLAT < uneven < _SWELL and obj.data.polygons:
            uneven = unevenness(mesh.points_of(obj.data)[mesh.triangles_of(obj.data)].astype(float))
        if uneven > _FLAT or len(surface.layout.grid.islands) > 1:
            raise PetrichorError(
                'Water needs a flat surface, and "{}" is curved. Add ripples as a Membrane instead, '
                "which runs on any mesh",
                obj.name,
            )
        return surface

    def suit(self, surface: Surface, scene: Any) -> None:
        """Deep for every wave that the map holds."""
        depth = max(float(np.ptp(surface.points, axis=0).max()) / 4, 1.0)
        surface.object.petrichor.ripples.depth = depth / units.metres(scene)

    def settings(self, surface: Surface, scene: Any) -> WaterSettings:
        obj = surface.object
        props = obj.petrichor.ripples
        return WaterSettings(
            depth=props.depth * units.metres(scene),
            viscosity=props.viscosity * 1e-6,
            tension=props.surface_tension * 1e-3,
            substeps=props.substeps,
            loop=(scene.frame_end - scene.frame_start + 1) * props.loop,
            frame_seconds=units.frame_seconds(scene),
            # Once a floor may be using the map, it must go on existing.
            caustics=props.caustics or "caustics" in records.of(obj).maps,
            light=_light(surface, scene) if props.caustics else None,
            **self._shared(props),
        )

    def depends_on(self, obj: Any, scene: Any) -> list[Any]:
        return [_lamp(obj, scene)] * obj.petrichor.ripples.caustics

    def for_still(self, settings: WaterSettings) -> WaterSettings:
        return dataclasses.replace(settings, loop=0)

    def simulation(self, chart: Chart, settings: WaterSettings) -> Water:
        return Water(chart, settings)

    def attach(self, surface: Surface, scene: Any) -> None:
        obj = surface.object
        props = obj.petrichor.ripples
        if not props.caustics:
            return
        up, to_uv = surface.layout.axes[0], surface.layout.to_uv[0]
        below = np.append(-up, up @ surface.triangles.points.mean((0, 1)))
        drift = to_uv[:, :3] @ caustics.drift(_light(surface, scene), up)
        rows = np.vstack([to_uv - np.outer(drift, below), below / (props.depth * units.metres(scene))])
        key = f"Caustics {records.of(obj).uid}"
        props.caustics_group = ripples.caustics(
            key, obj, images.of(obj, "caustics"), rows @ surface.from_object
        )
        if props.caustics_group.name == key:
            props.caustics_group.name = f"Caustics of {obj.name}"

    def undress(self, obj: Any, scene: Any) -> None:
        group, obj.petrichor.ripples.caustics_group = obj.petrichor.ripples.caustics_group, None
        records.discard(group)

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
