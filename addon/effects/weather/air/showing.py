"""Makes the objects that show what is in the air, and keeps them in line with the settings."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Material, NodeTree, Object, Scene

from .... import compat
from ....arrays import Array
from ....blender.effect import Findings
from ....blender.read import digest, units
from ....blender.read.mesh import mesh_of
from ....blender.records import PetrichorRecord
from ....blender.write import curves, outputs
from ....nodes import edits, points
from ....nodes.builder import IS_MANAGED, Out, Tree
from ....nodes.group import Group
from ....text import sentences
from .. import scenes
from ..effect import SceneWeather
from . import clouds, daylight, dials, dome, freestyle, haze, layer, lightning
from .dials import variable
from .nodes import Air


@dataclass(frozen=True)
class Cards:
    build: Callable[[Air], Out]
    table: str  # among the findings
    lit: Callable[[Tree, Out], Out]
    opacity: float
    shutter: float = 0.0


CARDS = {
    "Rain": Cards(Air.rain, "falling", points.clear, 0.22, 0.014),
    "Flakes": Cards(Air.flakes, "falling", points.white, 0.95, 0.002),
    "Sleet": Cards(Air.rain, "sleet", points.clear, 0.3, 0.01),
    "Spindrift": Cards(Air.spindrift, "spindrift", points.white, 0.3),
    "Veils": Cards(Air.veils, "veils", points.clear, 0.18),
    "Crowns": Cards(Air.crowns, "crowns", points.clear, 0.7),
    "Splashes": Cards(Air.splashes, "splashes", points.clear, 0.8, 0.003),
    "Mist": Cards(Air.mist, "mist", points.clear, 0.14),
    "Drips": Cards(Air.drips, "drips", points.clear, 0.7, 0.012),
}
HAZE, FAR_HAZE, COVER = _DOMES = "Haze", "Far Haze", "Cloud Cover"
_PROBE = "Haze Probe"


def _object(record: PetrichorRecord, name: str) -> Object | None:
    return outputs.own(record, record.outputs[name]) if name in record.outputs else None


def prepare_scene(scene: Scene) -> str:
    """Changes the render settings that the air needs, and says what those were."""
    return sentences(points.prepare_scene(scene), haze.prepare_scene(scene))


def show(effect: SceneWeather, findings: Findings, trees: Mapping[str, NodeTree]) -> list[Object]:
    """Shows the tables of a still or a bake, and returns the objects that measure in its space."""
    record = effect.record
    dials.show(record, findings["camera path"], findings["extinctions"])
    outputs.drop(record, *(CARDS.keys() - trees.keys()))
    shown = [_show_cards(record, name, trees[name], findings) for name in CARDS if name in trees]
    corners = np.zeros(4 * len(findings["indoors"]), dome.NO_POINTS.dtype)
    corners["place"] = findings["indoors"].reshape(-1, 3)
    triangles = (np.arange(0, len(corners), 4)[:, None] + (0, 1, 2, 0, 2, 3)).reshape(-1, 3)
    low, high = findings["hazy box"].tolist()
    near = _show_dome(record, HAZE, haze.near, haze.near_material, corners, triangles)
    far = _show_dome(record, FAR_HAZE, haze.far, haze.far_material)
    for obj in (near, far):
        obj.visible_diffuse = obj.visible_shadow = False
        for name, corner in (("Low", low), ("High", high)):
            compat.set_modifier_input(obj.modifiers[0], name, corner)
        shown.append(obj)
    far.hide_probe_sphere, probe = False, outputs.ensure(record, _PROBE, haze.new_probe)
    probe.hide_viewport = True
    scenes.gather_air(effect.object, [*shown, probe])
    return shown


def _show_cards(record: PetrichorRecord, name: str, tree: NodeTree, findings: Findings) -> Object:
    cards, is_new = CARDS[name], not _object(record, name)
    obj = outputs.show(record, name, findings[cards.table], tree)
    if is_new:
        outputs.give_material(obj, points.new_material(obj.name, cards.lit))
        outputs.set_inputs(obj.modifiers[0], {"Opacity": cards.opacity, "Shutter": cards.shutter})
    if is_new or not compat.modifier_input(obj.modifiers[0], "Camera Path"):  # The second is of 0.2.0.
        points.only_for_the_camera(obj)
        points.set_motion_blur(obj, True)
    return obj


def _show_dome(
    record: PetrichorRecord,
    name: str,
    recipe: Group,
    new_material: Callable[[str], Material],
    table: Array = dome.NO_POINTS,
    triangles: Array | None = None,
) -> Object:
    is_new = not _object(record, name)
    obj = outputs.show(record, name, table, recipe(), triangles)
    if is_new:
        outputs.give_material(obj, new_material(obj.name))
        dome.keep_out_of_the_way(obj, SceneWeather(obj.parent).scene)
    return obj


def _drive_input(obj: Object, name: str, expression: str, /, **variables: curves.Variable) -> None:
    for modifier in obj.modifiers[:1]:
        if path := compat.modifier_input_path(modifier, name):
            curves.drive(obj, path, expression, **variables)


def _drive_parameter(obj: Object, name: str, expression: str, /, **variables: curves.Variable) -> None:
    """Drives a number in the object's material, which it does not share with a copy in another scene."""
    materials = mesh_of(obj).materials
    if not materials or not materials[0] or not materials[0].node_tree:
        return
    if any(materials[0] in mesh.materials[:] for mesh in _twins(obj)):
        materials[0] = materials[0].copy()
        edits.name(materials[0])
        compat.set_modifier_input(obj.modifiers[0], "Material", materials[0])
    for node in [node for node in materials[0].node_tree.nodes if node.get(IS_MANAGED) == name]:
        curves.drive(node.outputs[0], "default_value", expression, **variables)


def _twins(obj: Object) -> list[bpy.types.Mesh]:
    others = (SceneWeather(each).record for each in scenes.empties() if each != obj.parent)
    shown = (entry.object for record in others for entry in record.outputs if entry.name in _DOMES)
    return [mesh_of(each) for each in shown if each and each != obj]


def watched(scene: Scene) -> Hashable:
    """Returns what `sync` reads of the scene. A new curve may be the first key on a setting."""
    render, layers = scene.render, scene.view_layers
    worlds = scene.world, *(each.world_override for each in layers)
    lines = render.use_freestyle * sum(len(each.freestyle_settings.linesets) for each in layers)
    shown = tuple(each.session_uid if each else 0 for each in worlds)
    return shown, render.engine, render.film_transparent, len(digest.curves_of(scene)), lines


def sync(effect: SceneWeather, scene: Scene) -> None:
    """It writes nothing that is right already."""
    if controls := _object(effect.record, dials.NAME):
        _sync_cards(effect, scene, controls)
        _sync_haze(effect, scene, controls)
        _sync_sky(effect, scene, controls)
        layer.sync(effect, scene)
        freestyle.leave_out(scene, scenes.air_of(effect.object))


def _sync_cards(effect: SceneWeather, scene: Scene, controls: Object) -> None:
    lens = {
        "on": dials.camera_setting(scene, "dof.use_dof", 0.0),
        "lens": dials.camera_setting(scene, "lens", 0.0),
        "stop": dials.camera_setting(scene, "dof.aperture_fstop", 1.0),
    }
    aperture = f"(engine==0)*on*lens*{units.metres(scene) / 1000:.6g}/max(stop,0.01)+0*frame"
    for obj in filter(None, (_object(effect.record, name) for name in CARDS)):
        for modifier in obj.modifiers[:1]:
            amount = effect.props.viewport_amount
            outputs.set_inputs(modifier, {"Camera Path": controls, "Viewport Amount": amount})
        # EEVEE, which is the first of the engines, blurs what is blended as it does what lies behind that.
        _drive_input(obj, "Aperture", aperture, engine=(scene, "render.engine"), **lens)
        _drive_input(obj, "All Round", "(kind==2)+0*frame", kind=dials.camera_setting(scene, "type", 0.0))


def _sync_haze(effect: SceneWeather, scene: Scene, controls: Object) -> None:
    dials.follow_bake(controls, effect.record)
    dials.follow(controls, scene, dials.HAZE, "haze")
    law, metres = (
        {name: variable(controls, name) for name in (dials.HAZE, dials.EXTINCTION)},
        units.metres(scene),
    )
    near, far = (_object(effect.record, name) for name in (HAZE, FAR_HAZE))
    for obj in filter(None, (near, far)):
        _drive_input(obj, "Extinction", "haze*extinction", **law)
        _drive_input(obj, "Transparent Film", "clear", clear=(scene, "render.film_transparent"))
    if near:
        _drive_parameter(near, dome.PARAMETER, f"haze*extinction*{metres:.6g}", **law)
    if far:
        _drive_parameter(far, dome.PARAMETER, f"{dome.DENSITY * metres:.6g}")
    if probe := _object(effect.record, _PROBE):
        for axis in range(3):
            place = scene, f"camera.matrix_world[3][{axis}]", 0.0
            curves.drive(probe, "location", "place+0*frame", axis, place=place)
        reach = f"0.9*min(end,{dome.FARTHEST / metres:.6g})+0*frame"
        curves.drive(probe.data, "clip_start", reach, end=dials.camera_setting(scene, "clip_end", 1.0))


def _cover_is_the_sky(scene: Scene) -> bool:
    return scene.render.engine != "CYCLES" and not compat.EEVEE_OVERRIDES_WORLDS


def _sync_sky(effect: SceneWeather, scene: Scene, controls: Object) -> None:
    record, props = effect.record, effect.props
    is_overcast, is_stormy = (dials.is_used(scene, name) for name in ("overcast", "lightning"))
    has_cover = is_overcast and (bool(daylight.suns_of(scene)) or _cover_is_the_sky(scene))
    outputs.drop(record, *[COVER] * (not has_cover), *[lightning.NAME] * (not is_stormy))
    if is_overcast or is_stormy:
        daylight.follow(controls, scene, clouds.sources(scene))
        dials.follow_lightning(controls, scene, props.lightning, props.seed)
    if is_overcast:
        dials.follow(controls, scene, dials.OVERCAST, "overcast")
        clouds.cloud_over(scene, controls)
    else:
        clouds.clear(scene)
    if has_cover:
        _sync_cover(record, scene, controls)
    if is_stormy:
        lightning.show(record, controls, scene, _object(record, COVER), props.seed)


def _sync_cover(record: PetrichorRecord, scene: Scene, controls: Object) -> None:
    if not (cover := _object(record, COVER)):
        cover = _show_dome(record, COVER, clouds.cover, clouds.cover_material)
    if cover.visible_camera != (is_seen := _cover_is_the_sky(scene) and not scene.render.film_transparent):
        cover.visible_camera = is_seen
    _drive_input(cover, "Overcast", "overcast", overcast=variable(controls, dials.OVERCAST))
    expression, variables = clouds.glow(controls, scene)
    _drive_parameter(cover, clouds.GLOW, expression, **variables)
