"""Petrichor: the marks that things leave on surfaces."""

from .ui import register, unregister

__all__ = ["register", "unregister"]
