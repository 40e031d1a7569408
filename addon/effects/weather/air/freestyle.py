"""Keeps Freestyle from inking what is in the air. Only a line set's own collection can do that."""

from collections.abc import Iterator

from bpy.types import Collection, FreestyleLineSet, Scene

from .. import scenes


def _line_sets(scene: Scene) -> Iterator[FreestyleLineSet]:
    for layer in scene.view_layers:
        yield from layer.freestyle_settings.linesets


def leave_out(scene: Scene, air: Collection | None) -> None:
    """A line set that has a collection of the artist's is left as it is."""
    for lines in _line_sets(scene) if scene.render.use_freestyle and air else ():
        is_free = scenes.is_air(lines.collection) if lines.collection else not lines.select_by_collection
        if is_free and lines.collection != air:
            lines.select_by_collection, lines.collection, lines.collection_negation = True, air, "EXCLUSIVE"


def restore(scene: Scene) -> None:
    for lines in [each for each in _line_sets(scene) if each.collection and scenes.is_air(each.collection)]:
        lines.select_by_collection, lines.collection, lines.collection_negation = False, None, "INCLUSIVE"
