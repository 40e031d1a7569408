"""Feeds the rain on a sheet of glass that rides in front of the scene's camera."""

import bpy
import numpy as np

from ....blender.effect import Dependencies, Spec
from ....blender.following import Follower
from ....blender.read import units
from ....blender.read.scene import scene_of
from ....blender.read.screen import Screen
from ....blender.read.surface import Surface
from ....surface.chart import Chart
from ..effect import has_begun, shutter_seconds
from ..sim.on_lens import LensSettings, RainOnLens
from ..sim.settings import RainSettings
from .settings import PetrichorCameraRain

_SEEN = 0.045  # m of the glass across the picture
_GUSTS = 1.0  # m/s, behind a lens's hood
_F_STOP = 16.0  # of a camera with no depth of field
_WIDEST = 0.005  # m of aperture. Through a wider one, drops would be no more than a haze


class Lens(Screen):
    """With no camera, as over footage, it stands upright and still."""

    def __init__(self, obj: bpy.types.Object, depsgraph: bpy.types.Depsgraph, resolution: int) -> None:
        super().__init__(obj, scene_of(depsgraph), resolution, _SEEN)
        self.follow(depsgraph)

    def follow(self, depsgraph: bpy.types.Depsgraph) -> None:
        scene, self.camera = self.scene, self.scene.camera and self.scene.camera.evaluated_get(depsgraph)
        self.depsgraph = depsgraph
        upright = np.array([(1.0, 0, 0, 0), (0, 0, -1, 0), (0, 1, 0, 0), (0, 0, 0, 1)])
        if self.camera:
            units.check_finite(self.camera, scene)
        matrix = np.array(self.camera.matrix_world) if self.camera else upright
        self.metres, self.from_world = units.metres(scene), units.world_to_surface(matrix, scene, np.zeros(3))
        self.gravity = self.from_world[:3, :3] @ units.gravity(scene) / self.metres

    def aperture(self) -> float:
        data = self.camera and self.camera.data
        if not isinstance(data, bpy.types.Camera):
            return 0.05 / _F_STOP
        return min(data.lens / 1000 / (data.dof.aperture_fstop if data.dof.use_dof else _F_STOP), _WIDEST)


class CameraRain(Follower[PetrichorCameraRain, LensSettings]):
    spec = Spec(
        id="CAMERA_RAIN",
        number=10,
        label="Camera Rain",
        icon="CAMERA_DATA",
        add_operator="add_camera_rain",
        order=90,
        settings_name="camera_rain",
        settings_type=PetrichorCameraRain,
        on_mesh=False,
        takes_touches=False,
        resolution=256,
        export_map="",
        memory_bytes=170,
        disk_bytes=2.5,
    )

    def make_surface(self, depsgraph: bpy.types.Depsgraph) -> Lens:
        return Lens(self.object, depsgraph, self.resolution)

    def read_settings(self, surface: Surface) -> LensSettings:
        assert isinstance(surface, Lens)
        props, sky = self.props, self.weather(surface.scene)
        rate, wind = (sky.rate_on_glass, sky.wind) if sky else (props.rate, np.zeros(3))
        if sky and rate and surface.camera:
            rate *= sky.exposure_at(surface.depsgraph, np.array(surface.camera.matrix_world)[:3, 3])
        rain = RainSettings(
            rate=rate,
            wind=tuple(surface.from_world[:3, :3] @ wind / surface.metres),
            gusts=_GUSTS,
            wetness=props.wetness,
            has_begun=has_begun(self, rate, bool(sky)),
            droplets=0.0,
            drying_time=40.0,
            scale=props.drop_scale,
            seed=props.seed,
            shutter=shutter_seconds(surface.scene),
            outdoors=(0.0, 0.0, -1.0),
        )
        return LensSettings(rain, surface.aperture() * props.blur_scale)

    def make_simulation(self, chart: Chart, settings: LensSettings) -> RainOnLens:
        return RainOnLens(chart, settings)

    def dependencies(self, scene: bpy.types.Scene) -> Dependencies:
        return Dependencies(objects=[scene.camera])
