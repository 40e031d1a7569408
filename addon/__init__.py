"""Petrichor: the marks that things leave on surfaces."""

from . import effects, ui
from .ui import unregister
from .ui.exporters import glTF2ExportUserExtension

__all__ = ["glTF2ExportUserExtension", "register", "unregister"]


def register() -> None:
    ui.register(effects.load())
