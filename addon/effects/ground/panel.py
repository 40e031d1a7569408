"""The settings of Footprints."""

from typing import Any

from ... import compat
from ...blender.write import materials
from ...text import say
from ...ui.panels.base import EffectPanel, paragraph


class PETRICHOR_PT_footprints(EffectPanel):
    bl_label = "Footprints"
    effect = "FOOTPRINTS"
    presets = "footprints"

    def draw(self, context: Any) -> None:
        obj, column = context.object, self.column()
        props = obj.petrichor.footprints
        for name in ("ground", "depth", "fill_time"):
            column.prop(props, name)
        column.prop(obj.petrichor, "bodies")
        if props.tracks_group and not materials.our_slots(obj):
            hint = say(
                'To shade tracks in your own material, add the node group "{}"', props.tracks_group.name
            )
            paragraph(column, context, hint)
            column.operator("petrichor.use_ground_material", icon="MATERIAL")

        if body := _section(column, "Layer"):
            body.prop_search(props, "depth_group", obj, "vertex_groups")
            body.prop(props, "mesh_is_top")
        if body := _section(column, "Material"):
            for name in ("compaction", "rim_width", "clumping", "repose", "cohesion", "slump_time"):
                body.prop(props, name)
            for name in ("own_gravity", "softness", "crumble"):
                body.prop(props, name)
        if body := _section(column, "Detail"):
            body.prop(props, "fit_map")
            row = body.row()
            row.enabled = compat.HAS_ADAPTIVE_SUBDIVISION
            row.prop(props, "adaptive")


def _section(layout: Any, label: str) -> Any:
    header, body = layout.panel(f"petrichor_ground_{label.lower()}", default_closed=True)
    header.label(text=label)
    return body


CLASSES = (PETRICHOR_PT_footprints,)
