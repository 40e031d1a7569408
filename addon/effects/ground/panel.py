"""The settings of Footprints."""

import bpy

from ... import compat
from ...blender import kinds
from ...text import say
from ...ui.panels.widgets import draw_following, draw_props, paragraph, section
from .effect import Footprints


def draw(layout: bpy.types.UILayout, context: bpy.types.Context, effect: Footprints) -> None:
    props = effect.props
    has_own_depth = not (effect.snow_depth() and effect.is_weather_snow(context.scene))
    draw_props(layout, props, "ground", *["depth"] * has_own_depth, "fill_time")
    draw_following(layout, context, effect)
    layout.prop(effect.object_props, "bodies")
    if props.tracks_group and not (effect.record.replaces_material and kinds.look_of(effect).slots()):
        hint = say('To shade tracks in your own material, add the node group "{}"', props.tracks_group.name)
        paragraph(layout, context, hint)
        layout.operator("petrichor.use_ground_material", icon="MATERIAL")

    if body := section(layout, effect, "Layer"):
        body.prop_search(props, "depth_group", effect.object, "vertex_groups")
        draw_props(body, props, "mesh_is_top", "wading", "drifts", "thin_edge", "steepest")
    if body := section(layout, effect, "Material"):
        draw_props(body, props, "compaction", "rim_width", "clumping", "repose", "cohesion", "slump_time")
        draw_props(body, props, "own_gravity", "softness", "crumble", "throw", "pick_up")
    if body := section(layout, effect, "Detail"):
        body.prop(props, "fit_map")
        row = body.row()
        row.enabled = compat.HAS_ADAPTIVE_SUBDIVISION
        row.prop(props, "adaptive")
