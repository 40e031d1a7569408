"""Feeds the membrane's simulation, on a mesh or over the finished picture."""

from typing import cast

import bpy
import numpy as np

from ...blender import kinds
from ...blender.effect import Dependencies, SimulatedEffect, Spec, TouchList
from ...blender.read.scene import scene_of
from ...blender.read.screen import Screen
from ...blender.read.surface import Surface
from ...surface.chart import Chart
from ..waves.effect import Ripples
from ..waves.settings import PetrichorRipples
from .screen_settings import PetrichorScreen
from .sim.membrane import Membrane, MembraneSettings
from .sim.screen import ScreenMembrane


class MembraneRipples(Ripples[MembraneSettings]):
    spec = Spec(
        id="MEMBRANE",
        number=4,
        label="Membrane Ripples",
        icon="MOD_WAVE",
        add_operator="add_ripples",
        add_arguments={"medium": "MEMBRANE"},
        order=30,
        settings_name="ripples",
        settings_type=PetrichorRipples,
        ignores=(
            "depth",
            "viscosity",
            "surface_tension",
            "substeps",
            "loop",
            "caustics",
            "light",
            "breeze",
            "breeze_direction",
            "spray",
            "foam",
            "wet_band",
        ),
        displaces=True,
        needs_raytracing=True,
        marks_at_rest=False,
        uses_halo_particles=True,
        memory_bytes=200,
        disk_bytes=1.5,
    )

    def fit_defaults(self, surface: Surface) -> None:
        """A ring crosses the surface in 4 s, whatever its size."""
        self.props.speed = float(np.ptp(surface.points, axis=0).max()) / 4 / surface.metres
        if not kinds.shares_settings(self):
            self.props.lifetime = 1.5

    def read_settings(self, surface: Surface) -> MembraneSettings:
        props, speed = self.props, self.props.speed * surface.metres
        return MembraneSettings(
            speed=speed, wobble=props.wobble, classic=props.classic, **self.common_settings()
        )

    def make_simulation(self, chart: Chart, settings: MembraneSettings) -> Membrane:
        return Membrane(chart, settings)


class ScreenRipple(SimulatedEffect[PetrichorScreen, MembraneSettings]):
    spec = Spec(
        id="SCREEN",
        number=5,
        label="Screen Ripple",
        icon="NODE_COMPOSITING",
        add_operator="add_screen_ripple",
        order=100,
        settings_name="screen",
        settings_type=PetrichorScreen,
        on_mesh=False,
        resolution=512,
        export_map="ripple",
        memory_bytes=220,
        disk_bytes=4.0,
    )

    @property
    def touch_list(self) -> TouchList:
        return cast(TouchList, self.props)

    def make_surface(self, depsgraph: bpy.types.Depsgraph) -> Screen:
        return Screen(self.object, scene_of(depsgraph), self.resolution)

    def read_settings(self, surface: Surface) -> MembraneSettings:
        props = self.props
        return MembraneSettings(
            props.speed, props.lifetime, props.wobble, absorb=props.edges == "ABSORB", classic=props.classic
        )

    def make_simulation(self, chart: Chart, settings: MembraneSettings) -> ScreenMembrane:
        return ScreenMembrane(chart, settings)

    def dependencies(self, scene: bpy.types.Scene) -> Dependencies:
        return Dependencies(objects=[scene.camera] * any(touch.object for touch in self.props.touches))
