"""Messages that outlast an operator, or arise outside any."""

import bpy

from ..blender.effect import Key

after_add: dict[Key, str] = {}  # what Add had to say, which the panel shows until the next operator
_waiting: list[str] = []


def warn(message: str) -> None:
    """Prints it, and leaves it for `show`. Any thread may call this."""
    print(f"Petrichor: {message}")
    if not bpy.app.background:
        _waiting.append(message)


def show(context: bpy.types.Context) -> None:
    lines = [_waiting.pop(0) for _ in range(len(_waiting))]

    def draw(menu: bpy.types.UIPopupMenu, _: bpy.types.Context) -> None:
        for line in lines:
            menu.layout.label(text=line, translate=False)

    if lines:
        context.window_manager.popup_menu(draw, title="Petrichor", icon="ERROR")
