"""Petrichor: the marks that things leave on surfaces."""

from . import effects, ui
from .ui import unregister

__all__ = ["register", "unregister"]


def register() -> None:
    ui.register(effects.load())
