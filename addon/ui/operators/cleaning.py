"""Clean Cache. A click shows what would go, and asks; a script deletes it at once."""

import bpy

from ...bake import estimates
from ...bake.cache import cleaning, links
from ...errors import PetrichorError
from ...props import BoolProperty
from ...text import say
from .base import Operator, Result, running

_MAX_LISTED = 10


def _size(bakes: list[cleaning.Unused]) -> str:
    return estimates.figure(sum(each.bytes for each in bakes))


class PETRICHOR_OT_clean_cache(Operator):
    bl_idname = "petrichor.clean_cache"
    bl_label = "Clean Cache"
    bl_description = "Show the bakes that no .blend file in this folder uses, and delete them"
    bl_options = set()

    history = BoolProperty(
        name="Also Those for Undo",
        description="Also delete the bakes that only an undo step, a .blend1 backup or an autosave uses",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def obstacle(cls, context: bpy.types.Context) -> str:
        return super().obstacle(context) if running else ""

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Result:
        try:
            self._found = cleaning.unused(links.homes(bpy.data.filepath))
        except PetrichorError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        if not self._found:
            self.report({"INFO"}, say("The cache holds no unused bake"))
            return {"CANCELLED"}
        return set(context.window_manager.invoke_props_dialog(self, width=420, confirm_text="Delete"))

    def draw(self, context: bpy.types.Context) -> None:
        chosen = [each for each in self._found if self.history or not each.is_history]
        self.layout.label(text=say("Unused bakes: {}, of {}", len(chosen), _size(chosen)), translate=False)
        if chosen:
            column = self.layout.box().column(align=True)
            for each in sorted(chosen, key=lambda each: -each.bytes)[:_MAX_LISTED]:
                row = column.split(factor=0.8)
                row.label(text="/".join(each.folder.parts[-2:]), translate=False)
                row.label(text=_size([each]), translate=False)
            if len(chosen) > _MAX_LISTED:
                column.label(text=say("And {} more", len(chosen) - _MAX_LISTED), translate=False)
        if history := [each for each in self._found if each.is_history]:
            text = say("Also those kept for Undo and backups: {}, of {}", len(history), _size(history))
            self.layout.prop(self, "history", text=text)
        column = self.layout.column(align=True)
        column.label(
            text=say("Copies of a .blend file elsewhere may still need these"), icon="ERROR", translate=False
        )
        column.label(
            text=say("Think of backups, version control and other people's folders"),
            icon="BLANK1",
            translate=False,
        )

    def run(self, context: bpy.types.Context) -> str:
        gone = cleaning.clean(links.homes(bpy.data.filepath), self.history)
        return (
            say("Unused bakes deleted: {}, of {}", len(gone), _size(gone))
            if gone
            else say("The cache holds no unused bake")
        )


CLASSES = (PETRICHOR_OT_clean_cache,)
