"""A panel for each effect of the active object, in the manner of Blender's list of modifiers."""

import bpy

from ...blender import kinds, records
from ...blender.effect import SimulatedEffect
from ...blender.kinds import AnyEffect
from ...blender.write import shared_look
from ...text import say
from .. import presets
from ..operators.base import running
from . import baking
from .widgets import Panel, button, paragraph, section, settings_column, subject


class _EffectPanel(Panel):
    kind: kinds.Kind

    @classmethod
    def effect(cls, context: bpy.types.Context) -> AnyEffect | None:
        if cls.kind.effect.spec.on_scene:
            return kinds.weather(context.scene)
        obj = subject(context)
        return cls.kind.effect(obj) if obj and cls.kind.effect.spec.id in records.get_records(obj) else None

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return not running and bool(cls.effect(context))

    def draw_header(self, context: bpy.types.Context) -> None:
        self.layout.label(icon=self.kind.effect.spec.icon)  # type: ignore[arg-type]

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        spec, row = self.kind.effect.spec, self.layout.row(align=True)
        if issubclass(self.kind.effect, SimulatedEffect):
            presets.draw_menu(row, spec.settings_name)
        button(row, "remove", "", "X", emboss=False, effect=spec.id, selected=True)
        row.separator()

    def draw(self, context: bpy.types.Context) -> None:
        effect = self.effect(context)
        if isinstance(effect, SimulatedEffect):
            baking.draw_bake(self.layout, context, effect)
        column = settings_column(self.layout)
        self.kind.draw(column, context, effect)
        if effect.record.shared_look:
            _draw_shared_look(column, context, effect)
        if isinstance(effect, SimulatedEffect):
            baking.draw_map(column, context, effect)


def _draw_shared_look(layout: bpy.types.UILayout, context: bpy.types.Context, effect: AnyEffect) -> None:
    body, look = section(layout, effect, "Shared Look"), effect.record.shared_look
    if not body:
        return
    count = sum(
        each.shared_look == look for obj in bpy.data.objects for each in records.get_records(obj).values()
    )
    paragraph(body, context, say("Objects with this look: {}", count), "LINKED")
    for socket in shared_look.values(look):
        body.prop(socket, "default_value", text=socket.name)
    button(body, "unshare_look", icon="UNLINKED", effect=effect.spec.id)


def make_classes() -> list[type]:
    ordered = sorted(kinds.KINDS.items(), key=lambda item: item[1].effect.spec.order)
    return [
        type(
            f"PETRICHOR_PT_{name.lower()}",
            (_EffectPanel,),
            {"bl_label": kind.effect.spec.label, "kind": kind},
        )
        for name, kind in ordered
    ]
