"""Takes the weather off all that no scene's weather covers any longer.

That is the work of Remove. It is also what is left when the empty is deleted, or when something is appended
from a rainy file.
"""

import bpy

from ...blender import records
from ...blender.write import proxies
from ...nodes import group
from ...props import has_custom
from . import coverage, films, labels, linked, materials, nodes, scenes, stand_ins
from .air import clouds, freestyle, layer
from .effect import SceneWeather


def _shaders() -> set[bpy.types.NodeTree]:
    own = (tree for tree in bpy.data.node_groups if tree.type == "SHADER" and tree.is_editable)
    return {tree for tree in own if group.key_of(tree).startswith("Weather ")}


def _strays() -> set[bpy.types.NodeTree]:
    return _shaders() - set(map(scenes.shader_of, scenes.weathers()))


def tidy() -> None:
    """Clears away each weather that no scene has any longer. It costs little if there is none."""
    if _shaders():
        scenes.separate()
        _switch_off_but(scenes.weathers())  # Copy Settings gives a scene the number without the weather.
    if _shaders() and _strays():
        images = {image for tree in group.made_to_order() for image in group.images_of(tree)}
        clear()
        records.discard(*_strays())
        group.discard_unused()
        records.discard(*(image for image in images if image.is_editable))
        for tree in _strays():
            group.disown(tree)  # The artist has edited it, or uses it themselves.
    scenes.discard_collections()


def clear(leaving: SceneWeather | None = None) -> None:
    """Dries all that no weather covers, as if `leaving` had gone. The artist's edits to materials stay."""
    weathers = [each for each in scenes.weathers() if not leaving or each.key != leaving.key]
    shaders = set(filter(None, map(scenes.shader_of, weathers)))
    covered = {obj for each in weathers for obj in coverage.reached_in(each.scene)}
    proxies.remove(*(obj for obj in bpy.data.objects if obj.is_editable and obj not in covered))
    linked.swap_out(obj for obj in bpy.data.objects if obj not in covered)
    stand_ins.remove(covered)
    films.discard_unused()
    for material in [each for each in bpy.data.materials if each.is_editable]:
        materials.dry(material, spared=shaders)
    rows = set(map(labels.row_name, shaders))
    for obj in [obj for obj in bpy.data.objects if obj.is_editable]:
        for name in [name for name in labels.of(obj) if labels.row_of(name) not in rows]:
            del obj[name]
    _switch_off_but(weathers)


def _switch_off_but(weathers: list[SceneWeather]) -> None:
    dry = set(bpy.data.scenes) - {each.scene for each in weathers}
    for scene in [scene for scene in dry if scene.is_editable and has_custom(scene, nodes.NUMBER)]:
        del scene[nodes.NUMBER]
        layer.remove(scene, None)
        freestyle.restore(scene)
        clouds.clear(scene)
        scene.update_tag()
