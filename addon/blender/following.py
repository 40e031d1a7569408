"""Effects that follow the scene's weather."""

import bpy

from ..props import Options, changed
from . import kinds
from .effect import Props, Settings, SimulatedEffect, Sky

FOLLOW_WEATHER: Options = {
    "name": "Follow Weather",
    "description": "Take rain, snow, wind and shelter from the scene's weather, if it has any",
    "default": True,
    "options": set(),
    "update": changed,
}


class Follower(SimulatedEffect[Props, Settings]):
    """Its settings must have `follow_weather`."""

    def _weather(self, scene: bpy.types.Scene) -> kinds.Simulated | None:
        return kinds.weather(scene) if self.props.path_resolve("follow_weather") else None

    def weather(self, scene: bpy.types.Scene) -> Sky | None:
        found = self._weather(scene)
        return found.sky() if found else None

    def outside_settings(self, scene: bpy.types.Scene) -> list[bpy.types.PropertyGroup]:
        found = self._weather(scene)
        return [found.props] if found else []
