"""The air for compositing: its view layer, and the passes of the rest."""

import bpy
import numpy as np
import pytest

import studio
from bl_ext.user_default.petrichor.addon import compat
from outdoors import add
from stage import box, camera, paint, sky


def street(scene):
    """One wall is loose in the scene, and the other is in a collection within a collection."""
    scene.frame_end = 2
    studio.plane(60).data.materials.append(paint("Black", (0.02, 0.02, 0.02), 1))
    sky((0.6, 0.7, 0.9)), camera((0, 0, 1.5), (0, 10, 1.5), 30)
    dark = paint("Dark", (0.02, 0.02, 0.02), 1)
    box("Near", (-2, 3, 2), (3, 0.2, 4), dark)
    far, outer, inner = (
        box("Far", (6, 25, 5), (10, 0.2, 10), dark),
        *map(bpy.data.collections.new, ("Set", "Part")),
    )
    scene.collection.children.link(outer), outer.children.link(inner), inner.objects.link(far)
    far.users_collection[-1 if far.users_collection[0] == inner else 0].objects.unlink(far)


def passes(scene, folder, size=48):
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 16, False
    scene.render.resolution_x = scene.render.resolution_y = size
    settings, scene.render.filepath = scene.render.image_settings, str(folder / "passes.exr")
    if bpy.app.version >= (5, 0, 0):
        settings.media_type, settings.use_exr_interleave = "MULTI_LAYER_IMAGE", True
    settings.file_format = "OPEN_EXR_MULTILAYER"
    bpy.ops.render.render(write_still=True)
    picture = studio.exr.library().ImageBuf(scene.render.filepath)
    return dict(
        zip(picture.spec().channelnames, np.moveaxis(picture.get_pixels("float")[::-1], 2, 0), strict=True)
    )


def test_the_layer_is_held_out_by_the_scene_and_adds_back(scene, tmp_path):
    street(scene), add(rate=60, haze=3)
    studio.bake(holder := bpy.data.objects["Weather"])
    whole = studio.render(size=24, samples=64)
    assert bpy.ops.petrichor.add_air_layer() == {"FINISHED"} and not studio.status(holder).out_of_date
    studio.bake(holder)
    parts = studio.render(size=24, samples=64)
    blocks = (parts - whole).reshape(4, 6, 4, 6, 3).mean((1, 3))
    assert abs(blocks).max() < 0.06 and abs(blocks).mean() < 0.02
    box("Late", (1.5, 2, 0.5), (2, 0.2, 1.5), bpy.data.materials["Dark"])
    seen = passes(scene, tmp_path)
    alpha = seen["Weather Air.Combined.A"]
    assert alpha[26:40, :12].mean() < 0.1 and alpha[2:12, 40:].mean() < 0.1
    assert 0.2 < alpha[26:34, 30:40].mean() < 0.6 and alpha[40:, 22:26].mean() > 0.9
    assert seen["ViewLayer.Combined.G"][26:34, 30:40].mean() < 0.4 * whole[13:17, 15:20, 1].mean()


def test_it_leaves_depth_normal_mist_and_cryptomatte_clean(scene, tmp_path):
    street(scene)
    layer = bpy.context.view_layer
    layer.use_pass_z = layer.use_pass_normal = layer.use_pass_mist = layer.use_pass_cryptomatte_object = True
    add(rate=60)
    air = bpy.data.collections["Weather Air"]
    air.hide_render = True
    clean, air.hide_render = passes(scene, tmp_path), False

    def spoilt(*names):
        seen = passes(scene, tmp_path)
        channels = [each for each in clean if each.split(".")[1].startswith(names)]
        assert len(channels) > len(names)
        return max((~np.isclose(seen[each], clean[each], rtol=0.01, atol=0.01)).mean() for each in channels)

    assert spoilt("Depth", "Normal") > 0.002 and "Add Air Layer" in studio.warning(
        bpy.data.objects["Weather"]
    )
    bpy.ops.petrichor.add_air_layer()
    assert spoilt("Depth", "Normal", "Mist", "CryptoObject") < 0.002
    assert not studio.warning(bpy.data.objects["Weather"])


@pytest.mark.parametrize("way", ["remove", "delete the layer", "delete the empty", "delete the holdouts"])
def test_it_goes_without_a_trace(scene, way):
    street(scene)
    before = {obj.name: obj.users_collection for obj in scene.objects}
    holder, scene.render.use_compositing = add(), False
    bpy.ops.petrichor.add_air_layer()
    with pytest.raises(RuntimeError, match="already has the air"):
        bpy.ops.petrichor.add_air_layer()
    if way == "remove":
        bpy.ops.petrichor.remove_weather()
    elif way == "delete the layer":
        scene.view_layers.remove(scene.view_layers["Weather Air"])
    elif way == "delete the empty":
        bpy.data.objects.remove(holder)
    else:
        bpy.data.collections.remove(bpy.data.collections["Weather Holdouts"])
        bpy.ops.petrichor.remove_weather()
    assert studio.render(size=8, samples=2)[6:, 4:].mean() > 0.2
    assert scene.view_layers.keys() == ["ViewLayer"]
    assert {name: bpy.data.objects[name].users_collection for name in before} == before
    assert "Petrichor Air Over" not in bpy.data.node_groups and not scene.render.use_compositing
    assert not (compat.compositors_of(scene) and compat.compositor_is_on(scene))
