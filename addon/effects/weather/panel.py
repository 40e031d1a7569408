"""The weather's settings."""

import bpy

from ... import compat
from ...blender import records
from ...ui.panels.widgets import button, draw_props, section
from . import directing, scenes, zones
from .effect import SceneWeather


def _draw_directing(layout: bpy.types.UILayout, context: bpy.types.Context) -> None:
    obj = records.active(context)
    for label, operator, items in (
        ("Add Zone", "add_zone", directing.ZONES),
        ("Paint", "paint_weather", directing.PAINTS),
    ):
        layout.label(text=label)
        row = layout.row(align=True)
        for kind, text, *_ in items:
            button(row, operator, text, kind=kind)
    if obj and zones.kind_of(obj):
        layout.label(text=obj.name, icon="SPHERE", translate=False)
        for name in [name for name in zones.SETTINGS if obj.get(name) is not None]:
            layout.prop(obj, f'["{name}"]', text=name, slider=True)
    elif obj and not records.is_ours(obj) and (obj.instance_type != "NONE" or hasattr(obj.data, "materials")):
        layout.label(text=obj.name, icon="OBJECT_DATA", translate=False)
        layout.prop(records.object_props(obj), "weather_role")


def _draw_air(layout: bpy.types.UILayout, effect: SceneWeather) -> None:
    if air := scenes.air_of(effect.object):
        row = layout.row(align=True)
        row.prop(effect.props, "viewport_amount")
        row.prop(air, "hide_viewport", text="")
    for entry in effect.record.outputs:
        for modifier in entry.object.modifiers[:1] if entry.object else ():
            compat.draw_modifier_input(layout, modifier, "Opacity", entry.name)
    button(layout, "add_air_layer", icon="RENDERLAYERS")


def draw(layout: bpy.types.UILayout, context: bpy.types.Context, effect: SceneWeather) -> None:
    props = effect.props
    draw_props(layout, props, "preset", "kind", "rate")
    if props.temperature == effect.temperature:
        layout.prop(props, "temperature")
    else:  # A snowy weather of release 0.2.0 has none yet.
        setting = layout.operator("wm.context_set_float", text="Set Temperature")
        setting.data_path, setting.value = "scene.petrichor.weather.temperature", effect.temperature
    draw_props(
        layout,
        props,
        "wind",
        "gusts",
        "haze",
        "overcast",
        "lightning",
        *["snow_depth"] * effect.is_snow,
        "puddles",
        "start_wetness",
        "leave_out",
    )
    if effect.is_snow:
        button(layout, "add_tracks", icon="MOD_DYNAMICPAINT")
    if body := section(layout, effect, "Direct", is_closed=False):
        _draw_directing(body, context)
    if body := section(layout, effect, "In the Air"):
        _draw_air(body, effect)
    if body := section(layout, effect, "Advanced"):
        draw_props(body, props, "pace", "seed")
        draw_props(body, effect.object_props, "run_up", "cache_folder")
        button(body, "add_masks", icon="RENDERLAYERS")
