"""Rain Glass: drops on a pane, or on an opaque surface."""

import math
from typing import Any

import numpy as np

from ...arrays import Array
from ...bake import image_files
from ...bake.effects.base import Effect
from ...blender import records
from ...blender.read import units
from ...blender.read.surface import Surface
from ...blender.write import images, materials, ownership
from ...errors import PetrichorError
from ...nodes import refraction
from ...surface.chart import Chart
from ...surface.islands import Unwrap
from ...text import say
from ..lens import fitting
from . import rain_materials, wind
from .sim import water
from .sim.classic import ClassicRain
from .sim.settings import ClassicSettings, Mask, RainSettings
from .sim.simulation import Rain

_COARSEST = 0.0012  # m: the texel at which most drops still show
_PLAIN = ("rate", "gusts", "drying_time", "wetness", "wander", "fog", "fog_time", "droplets", "droplet_time")


class RainGlass(Effect):
    label = "Rain Glass"
    fit = Unwrap.ONE_SIDE
    marked_at_rest = False
    relief = "drops"
    memory_bytes, disk_bytes = 135, 4.8
    compression = image_files.RLE  # Most texels are dry: half ZIP's time, for a fifth more bytes.
    material = staticmethod(rain_materials.glass)

    def dress(self, obj: Any, **options: Any) -> None:
        slot, count = options["material_slot"], len(obj.material_slots)
        materials.check_slot(obj, slot)
        fitting.make_own(obj)
        maps = {name: images.of(obj, name) for name in rain_materials.MAPS}
        slots = [slot] if slot >= 0 else self.default_slots(obj)
        made: dict[Any, Any] = {}
        for index in range(max(count, 1)) if slots is None else slots:
            theirs = obj.material_slots[index].material if count else None
            if theirs not in made:
                made[theirs] = self.material(theirs, maps)
            materials.assign(obj, made[theirs], [index])

    def undress(self, obj: Any, scene: Any) -> None:
        if fitting.slots(obj):
            ownership.make_own(obj)
            for material in materials.ours(obj):
                rain_materials.dry_lens(material)

    def default_slots(self, obj: Any) -> list[int] | None:
        return fitting.slots(obj) or materials.glass_slots(obj)

    def surface(self, obj: Any, depsgraph: Any) -> Surface:
        front = fitting.front(obj, depsgraph)
        return Surface(obj, depsgraph, self.fit, obj.petrichor.resolution, self.slots(obj), front)

    def slots(self, obj: Any) -> list[int] | None:
        return materials.chosen_slots(obj)

    def suit(self, surface: Surface, scene: Any) -> None:
        """Drops are of real size, unless so many of them would pass the limit."""
        props, grid = surface.object.petrichor.rain, surface.layout.grid
        crowding = surface.triangles.areas.sum() * water.DROPS_A_SQUARE_METRE / water.MOST_DROPS
        if crowding > 1:
            props.drop_scale = math.ceil(math.sqrt(8 * crowding))
        longest = np.ptp(grid.islands.reshape(-1, 2, 2), axis=1).max() * grid.texel
        props.drop_size = max(0.014 * longest, 0.004) / units.metres(scene)

    def settings(self, surface: Surface, scene: Any) -> RainSettings | ClassicSettings:
        obj, metres = surface.object, units.metres(scene)
        props = obj.petrichor.rain
        mask = (lambda: _mask(surface)) if props.mask_group or props.mask_image else None
        if props.classic:
            size = props.drop_size * metres
            return ClassicSettings(props.coverage, size, props.lifetime, props.irregularity, props.seed, mask)
        air = np.array(props.wind) * metres + wind.at(np.linalg.inv(surface.from_world)[:3, 3], scene)
        return RainSettings(
            **{name: getattr(props, name) for name in _PLAIN} | {"gusts": props.gusts * metres},
            advancing=props.advancing_angle,
            receding=props.receding_angle,
            wind=tuple(surface.from_world[:3, :3] @ air / metres),
            slipstream=props.slipstream * metres,
            touch_distance=props.touch_distance * metres,
            thickness=surface.layout.thickness,
            scale=props.drop_scale,
            seed=props.seed,
            loop=props.loop,
            mask=mask,
        )

    def reach(self, settings: Any) -> float | None:
        return settings.touch_distance + settings.thickness if isinstance(settings, RainSettings) else None

    def finger_height(self, settings: Any) -> float:
        return 0.0

    def farthest(self, obj: Any) -> float:
        return float(3 * obj.petrichor.rain.touch_distance)

    def depends_on(self, obj: Any, scene: Any) -> list[Any]:
        return wind.fields(scene)

    def laps(self, settings: Any) -> int:
        return 2 if isinstance(settings, RainSettings) and settings.loop else 1

    def simulation(self, chart: Chart, settings: Any) -> Rain | ClassicRain:
        return Rain(chart, settings) if isinstance(settings, RainSettings) else ClassicRain(chart, settings)

    def heights(self, obj: Any, values: Array) -> Array:
        return np.maximum(values[..., 3], 0) / 1000

    def sync(self, obj: Any, scene: Any) -> None:
        for material in materials.ours(obj):
            rain_materials.set_scale(material, obj.petrichor.rain.drop_scale / units.metres(scene))

    def prepare_scene(self, scene: Any) -> str:
        return refraction.prepare_scene(scene)


class WetSurface(RainGlass):
    label = "Wet Surface"
    material = staticmethod(rain_materials.wet_surface)

    def default_slots(self, obj: Any) -> None:
        return None

    def prepare_scene(self, scene: Any) -> str:
        return ""


def advice(obj: Any, scene: Any) -> str:
    """What to do if the map is too coarse for real drops."""
    props = obj.petrichor
    excess = records.of(obj).texel * units.metres(scene) / (_COARSEST * props.rain.drop_scale)
    if props.rain.classic or excess <= 1:
        return ""
    wanted = 2 ** math.ceil(math.log2(props.resolution * excess))
    close = say("For a close view, raise Resolution to {}", wanted) if wanted <= 8192 else ""
    notes = "Small drops are finer than this map", close, "To see drops from afar, raise Drop Scale"
    return ". ".join(filter(None, notes))


def _mask(surface: Surface) -> Mask:
    obj, corners = surface.object, surface.triangles.uv
    group, image = obj.petrichor.rain.mask_group, obj.petrichor.rain.mask_image
    weights = surface.weights(group) if group else np.ones(corners.shape[:2])
    if not image:
        return Mask(weights, corners, np.ones((1, 1)))
    uv = surface.own_uv()
    if uv is None or not np.ptp(uv, axis=1).any():
        raise PetrichorError(
            '"{}" has no UVs to lay the mask image by. Unwrap it, or use a vertex group', obj.name
        )
    return Mask(weights, uv, images.brightness(image))
