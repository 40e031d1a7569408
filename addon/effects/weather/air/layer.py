"""A view layer of the air alone, which the scene holds out and the compositor lays back over the rest.

The other layers keep the air as Indirect Only, so that rain still shows through their windows.
"""

import bpy
from bpy.types import Collection, LayerCollection, Scene, ViewLayer

from .... import compat
from ....blender.records import PetrichorRecord
from ....blender.write import compositor, outputs
from ....blender.write.layering import collections_of
from ....errors import PetrichorError
from ....nodes import edits, group, points
from ....nodes.builder import Out, Tree
from ....nodes.group import Socket, define
from ....props import has_custom
from .. import scenes
from ..effect import SceneWeather
from . import dome
from .dome import GEOMETRY, Dome

_IS_OURS = "petrichor_air_layer"  # on the view layer, and on the collection that holds out loose objects
_BEGAN = "petrichor_air_began"  # on the scene, which outlasts all that the artist may delete
_BACKDROP = "Backdrop"


@define("Petrichor Backdrop", "Geometry", revision=1, inputs=[GEOMETRY], outputs=[GEOMETRY])
def _backdrop(t: Tree, inputs: Out) -> list[Out]:
    """Hides the sky behind the haze."""
    with t.frame("A ball round the camera"):
        return [t.add("GeometryNodeGeometryToInstance", Dome(t).skin())]


@define(
    "Petrichor Air Over",
    "Compositor",
    revision=1,
    inputs=[Socket("Image", "Color", "The picture"), Socket("Air", "Color", "The view layer of the air")],
    outputs=[Socket("Image", "Color", "The picture, with the air over it")],
)
def _over(t: Tree, inputs: Out) -> list[Out]:
    """Lays the weather's air over a picture."""
    with t.frame("Alpha Over"):
        pictures = inputs["Image"], inputs["Air"]
        return [t.add("CompositorNodeAlphaOver", *[None] * (not compat.V5), *pictures)]


def find(scene: Scene) -> ViewLayer | None:
    return next((layer for layer in scene.view_layers if layer.get(_IS_OURS)), None)


def is_needed(scene: Scene) -> bool:
    """Tells whether the air is in a view layer with passes that it would speckle."""
    passes = ("z", "mist", "normal", "cryptomatte_object", "cryptomatte_material", "cryptomatte_asset")
    layers = [] if find(scene) else [layer for layer in scene.view_layers if layer.use]
    return any(getattr(layer, f"use_pass_{name}") for layer in layers for name in passes)


def _holdouts(scene: Scene) -> list[Collection]:
    return [each for each in scene.collection.children if each.get(_IS_OURS)]


def add(effect: SceneWeather, like: ViewLayer) -> ViewLayer:
    scene = effect.scene
    if not scenes.air_of(effect.object):
        raise PetrichorError("The weather has no Weather Air collection. Bake it again")
    if layer := find(scene):
        raise PetrichorError('The view layer "{}" already has the air', layer.name)
    compositor.check(scene)
    layer = scene.view_layers.new("Weather Air")
    layer[_IS_OURS], layer.use_freestyle, layer.use_grease_pencil = True, False, False
    layer.world_override = like.world_override
    for ours, theirs in zip(collections_of(layer), collections_of(like), strict=True):
        ours.exclude = theirs.exclude and not scenes.is_ours(ours.collection)
        ours.indirect_only = theirs.indirect_only and not scenes.is_ours(ours.collection)
    backdrop = outputs.show(effect.record, _BACKDROP, dome.NO_POINTS, _backdrop())
    points.only_for_the_camera(backdrop)
    dome.keep_out_of_the_way(backdrop, scene)
    backdrop.is_holdout, backdrop.visible_transmission, backdrop.hide_viewport = True, False, True
    scenes.gather_air(effect.object, [backdrop])
    compositor.insert_layer(effect.record, scene, _over(), layer)
    scene[_BEGAN] = compositor.Began.of(effect.record)
    return layer


def _set(layer: LayerCollection, **switches: bool) -> None:
    for name in [name for name in switches if getattr(layer, name) != switches[name]]:
        setattr(layer, name, switches[name])


def _hold_out_loose(scene: Scene) -> Collection:
    """Only a collection can be held out in one view layer, and the scene's own cannot."""
    for shared in [each for each in _holdouts(scene) if each.users > 1]:
        scene.collection.children.unlink(shared)
    if not _holdouts(scene):
        made = bpy.data.collections.new("Weather Holdouts")
        made[_IS_OURS] = True
        edits.name(made)
        scene.collection.children.link(made)
    collection = _holdouts(scene)[0]
    loose = {obj for obj in scene.collection.objects if obj.type not in {"LIGHT", "CAMERA"}}
    for obj in loose ^ set(collection.objects):
        collection.objects.link(obj) if obj in loose else collection.objects.unlink(obj)
    return collection


def sync(effect: SceneWeather, scene: Scene) -> None:
    """Follows new objects, collections and view layers, and clears up if the artist has deleted the layer."""
    ours, air = find(scene), scenes.air_of(effect.object)
    if not ours:
        remove(scene, effect.record)
        return
    holdouts = _hold_out_loose(scene)
    for layer in scene.view_layers:
        for each in collections_of(layer):
            if each.collection == holdouts:
                _set(each, exclude=layer != ours, holdout=True)
            elif each.collection == air:
                _set(each, indirect_only=layer != ours, holdout=False)
            elif layer == ours:
                _set(each, holdout=not each.indirect_only)


def remove(scene: Scene, record: PetrichorRecord | None) -> None:
    if not has_custom(scene, _BEGAN):
        return
    compositor.take_out(compositor.Began(*scene[_BEGAN]), scene, _over)
    del scene[_BEGAN]
    if record:
        record.began_compositor = record.began_compositing = False
        outputs.drop(record, _BACKDROP)
    for collection in _holdouts(scene):
        scene.collection.children.unlink(collection)
        bpy.data.batch_remove([collection] * (not collection.users))
    if (layer := find(scene)) and len(scene.view_layers) > 1:
        scene.view_layers.remove(layer)
    for each in (each for layer in scene.view_layers for each in collections_of(layer)):
        _set(each, **{"indirect_only": False} if scenes.is_air(each.collection) else {})
    group.discard_unused()
