"""Add Weather, Remove Weather, and the masks for compositing."""

import bpy

from ...bake import actions
from ...blender import kinds
from ...blender.look import LookState
from ...blender.read import units
from ...errors import PetrichorError
from ...nodes import aov
from ...props import EnumProperty, FloatProperty, IntProperty, declarations
from ...text import say, sentences
from ...ui import notices, refresh
from ...ui.operators.adding import show_material
from ...ui.operators.base import Operator
from . import scenes, settings
from .air import layer, showing
from .effect import SCENE, SceneWeather
from .winter import tracks


def _followers(weather: kinds.Simulated) -> list[kinds.AnyEffect]:
    return [effect for effect in refresh.readers(weather.props) if effect.key != weather.key]


class PETRICHOR_OT_add_weather(Operator):
    bl_idname = "petrichor.add_weather"
    bl_label = "Add Weather"
    bl_description = "Make the whole scene rainy or snowy"

    kind = EnumProperty(**settings.KIND)
    rate = FloatProperty(**settings.RATE)
    resolution = IntProperty(**settings.RESOLUTION)

    def run(self, context: bpy.types.Context) -> str:
        scene, metres = context.scene, units.metres(context.scene)
        if kinds.weather(scene):
            raise PetrichorError("The scene already has weather. Change it in the Weather panel")
        holder = bpy.data.objects.new("Weather", None)
        holder[SCENE], holder.empty_display_size = scene, 0.01
        holder.lock_location = holder.lock_rotation = holder.lock_scale = (True,) * 3  # type: ignore[assignment]
        scenes.gather(scene, holder)
        effect = SceneWeather(holder)
        props, left_out = effect.props, effect.props.leave_out

        def configure() -> None:
            # An earlier weather may have left its own settings.
            for name in set(declarations(type(props))) - set(effect.spec.set_before_adding):
                props.property_unset(name)
            props.preset, props.rate, props.resolution = self.kind, self.rate, self.resolution
            depths = (each.snow_depth() for each in kinds.simulated_on(*scene.objects))
            props.snow_depth, props.haze = max(depths, default=0) or settings.DEFAULT_SNOW_DEPTH / metres, 1.0

        try:
            context.view_layer.update()
            changes = actions.add(context, effect, configure, LookState())
        except BaseException:
            bpy.data.objects.remove(holder)
            scenes.discard_collections()
            with refresh.held():
                props.leave_out = left_out
            raise
        changes = sentences(changes, showing.prepare_scene(scene))
        refresh.renew(_followers(effect))
        warning = kinds.look_of(effect).warning()
        shown = show_material(context)
        notices.after_add[effect.key] = sentences(changes, shown)
        return sentences(say("Added {}", say("Snow" if effect.is_snow else "Rain")), changes, warning, shown)


class _OnWeather(Operator):
    bl_options = {"UNDO"}

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return super().obstacle(context) if kinds.weather(context.scene) else say("The scene has no weather")


class PETRICHOR_OT_remove_weather(_OnWeather):
    bl_idname = "petrichor.remove_weather"
    bl_label = "Remove Weather"
    bl_description = "Take the weather off every material. Your own edits to them stay"

    def run(self, context: bpy.types.Context) -> str:
        effect = kinds.weather(context.scene)
        followers = _followers(effect)
        actions.remove(context, effect)
        refresh.renew(followers)
        return say("Removed the weather")


class PETRICHOR_OT_add_air_layer(_OnWeather):
    bl_idname = "petrichor.add_air_layer"
    bl_label = "Add Air Layer"
    bl_description = (
        "Render what is in the air in a view layer of its own, and lay that over the rest in the compositor"
    )

    def run(self, context: bpy.types.Context) -> str:
        effect = SceneWeather(kinds.weather(context.scene).object)
        added = layer.add(effect, context.view_layer)
        kinds.look_of(effect).sync(context.scene)
        return say('The view layer "{}" now has the air', added.name)


class PETRICHOR_OT_add_masks(Operator):
    bl_idname = "petrichor.add_masks"
    bl_label = "Add Masks"
    bl_description = "Give the view layer AOVs for drops, wetness, puddles, snow, foam and tracks"
    bl_options = {"UNDO"}

    def run(self, context: bpy.types.Context) -> str:
        passes = context.view_layer.aovs
        for name in [name for name in aov.NAMES if name not in passes]:
            added = passes.add()
            added.name, added.type = name, "VALUE"
        return say('The view layer "{}" now has the masks', context.view_layer.name)


CLASSES = (
    PETRICHOR_OT_add_weather,
    PETRICHOR_OT_remove_weather,
    PETRICHOR_OT_add_air_layer,
    PETRICHOR_OT_add_masks,
    tracks.PETRICHOR_OT_add_tracks,
)
