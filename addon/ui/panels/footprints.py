"""The settings of Footprints."""

from typing import Any

from ... import compat
from ...scene import materials
from .base import EffectPanel, paragraph


class PETRICHOR_PT_footprints(EffectPanel):
    bl_label = "Footprints"
    effect = "FOOTPRINTS"
    presets = "footprints"

    def draw(self, context: Any) -> None:
        obj, column = context.object, self.column()
        given = obj.petrichor.footprints
        for name in ("ground", "depth", "fill_time"):
            column.prop(given, name)
        column.prop(obj.petrichor, "bodies")
        if given.tracks_group and not materials.our_slots(obj):
            hint = f'To shade tracks in your own material, add the node group "{given.tracks_group.name}"'
            paragraph(column, context, hint)
            column.operator("petrichor.use_ground_material", icon="MATERIAL")

        if body := _section(column, "Layer"):
            body.prop_search(given, "depth_group", obj, "vertex_groups")
            body.prop(given, "mesh_is_top")
        if body := _section(column, "Material"):
            for name in ("compaction", "rim_width", "clumping", "repose", "cohesion", "slump_time"):
                body.prop(given, name)
            for name in ("own_gravity", "softness", "crumble"):
                body.prop(given, name)
        if body := _section(column, "Detail"):
            body.prop(given, "fit_map")
            row = body.row()
            row.enabled = compat.HAS_ADAPTIVE_SUBDIVISION
            row.prop(given, "adaptive")


def _section(layout: Any, label: str) -> Any:
    header, body = layout.panel(f"petrichor_ground_{label.lower()}", default_closed=True)
    header.label(text=label)
    return body


CLASSES = (PETRICHOR_PT_footprints,)
