"""Petrichor agrees with the rest of Blender: Grease Pencil, colour spaces, other add-ons and the system."""

import sys

import bpy
import numpy as np
import pytest
from mathutils import Color

import effects
import stage
import studio
from bl_ext.user_default.petrichor.addon.blender import kinds
from bl_ext.user_default.petrichor.addon.gpu import memory

ops = bpy.ops.petrichor


@pytest.mark.parametrize("name", ["sand", "rain", "water"])
def test_grease_pencil_stops_no_bake_even_after_a_render(scene, name):
    obj = effects.make(name, last=3)
    studio.bake(obj)
    clean = effects.files(obj)
    bpy.ops.object.grease_pencil_add(type="STROKE", location=(0, 0, 5))
    stage.camera((0, -5, 0), (0, 0, 0))
    for _ in range(2):
        studio.bake(obj)
        assert effects.same(effects.files(obj), clean)
        studio.render(size=4, samples=1)


def test_other_add_ons_keep_their_handlers_through_every_frame_and_hear_no_render(scene):
    obj, handlers, seen, renders = effects.make("sand", last=3), bpy.app.handlers, [], []

    def look(at, _):
        seen.append((len(handlers.frame_change_post), len(handlers.depsgraph_update_post)))

    handlers.frame_change_post.append(look), handlers.render_complete.append(renders.append)
    whole = len(handlers.frame_change_post), len(handlers.depsgraph_update_post)
    studio.bake(obj)
    assert len(seen) >= 6 and set(seen) == {whole}
    assert not renders and renders.append in handlers.render_complete


def colours():
    """Of each material and group, as linear Rec. 709."""
    trees = [each.node_tree for each in bpy.data.materials] + list(bpy.data.node_groups)
    sockets = [each for tree in trees for node in tree.nodes for each in node.inputs if each.type == "RGBA"]
    found = [each.default_value[:3] for each in sockets if not each.is_linked]
    found += [each.diffuse_color[:3] for each in bpy.data.materials]
    return np.array([Color(each).from_scene_linear_to_rec709_linear()[:] for each in found])


@pytest.mark.skipif(bpy.app.version < (5, 0, 0), reason="files have a working space from Blender 5")
@pytest.mark.parametrize("name", ["sand", "water", "membrane"])
def test_default_colours_are_the_same_colours_in_acescg(scene, name):
    effects.make(name, last=1)
    usual = colours()
    studio.new_file()
    bpy.ops.wm.set_working_color_space(working_space="ACEScg", convert_colors=True)
    effects.make(name, last=1)
    assert colours() == pytest.approx(usual, abs=2e-3)
    ops.remove()
    assert not bpy.data.materials, "a converted default is no edit to keep"


def keyable_settings():
    for kind in kinds.KINDS.values():
        spec = kind.effect.spec
        if any(prop.is_runtime and prop.is_animatable for prop in spec.settings_type.bl_rna.properties):
            yield pytest.param(spec, id=spec.id)


@pytest.mark.slow
@pytest.mark.parametrize("spec", list(keyable_settings()))
def test_a_script_can_key_every_setting_twice_and_move_things_meanwhile(scene, spec):
    ball = studio.sphere(0.02)
    studio.key(ball, "location", {1: (0, 0, 1), 2: (0, 0, 2)})
    stage.camera((0, -5, 0), (0, 0, 0)), studio.plane(0.2)
    operator = getattr(ops, spec.add_operator)
    operator(**spec.add_arguments, **{"resolution": 32} if "resolution" in repr(operator) else {})
    props = (
        kinds.KINDS[spec.id]
        .effect(kinds.weather(scene).object if spec.on_scene else bpy.context.object)
        .props
    )
    numbers = [prop for prop in props.bl_rna.properties if prop.type in {"FLOAT", "INT", "BOOLEAN"}]
    for prop in [prop for prop in numbers if prop.is_runtime and prop.is_animatable]:
        name, usual = prop.identifier, np.array(getattr(props, prop.identifier))
        if prop.type == "BOOLEAN":
            other = ~usual
        else:
            other = np.where(
                usual > prop.hard_min, usual * 0.9, usual + (0.01 if prop.type == "FLOAT" else 1)
            )
            other = (
                np.where(other == usual, 0.01, other).clip(prop.hard_min, prop.hard_max).astype(usual.dtype)
            )
        props.keyframe_insert(name, frame=1)
        ball.location.z = 7
        setattr(props, name, other.tolist())
        assert np.array(getattr(props, name), float) == pytest.approx(other.astype(float)), name
        assert ball.location.z == 7, name
        props.keyframe_insert(name, frame=2)
        scene.frame_set(1)


def test_the_memory_limit_is_within_what_there_is():
    limit, _ = memory.limit()
    before = bpy.context.preferences.view.show_statusbar_vram, bpy.context.preferences.is_dirty
    memory.of_card.cache_clear()
    assert memory.of_card() == 0 or memory.of_card() > 2**28
    assert (bpy.context.preferences.view.show_statusbar_vram, bpy.context.preferences.is_dirty) == before
    assert limit > 2**28


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such limit")
def test_bake_all_of_many_panes_fits_256_open_files(scene, tmp_path):
    scene.frame_end = 3
    bpy.ops.mesh.primitive_plane_add(size=0.05)
    ops.add_rain_glass(resolution=32)
    for _ in range(7):
        bpy.ops.object.select_all(action="SELECT"), bpy.ops.object.duplicate()
    script = """
import resource
resource.setrlimit(resource.RLIMIT_NOFILE, (256, 256))
sys.modules[batch.Writer.__module__].WORTH_WORKERS = 0
bpy.ops.petrichor.bake_all()
os._exit(0)
"""
    done = effects.in_another_process(tmp_path, script, timeout=600)
    assert done.returncode == 0, done.stdout + done.stderr
    assert len(list(tmp_path.rglob("manifest.json"))) == len(bpy.context.scene.objects) == 128
