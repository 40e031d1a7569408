"""What earlier releases stored still opens, and what scripts could call is still there."""

import json
import shutil
from pathlib import Path

import bpy
import numpy as np
import pytest

import build
import effects
import stage
import studio
from bl_ext.user_default.petrichor.addon.blender import kinds, records
from released.record import picture_in, public_names

RELEASES = pytest.mark.parametrize(
    "release",
    [path.parent for path in Path(__file__).parent.glob("*/shot.blend")],
    ids=lambda path: path.name,
)


@RELEASES
def test_public_names_are_kept(release):
    assert not set(json.loads((release / "names.json").read_text(encoding="utf-8"))) - set(public_names())


@RELEASES
def test_a_stored_file_renders_as_it_did_and_can_be_worked_on(release, tmp_path):
    cache = shutil.copytree(release, tmp_path / "project") / "petrichor_cache"
    bpy.ops.wm.open_mainfile(filepath=str(cache.with_name("shot.blend")))
    objects = [bpy.data.objects[name] for name in ("rain", "sand", "water", "membrane", "screen")]
    for obj in objects:
        status = studio.status(obj)
        assert (status.frames, status.missing_frames, status.out_of_date) == ([1, 3], [], [])
    then = studio.read(release / "frame_3.exr")[..., :3]
    assert np.abs(studio.render(size=48, samples=32) - then).mean() < 0.03 * then.mean()

    for obj in objects:
        studio.bake(obj, 2)
        bpy.ops.petrichor.free_bake()
        bpy.ops.petrichor.remove()
    assert not [image.name for image in bpy.data.images if image.type == "IMAGE"]
    assert len(list(cache.rglob("manifest.json"))) >= len(objects)
    bpy.ops.wm.save_mainfile()
    assert not {path.parent.name for path in cache.rglob("*.exr")}


@RELEASES
def test_a_stored_bake_stays_until_clean_cache(release, tmp_path):
    bpy.ops.wm.open_mainfile(filepath=str(shutil.copytree(release, tmp_path / "project") / "shot.blend"))
    stored = studio.folder_of(bpy.data.objects["sand"])
    studio.bake(bpy.data.objects["sand"], 1)
    assert [(bpy.ops.wm.save_mainfile(), stored.exists())[1] for _ in range(2)] == [True, True]
    bpy.ops.petrichor.clean_cache()
    assert not stored.exists()


@RELEASES
def test_stored_bakes_outlast_new_ones_while_a_file_names_them(release, tmp_path):
    def frames(obj):
        return {path.name: path.read_bytes() for path in studio.folder_of(obj).glob("*.exr")}

    project = shutil.copytree(release, tmp_path / "project")
    shutil.copy(project / "shot.blend", project / "approved.blend")
    bpy.ops.wm.open_mainfile(filepath=str(project / "shot.blend"))
    stored = frames(bpy.data.objects["sand"])
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "elsewhere.blend"), copy=True)
    for last in (1, 2):
        studio.bake(bpy.data.objects["sand"], last)
        bpy.ops.wm.save_mainfile()
    bpy.ops.petrichor.clean_cache(history=True)
    for file in (project / "approved.blend", tmp_path / "elsewhere.blend"):
        bpy.ops.wm.open_mainfile(filepath=str(file))
        assert stored and frames(bpy.data.objects["sand"]) == stored


@RELEASES
@pytest.mark.parametrize("link", [True, False], ids=["linked", "appended"])
def test_stored_objects_render_in_another_file(release, tmp_path, link):
    """Linked ones cannot be migrated."""
    file = shutil.copytree(release, tmp_path / "project") / "shot.blend"
    bpy.ops.wm.open_mainfile(filepath=str(file))
    bpy.context.scene.render.use_compositing = False  # The screen ripple stays with its scene.
    expected = studio.render(size=48, samples=32)
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(file), link=link) as (there, wanted):
        wanted.objects = [name for name in there.objects if "Guide" not in name]
        wanted.worlds = there.worlds
    scene = bpy.context.scene
    for obj in wanted.objects:
        scene.collection.objects.link(obj)
    scene.world, scene.camera = wanted.worlds[-1], next(obj for obj in scene.objects if obj.type == "CAMERA")
    scene.frame_set(3)
    sand = scene.objects["sand"]
    assert (
        sand.petrichor.version == (1 if link and release.name == "0.1.0" else records.VERSION)
        and studio.status(sand).baked
    )
    assert np.abs(studio.render(size=48, samples=32) - expected).mean() < 0.01 * expected.mean()


def test_keyframes_of_0_1_0_still_drive_their_settings(tmp_path):
    """Keys are put on the stored objects with the extension off, so that nothing is migrated first."""
    project = shutil.copytree(Path(__file__).with_name("0.1.0"), tmp_path / "project")
    script = """
import os
addon_utils.disable(MODULE)
bpy.ops.wm.open_mainfile(filepath=os.path.abspath("shot.blend"))
obj = bpy.data.objects["rain"]
obj.keyframe_insert("color", frame=1)
bag = obj.animation_data.action.layers[0].strips[0].channelbags[0]
curve = bag.fcurves.new("petrichor.rain.fog")
for frame, value in ((1, 0.0), (3, 0.75)):
    curve.keyframe_points.insert(frame, value)
bpy.ops.wm.save_mainfile()
os._exit(0)
""".replace("MODULE", repr(build.MODULE))
    done = effects.run(effects.new_blender(script), cwd=project)
    assert done.returncode == 0, done.stderr
    bpy.ops.wm.open_mainfile(filepath=str(project / "shot.blend"))
    rain = bpy.data.objects["rain"]
    assert rain.petrichor.version == records.VERSION
    if bpy.app.version < (5, 0, 0):  # Only the Blender that made a bake can tell that it is out of date.
        assert studio.status(rain).out_of_date == ["settings"]
    studio.bake(rain, 3)
    bpy.context.scene.frame_set(3)
    assert rain.petrichor.rain.fog == 0.75
    assert studio.baked(rain, "fog", 3).max() > studio.baked(rain, "fog", 1).max() == 0


@RELEASES
def test_stored_objects_take_further_effects(release, tmp_path):
    bpy.ops.wm.open_mainfile(filepath=str(shutil.copytree(release, tmp_path / "project") / "shot.blend"))
    for name, operator in (("sand", "add_wet_surface"), ("water", "add_footprints"), ("rain", "add_lens")):
        obj = stage.activate(bpy.data.objects[name])
        first = obj.petrichor.effect
        getattr(bpy.ops.petrichor, operator)(**{} if operator == "add_lens" else {"resolution": 32})
        assert studio.status(obj, first).baked
        bpy.ops.petrichor.remove(effect=obj.petrichor.effects[-1].name)
    stage.activate(bpy.data.objects["Lenses"])
    bpy.ops.petrichor.add_rain_glass(resolution=32)
    bpy.ops.petrichor.remove()
    then = studio.read(release / "frame_3.exr")[..., :3]
    assert np.abs(studio.render(size=48, samples=32) - then).mean() < 0.03 * then.mean()


@pytest.mark.parametrize(
    "file",
    sorted(Path(__file__).parent.glob("*/*/*.blend")),
    ids=lambda path: f"{path.parts[-3]} {path.stem}",
)
def test_a_stored_outdoor_shot_renders_as_it_did_and_can_be_worked_on(file, tmp_path):
    bpy.ops.wm.open_mainfile(filepath=str(shutil.copytree(file.parent, tmp_path / "project") / file.name))
    found = kinds.simulated_on(*bpy.data.objects)
    assert len(found) == len(list(file.parent.rglob("manifest.json")))
    for effect in found:
        status = studio.status(effect.object, effect.spec.id)
        assert (status.frames, status.missing_frames, status.out_of_date) == ([1, 3], [], [])
    then = studio.read(picture_in(file.parent))[..., :3]
    assert np.abs(studio.render(size=48, samples=32) - then).mean() < 0.03 * then.mean()

    bpy.ops.petrichor.remove_weather()
    for name in [obj.name for obj in bpy.data.objects if obj.petrichor.effects]:
        while (obj := bpy.data.objects.get(name)) and obj.petrichor.effects:
            stage.activate(obj)
            bpy.ops.petrichor.remove(effect=obj.petrichor.effects[-1].name)
    assert not [image.name for image in bpy.data.images if image.type == "IMAGE"]


@pytest.mark.parametrize("kind", ["rain", "snow"])
def test_the_weather_of_0_2_0_is_replaced_at_its_next_bake_and_keeps_its_settings_and_keys(kind, tmp_path):
    def stored():
        return {name: scene.path_resolve(f"petrichor.weather.{name}") for name in ("kind", "rate", "puddles")}

    def shown():
        record = weather.petrichor.effects[0]
        return {each.name: each.image.name for each in (*record.maps, *record.static_maps)}

    def image_names(tree):
        groups = (image_names(node.node_tree) for node in tree.nodes if node.type == "GROUP")
        return {node.image.name for node in tree.nodes if getattr(node, "image", None)}.union(*groups)

    folder = Path(__file__).with_name("0.2.0") / kind
    bpy.ops.wm.open_mainfile(filepath=str(shutil.copytree(folder, tmp_path / "project") / f"{kind}.blend"))
    scene, weather = bpy.context.scene, bpy.data.objects["Weather"]
    before, old, props = stored(), set(shown().values()), scene.petrichor.weather
    studio.key(props, "gusts", {1: 0.25, 3: 0.75})
    studio.bake(weather)
    scene.frame_set(3)
    assert stored() == before and props.gusts == 0.75 and props.haze == 0
    assert scene.cycles.transparent_max_bounces == 64
    maps = shown()
    assert set(maps) == {"fields", "table", "ripples", "movers"}
    assert not (old - set(maps.values())) & set(bpy.data.images.keys())
    ball = bpy.data.objects["Sphere"].active_material.node_tree
    assert [node.type for node in ball.nodes].count("GROUP") == 1 and maps["fields"] in image_names(ball)
    assert studio.status(weather).out_of_date == []
    then = studio.read(picture_in(folder))[..., :3]
    assert np.abs(studio.render(size=48, samples=32) - then).mean() < 0.1 * then.mean()
