"""Makes an object of ours that lies on the artist's render as theirs does: in view layers, and to lights.

Ours never joins a collection of the artist's scene, which would take it along into other scenes and files.
Where it must differ from its parent in a view layer, it gets a collection of its own.
"""

from collections import defaultdict
from collections.abc import Iterator

import bpy
from bpy.types import Collection, LayerCollection, Object

from ...nodes import edits
from .. import records

_IS_OURS = "petrichor_layering"  # on a collection
_FLAGS = "is_holdout", "is_shadow_catcher", "lightgroup"
_SWITCHES = "exclude", "holdout", "indirect_only"  # of a collection in a view layer

State = tuple[bool, ...]


def _states(layer: LayerCollection, above: State = (False,) * 3) -> Iterator[tuple[LayerCollection, State]]:
    state = (
        layer.exclude or layer.collection.hide_render or above[0],
        layer.holdout or above[1],
        layer.indirect_only or above[2],
    )
    yield layer, state
    for child in layer.children:
        yield from _states(child, state)


def collections_of(layer: bpy.types.ViewLayer) -> list[LayerCollection]:
    """Returns a view layer's collections at any depth, parents first, without the scene's own."""
    return [each for each, _ in _states(layer.layer_collection)][1:]


def switches(scene: bpy.types.Scene) -> int:
    """Returns a number that changes when the artist switches a collection in any view layer."""
    return hash(tuple(state for layer in scene.view_layers for _, state in _states(layer.layer_collection)))


class Layers:
    """How one scene's objects render, as it was when this was made."""

    def __init__(self, scene: bpy.types.Scene) -> None:
        self._scene, self._states = scene, list[dict[Collection, State]]()
        self._collections = defaultdict[Object, list[Collection]](list)
        for layer in scene.view_layers:
            self._states.append({each.collection: state for each, state in _states(layer.layer_collection)})
        for collection in self._states[0]:
            for obj in collection.objects:
                self._collections[obj].append(collection)
        linking = (obj.light_linking for obj in scene.objects)
        lists = {each for light in linking for each in (light.receiver_collection, light.blocker_collection)}
        self._links = {each: _link_states(each) for each in lists if each}

    def _in_layers(self, obj: Object) -> tuple[State, ...]:
        """Returns its state in each view layer. It renders if any of its collections does."""
        every = ([each[collection] for collection in self._collections[obj]] for each in self._states)
        shown = ([state for state in states if not state[0]] for states in every)
        return tuple((not states, *(any(state[i] for state in states) for i in (1, 2))) for states in shown)

    def signature(self, obj: Object) -> object:
        """Returns what is equal for objects that render alike."""
        links = tuple(states.get(obj) for states in self._links.values())
        return self._in_layers(obj), links, *(getattr(obj, name) for name in _FLAGS)

    def follow(self, ours: Object, source: Object) -> None:
        """Brings ours into line with its source. It changes nothing that is right."""
        source = records.subject(source)
        for name in [name for name in _FLAGS if getattr(ours, name) != getattr(source, name)]:
            setattr(ours, name, getattr(source, name))
        for collection, states in self._links.items():
            if collection.is_editable and states.get(ours) != states.get(source):
                _link(collection, ours, states.get(source))
        if self._collections[source] and ours.parent:
            self._place(ours, self._in_layers(source), self._in_layers(ours.parent))

    def _place(self, ours: Object, wanted: tuple[State, ...], of_parent: tuple[State, ...]) -> None:
        wanted = tuple((a[0] or b[0], *a[1:]) for a, b in zip(wanted, of_parent, strict=True))
        own = next((each for each in self._collections[ours] if each.get(_IS_OURS)), None)
        if wanted == of_parent:
            homes = self._collections[ours.parent] if own else []
        elif own:
            homes = [own]
        else:
            homes = [bpy.data.collections.new(ours.name)]
            homes[0][_IS_OURS] = True
            edits.name(homes[0])
            self._scene.collection.children.link(homes[0])
        for collection in set(homes) ^ (set(ours.users_collection) - self._links.keys()) if homes else ():
            collection.objects.link(ours) if collection in homes else collection.objects.unlink(ours)
        for layer, state in zip(self._scene.view_layers, wanted, strict=True) if wanted != of_parent else ():
            for each in [each for each in layer.layer_collection.children if each.collection == homes[0]]:
                for name, value in zip(_SWITCHES, state, strict=True):
                    if getattr(each, name) != value:
                        setattr(each, name, value)
        if own and own not in homes:
            discard_collections()


def _link_states(collection: Collection) -> dict[Object, str]:
    """Returns whether a light's list includes or excludes each of its objects."""
    children = zip(collection.children, collection.collection_children, strict=True)
    states = {obj: each.light_linking.link_state for child, each in children for obj in child.all_objects}
    own = zip(collection.objects, collection.collection_objects, strict=True)
    return states | {obj: each.light_linking.link_state for obj, each in own}


def _link(collection: Collection, ours: Object, state: str | None) -> None:
    if collection.objects.get(ours.name) == ours:
        collection.objects.unlink(ours)
    if state:
        collection.objects.link(ours)
        collection.collection_objects[len(collection.objects) - 1].light_linking.link_state = state  # type: ignore[assignment]


def spare_from_shadow(lamp: Object, ours: Object | None) -> None:
    """Lets a lamp of ours shine through an object of ours."""
    linking = lamp.light_linking
    if (_link_states(linking.blocker_collection) if linking.blocker_collection else {}) != (
        {ours: "EXCLUDE"} if ours else {}
    ):
        linking.blocker_collection = bpy.data.collections.new(lamp.name) if ours else None
        if ours:
            linking.blocker_collection[_IS_OURS] = True
            _link(linking.blocker_collection, ours, "EXCLUDE")
        discard_collections()


def discard_collections() -> None:
    ours = (each for each in bpy.data.collections if each.get(_IS_OURS) and each.is_editable)
    empty = (each for each in ours if not (each.users and (each.objects or each.children)))
    if unused := [each for each in empty if not edits.is_renamed(each)]:
        bpy.data.batch_remove(unused)
