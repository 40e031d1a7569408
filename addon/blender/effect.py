"""What an effect tells the rest of the add-on: a Spec of facts, and an Effect that feeds its simulation."""

import abc
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Generic, Protocol, TypeVar, cast

import bpy

from ..arrays import Array
from ..props import Items, PropertyGroup
from ..strips import Strips
from ..surface.chart import Chart
from ..surface.islands import Unwrap
from ..surface.rainfall import Exposure
from ..surface.simulation import Simulation, Touch
from ..surface.sweep import Motion
from . import records
from .read import touches
from .read.scene import Bodies, SceneReader
from .read.surface import Surface
from .touch_settings import StoredTouch

Props = TypeVar("Props", bound=PropertyGroup)  # an effect's settings as the artist sees them
Settings = TypeVar("Settings")  # and as its simulation does, in metres and seconds
_Read = TypeVar("_Read", contravariant=True)
Key = tuple[int, str]  # tells effects apart: the object's session_uid, and the id
Findings = dict[str, Array]  # what a look needs to know of a finished run


@dataclass(frozen=True, kw_only=True)
class Spec:
    id: str
    number: int  # that stands for the id in files
    label: str
    icon: str
    add_operator: str  # after `petrichor.`
    add_arguments: dict[str, str] = field(default_factory=dict)
    order: int  # A mesh's effects lie on each other, with the lowest first.

    settings_name: str  # under `object.petrichor`. Effects may share one
    settings_type: type[PropertyGroup]
    also_reads: tuple[str, ...] = ()  # other effects' settings that its bake depends on
    ignores: tuple[str, ...] = ()  # of its own group, those that it does not

    unwrap: Unwrap = Unwrap.ALL_FACES
    on_mesh: bool = True  # If not, an empty carries it, and a scene has only one.
    needs_mesh: bool = True  # If not, and it is `on_mesh`, any of the artist's objects will do.
    on_scene: bool = False  # whether it covers the whole scene, and has its settings under `scene.petrichor`
    set_before_adding: tuple[str, ...] = ()  # of those settings, the ones that Add keeps
    takes_touches: bool = True
    displaces: bool = False  # by its map `height`. Only the lowest such effect on a mesh does
    is_liquid: bool = False  # If so it marks no other surface, and ground is its shore.
    needs_raytracing: bool = False
    marks_at_rest: bool = True  # whether a body that does not move changes the maps
    uses_halo_particles: bool = False  # as bodies

    resolution: int = 1024  # of Final quality
    export_map: str = "height"  # empty if it has none
    other_maps: tuple[str, ...] = ()  # of one channel, that lie on the surface as that one does
    steady_map: str = ""  # one in which few texels change, so that a bake can hold differences
    waits_for_maps: bool = False  # whether its maps need a read-back, so that a bake asks for them late
    memory_bytes: float = 0.0  # for each texel: on the GPU, at the most
    disk_bytes: float = 0.0  # and in the files of a typical frame
    nanoseconds: tuple[float, float] = 5.0, 200.0  # and in which to bake one, on a GPU and in software

    @property
    def has_bodies(self) -> bool:
        return self.on_mesh or self.on_scene


@dataclass(frozen=True)
class Snowfall:
    """What another effect needs for its snow to be the weather's. Lengths are in metres."""

    depth: float  # that snow is shaped for
    start_depth: float  # that lies in the open, if this frame is the first
    conditions: tuple[float, ...]  # of this frame, for `history`
    # Given a start depth, each frame's conditions and the seconds between them: for each frame a whole depth,
    # a loss and a wetness. A place has its share of the whole depth, less the loss: see `THIN`.
    history: Callable[[float, Array, float], Array]
    burying_seconds: Callable[[float], float]  # that it takes to snow so many metres
    find_shares: Callable[[Surface], Callable[[Array], Array]]  # at points in that surface's space


@dataclass(frozen=True)
class Sky:
    """The scene's weather in this frame, as other effects feel it. Rates are in mm/h, and speeds in m/s."""

    rain: float
    snow: float
    wind: Array
    gusts: float
    temperature: float  # °C
    snowfall: Snowfall | None  # in snowy weather, even while nothing falls
    find_exposure: Callable[[Surface], Exposure]
    exposure_at: Callable[[bpy.types.Depsgraph, Array], float]  # a place in the world, in this frame

    @property
    def is_snowy(self) -> bool:
        return bool(self.snowfall)

    def exposure(self, surface: Surface) -> Exposure:
        """As the scene stood when this was first asked."""
        surface.exposure = surface.exposure or self.find_exposure(surface)
        return surface.exposure

    @property
    def rate_on_glass(self) -> float:
        """A fifth of the snow stays, as water."""
        return self.rain + 0.2 * self.snow


class Effect(Generic[Props]):
    """One effect on one object. It holds no data of its own, so one can be made whenever it is needed."""

    spec: ClassVar[Spec]

    def __init__(self, obj: bpy.types.Object) -> None:
        self.object = obj
        self.key: Key = obj.session_uid, self.spec.id

    @property
    def props(self) -> Props:
        return cast(Props, getattr(self.object_props, self.spec.settings_name))

    @property
    def object_props(self) -> records.PetrichorSettings:
        return records.object_props(self.object)

    @property
    def record(self) -> records.PetrichorRecord:
        """Do not keep it: Blender moves records in memory as others come and go."""
        return records.get_records(self.object)[self.spec.id]

    @property
    def resolution_holder(self) -> records.PetrichorSettings | records.PetrichorRecord:
        """A linked object of version 1 has its resolution with its settings."""
        return self.object_props if self.object_props.version == 1 else self.record

    @property
    def resolution(self) -> int:
        return self.resolution_holder.resolution

    def sky(self) -> Sky | None:
        """The weather that it gives the scene, if any."""
        return None

    def thickness(self) -> float:
        """Scene units by which it raises the untouched surface."""
        return 0.0

    def snow_depth(self) -> float:
        """Returns the scene units of snow that it has laid, which a new weather starts from."""
        return 0.0

    def outside_settings(self, scene: bpy.types.Scene) -> list[bpy.types.PropertyGroup]:
        """Those that it reads and that are not its object's."""
        return []

    def front(self, depsgraph: bpy.types.Depsgraph) -> Array | None:
        """The side for effects over this one to lie on, if it has one, as a normal in the object's space."""
        return None


@dataclass(frozen=True)
class Senses:
    """What a simulation needs from the scene. Lengths are in metres."""

    contact_distance: float | None = None  # within which bodies matter, if they do
    finger_height: float | None = None  # over the surface, of the ball that stands for a touch, if one does
    laps: int = 1  # through the frames. Only the last is kept


@dataclass(frozen=True)
class Dependencies:
    """What puts a bake out of date, besides its surface and whatever moves."""

    stale_radius: float = 0.0  # scene units from the mesh, within which still bodies do
    objects: Sequence[bpy.types.Object | None] = ()
    is_sheltered: bool = False  # If so, still bodies do wherever they could keep the weather off it.
    stale_depth: float = 0.0  # m under it, within which they do
    choices: Sequence[object] = ()  # that the artist has made on other objects


class Prepass(Protocol[_Read]):
    """Sees the frames before the simulation does, and then changes the surface's layout."""

    max_frames: int  # that it needs to see, at even steps, besides the last

    def note(self, bodies: Sequence[Motion], every: Bodies, settings: _Read) -> None: ...
    def apply(self, reader: SceneReader) -> None: ...


class TouchList(Protocol):
    active_touch: int

    @property
    def touches(self) -> Items[StoredTouch]: ...


class SimulatedEffect(Effect[Props], Generic[Props, Settings], abc.ABC):
    """An effect that has maps. Only the first two methods must be written."""

    @abc.abstractmethod
    def read_settings(self, surface: Surface) -> Settings:
        """In the current frame."""

    @abc.abstractmethod
    def make_simulation(self, chart: Chart, settings: Settings) -> Simulation[Settings]: ...

    def make_surface(self, depsgraph: bpy.types.Depsgraph) -> Surface:
        """Lays the object out on a map, or refuses it."""
        return Surface(self.object, depsgraph, self.spec.unwrap, self.resolution)

    def make_prepass(self, surface: Surface) -> Prepass[Settings] | None:
        return None

    def fit_defaults(self, surface: Surface) -> None:
        """Called once, before the first simulation."""

    def wants_whole_maps(self) -> bool:
        """Whether something reads the spec's `steady_map` that knows nothing of differences."""
        return False

    def texels(self) -> float:
        """About how many its next bake has in a map."""
        width, height = self.record.size
        return float(self.resolution**2 * min(width, height) / max(width, height, 1))

    def for_still(self, settings: Settings) -> Settings:
        """The settings, less what is too slow for a still or a preview."""
        return settings

    def senses(self, settings: Settings) -> Senses:
        return Senses()

    def dependencies(self, scene: bpy.types.Scene) -> Dependencies:
        return Dependencies()

    def findings(self, surface: Surface, simulation: Simulation[Settings], is_live: bool) -> Findings:
        """A bake keeps them, so that it can be shown without the simulation."""
        return {}

    def final_maps(self, simulation: Simulation[Settings]) -> dict[str, Strips]:
        """They serve every frame so far. Names end in `playback.FINAL`."""
        return {}

    @property
    def run_up(self) -> int:
        """Frames before the bake's first. A loop comes round to its own start, so it has none."""
        return 0 if getattr(self.props, "loop", False) else self.object_props.run_up

    @property
    def touch_list(self) -> TouchList:
        return cast(TouchList, self.object_props)

    def read_touches(self, surface: Surface, depsgraph: bpy.types.Depsgraph, frames: int) -> list[Touch]:
        """Those made in so many frames, up to this one."""
        found, now = [], surface.scene.frame_current
        for index, touch, location, strength in touches.under_way(self.touch_list.touches, now, frames):
            if touch.object:
                place = surface.locate_object(touch.object, depsgraph)
            else:
                place = surface.locate(location)
            if place is not None:
                size = touch.size * surface.metres
                found.append(Touch(place, size, strength, stroke=index, follows=bool(touch.object)))
        return found
