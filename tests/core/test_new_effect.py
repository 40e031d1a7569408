"""An effect takes one new folder, its shaders and one line in the registry."""

import json
import os
import shutil
from pathlib import Path

import pytest

import effects
import studio
from bl_ext.user_default import petrichor

SCRIPT = """
import os, sys
bpy.ops.wm.read_homefile(use_empty=True)
bpy.ops.mesh.primitive_plane_add(size=0.2)
obj, scene, ops = bpy.context.object, bpy.context.scene, bpy.ops.petrichor
black = bpy.data.materials.new("Black")
black.use_nodes = True
black.node_tree.links.new(
    black.node_tree.nodes.new("ShaderNodeBsdfDiffuse").outputs[0],
    black.node_tree.get_output_node("ALL").inputs[0],
)
black.node_tree.nodes["Diffuse BSDF"].inputs[0].default_value = 0, 0, 0, 1
obj.data.materials.append(black)
ops.add_frost(resolution=32)
ops.add_footprints(resolution=32, depth=0.001)
assert hasattr(bpy.types, "PETRICHOR_PT_frost") and obj.petrichor.frost.rate == 6
scene.frame_end = 3
bpy.ops.wm.save_as_mainfile(filepath=os.path.abspath("shot.blend"))
ops.bake()
ops.export(effect="FROST", filepath="//frost.json")

bpy.ops.object.camera_add(location=(0, 0, 0.2))
scene.camera, scene.world = bpy.context.object, bpy.data.worlds.new("White")
scene.world.use_nodes = True
scene.world.node_tree.nodes["Background"].inputs[0].default_value = 1, 1, 1, 1
scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 16, False
scene.render.resolution_x = scene.render.resolution_y = 16
scene.render.image_settings.file_format, scene.render.filepath = "OPEN_EXR", "//render_#"
bpy.ops.render.render(animation=True)

bpy.context.view_layer.objects.active = obj
ops.remove(effect="FROST")
assert obj.active_material == black and [each.name for each in obj.petrichor.effects] == ["FOOTPRINTS"]
sys.stdout.flush()
os._exit(0)
"""


@pytest.mark.slow
def test_frost_is_added_baked_rendered_exported_and_removed(tmp_path):
    frost, root = Path(__file__).with_name("frost"), tmp_path / "user/extensions/user_default/petrichor"
    shutil.copytree(Path(petrichor.__file__).parent, root)
    shutil.copytree(frost, root / "addon/effects/frost", ignore=shutil.ignore_patterns("*.glsl"))
    shutil.copytree(frost, root / "shaders/frost", ignore=shutil.ignore_patterns("*.py"))
    registry = root / "addon/effects/__init__.py"
    registry.write_text(registry.read_text().replace('"lens",\n', '"lens",\n    "frost",\n'))

    settings = os.environ | {"BLENDER_USER_RESOURCES": str(tmp_path / "user")}
    done = effects.run(effects.new_blender(SCRIPT), cwd=tmp_path, env=settings)
    assert done.returncode == 0, done.stdout + done.stderr
    # Frost of 6 a second, at 24 frames a second, on black under a white sky.
    greys = [studio.read(tmp_path / f"render_{frame}.exr")[..., 0].mean() for frame in (1, 2, 3)]
    assert greys == pytest.approx([0, 0.25, 0.5], abs=0.02)
    assert json.loads((tmp_path / "frost.json").read_text())["height_range"] == [0, 0.5]
