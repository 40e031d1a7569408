"""What the loop needs to know of an effect."""

import abc
from collections.abc import Collection
from typing import Any

import numpy as np

from ...arrays import Array, transform
from ...blender.read import touches, units
from ...blender.read.surface import Surface
from ...blender.write import displace, images
from ...effects.ground.prepass import ContactPrepass
from ...surface.chart import Chart
from ...surface.islands import Unwrap
from ...surface.simulation import Simulation, Touch
from .. import image_files


class Effect(abc.ABC):
    """Joins a simulation to the settings that drive it and the nodes that show it."""

    label: str
    fit: Unwrap
    memory_bytes: float  # for each texel: on the GPU, at the most
    disk_bytes: float  # and in the files of a typical frame
    displaced = False  # whether it gets a Displace modifier, driven by its map `height`
    on_mesh = True  # if not, an empty carries it and `surface` makes up what it runs on
    marked_at_rest = True  # whether a body that does not move changes the maps
    feels_halos = False  # whether particles that are drawn as halos count as bodies
    compression = image_files.ZIP
    relief = "height"  # the map that `heights` reads

    @abc.abstractmethod
    def dress(self, obj: Any, **options: Any) -> None:
        """Gives the object its material. Called once, with the operator's further arguments."""

    @abc.abstractmethod
    def settings(self, surface: Surface, scene: Any) -> Any:
        """The simulation's settings in this frame, in metres and seconds."""

    @abc.abstractmethod
    def simulation(self, chart: Chart, settings: Any) -> Simulation: ...

    def undress(self, obj: Any, scene: Any) -> None:  # noqa: B027
        """Takes away what the record does not list, before the effect is removed."""

    def surface(self, obj: Any, depsgraph: Any) -> Surface:
        """Lays the object out, or refuses it."""
        return Surface(obj, depsgraph, self.fit, obj.petrichor.resolution, self.slots(obj))

    def survey(self, surface: Any) -> ContactPrepass | None:
        """What must see all the frames first, if the layout depends on where bodies go."""
        return None

    def findings(self, surface: Any, simulation: Any, is_live: bool = False) -> dict[str, Array]:
        """What `displace` needs to know of the run. A bake keeps it, so it can be shown after a crash."""
        return {}

    def displace(self, surface: Any, findings: dict[str, Array], scene: Any, is_live: bool) -> None:
        """Attaches the modifiers that follow the chart's, if the effect is `displaced`."""
        displace.attach(surface.object, surface, images.of(surface.object, "height"))

    def touches(self, surface: Surface, depsgraph: Any, frames: int) -> list[Touch]:
        """Those made in so many frames, up to this one."""
        scene, found = depsgraph.scene, []
        for index, touch, place, strength in touches.under_way(surface.object, scene.frame_current, frames):
            if touch.object:
                origin = touch.object.evaluated_get(depsgraph).matrix_world.translation
                spot = transform(surface.from_world, np.array(origin))
            else:
                spot = transform(surface.from_object, np.array(place))
            found.append(
                Touch(
                    spot, touch.size * units.metres(scene), strength, stroke=index, follows=bool(touch.object)
                )
            )
        return found

    def finger_height(self, settings: Any) -> float | None:
        """Metres over the surface at which a touch acts as a ball, or None if touches are taken as such."""
        return None

    def farthest(self, obj: Any) -> float:
        """Scene units from the mesh beyond which a still body cannot matter."""
        return 0.0

    def depends_on(self, obj: Any, scene: Any) -> list[Any]:
        """The objects, besides bodies, that a bake goes out of date with."""
        return []

    def for_still(self, settings: Any) -> Any:
        """The settings, less what is too slow for a still."""
        return settings

    def laps(self, settings: Any) -> int:
        """How many times the frames are run through. Only the last lap is kept."""
        return 1

    def attach(self, surface: Surface, scene: Any) -> None:  # noqa: B027
        """Builds whatever depends on the layout, whenever the maps have been replaced."""

    def slots(self, obj: Any) -> Collection[int] | None:
        """The material slots whose faces carry the effect, or None for the whole mesh."""
        return None

    def reach(self, settings: Any) -> float | None:
        """Metres from the surface within which bodies matter, or None if they do not."""
        return None

    def suit(self, surface: Surface, scene: Any) -> None:  # noqa: B027
        """Fits default settings to the surface. Called once, before the first simulation."""

    def sync(self, obj: Any, scene: Any) -> None:  # noqa: B027
        """Brings materials into line with the settings, whenever the maps have been replaced."""

    def warning(self, obj: Any) -> str:
        """What the artist should know of the last bake, if anything."""
        return ""

    def prepare_scene(self, scene: Any) -> str:
        """Changes render settings that the effect needs, and says which."""
        return ""

    def heights(self, obj: Any, values: Array) -> Array:
        """For export: how far the surface is raised, in metres, from a frame of the map `relief`."""
        return values[..., 0]
