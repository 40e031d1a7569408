"""The Japanese interface. Each `ja.json` holds the labels, tooltips and templates of its own folder."""

import json
from pathlib import Path

import bpy

from .. import text

_DOMAIN = __name__.removesuffix(".addon.ui.language")
_ADDON = Path(__file__).parents[1]


def japanese() -> dict[str, str]:
    files = (json.loads(path.read_text(encoding="utf-8")) for path in sorted(_ADDON.rglob("ja.json")))
    return {english: translated for entries in files for english, translated in entries.items()}


def register() -> None:
    entries = {(context, key): value for key, value in japanese().items() for context in ("*", "Operator")}
    bpy.app.translations.register(_DOMAIN, {"ja_JP": entries})
    text.translators.append(bpy.app.translations.pgettext_rpt)


def unregister() -> None:
    text.translators.clear()
    bpy.app.translations.unregister(_DOMAIN)
