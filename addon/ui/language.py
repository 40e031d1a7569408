"""The Japanese interface. locale/ja.json holds a translation for each sentence or label.

Blender looks labels and tooltips up itself. A message that has names or figures in it goes through
`say`, which matches each sentence against those that have `{}` where the names and figures go.
"""

import functools
import inspect
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import bpy

from ..nodes import group

_DOMAIN = __name__.removesuffix(".addon.ui.language")


@functools.cache
def japanese() -> dict[str, str]:
    return dict(json.loads((Path(__file__).parent / "locale" / "ja.json").read_text(encoding="utf-8")))


@functools.cache
def _patterns() -> list[tuple[re.Pattern[str], str]]:
    """The most exact first."""
    ordered = sorted((key for key in japanese() if "{}" in key), key=lambda key: -len(key.replace("{}", "")))
    return [
        (re.compile("(.*)".join(map(re.escape, key.split("{}"))), re.S), japanese()[key]) for key in ordered
    ]


def sentences(text: str) -> list[str]:
    """A full stop inside quotes is part of a name."""
    return re.split(r'\. (?=(?:[^"]*"[^"]*")*[^"]*$)', text)


def _sentence(text: str) -> str:
    if text in japanese():
        return japanese()[text]
    for pattern, template in _patterns():
        if found := pattern.fullmatch(text):
            starts = (found.start(index + 1) for index in range(len(found.groups())))
            is_name = [text[start - 1 : start] == '"' for start in starts]
            parts = zip(found.groups(), is_name, strict=True)
            return template.format(*(part if name else _sentence(part) for part, name in parts))
    return text


def in_japanese(text: str) -> str:
    return japanese().get(text) or "。".join(map(_sentence, sentences(text)))


def say(text: str) -> str:
    """The message in the language of the interface."""
    preferences: Any = bpy.context.preferences
    is_on = bpy.app.translations.locale == "ja_JP" and preferences.view.use_translate_reports
    return in_japanese(text) if is_on else text


def _tooltips(classes: Iterable[type]) -> Iterator[str]:
    for cls in (base for each in classes for base in each.__mro__):
        yield vars(cls).get("bl_description", "")
        for prop in inspect.get_annotations(cls).values():
            keywords = getattr(prop, "keywords", {})
            yield keywords.get("description", "")
            yield from (item[2] for item in keywords.get("items", ()))
    for each in group.DEFINED.values():
        yield from (each.description, *(socket.tooltip for socket in (*each.inputs, *each.outputs)))


def register(classes: Iterable[type]) -> None:
    """Blender asks for a whole tooltip at once, so those of the classes are put together here."""
    texts = {key for key in japanese() if "{}" not in key} | set(filter(None, _tooltips(classes)))
    entries = {(context, text): in_japanese(text) for text in texts for context in ("*", "Operator")}
    bpy.app.translations.register(_DOMAIN, {"ja_JP": entries})


def unregister() -> None:
    bpy.app.translations.unregister(_DOMAIN)
