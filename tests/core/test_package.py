"""What users download: the zip, the extension repository and the asset library."""

import ast
import sys
import tomllib
import zipfile
from pathlib import PurePosixPath

import bpy
import numpy as np
import pytest

import assets
import build
import effects
import stage
import studio

# What the extension platform's reviewers look for: threads, the network, and code that is made or fetched.
REFUSED_MODULES = {
    "threading",
    "queue",
    "concurrent",
    "socket",
    "urllib",
    "http",
    "pickle",
    "pip",
    "bl_ext",
    "addon",
}
REFUSED_NAMES = {"exec", "eval", "__import__", "sys.path", "sys.modules", "bl_info"}

# In a Blender that has never seen Petrichor. Arguments: the index's URL, a later repository, and the first.
INSTALL = """
import os, shutil, sys, tomllib, pathlib, bpy
repos = bpy.context.preferences.extensions.repos
bpy.context.preferences.system.use_online_access = True
repo = repos.new(name="Ours", module="ours", remote_url=sys.argv[1])
for other in repos:
    other.enabled = other == repo
bpy.ops.extensions.repo_sync(repo_directory=repo.directory)
bpy.ops.extensions.package_install(repo_directory=repo.directory, pkg_id="petrichor", enable_on_install=True)
folder = pathlib.Path(repo.directory, "petrichor")
files = lambda: {path for path in folder.rglob("*") if "__pycache__" not in path.parts}
before = files()
bpy.ops.wm.read_homefile(use_empty=True)
bpy.ops.petrichor.add_footprints(resolution=64)
bpy.ops.petrichor.bake(frame_end=2)
assert bpy.context.object.petrichor.effects[0].baked and files() == before

shutil.copytree(sys.argv[2], sys.argv[3], dirs_exist_ok=True)
bpy.ops.extensions.repo_sync(repo_directory=repo.directory)
bpy.ops.extensions.package_upgrade_all()
assert tomllib.loads((folder / "blender_manifest.toml").read_text())["version"] == "99.0.0"
assert bpy.ops.petrichor.bake(frame_end=2) == {"FINISHED"}
os._exit(0)
"""


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    return build.build(tmp_path_factory.mktemp("repository"))


def test_the_zip_holds_only_source_that_a_reviewer_can_read(archive):
    with zipfile.ZipFile(archive) as package:
        names = [PurePosixPath(each.filename) for each in package.infolist() if not each.is_dir()]
        manifest = tomllib.loads(package.read("blender_manifest.toml").decode())
        sources = {name: ast.parse(package.read(str(name))) for name in names if name.suffix == ".py"}
    assert {name.suffix or name.name for name in names} == {".py", ".glsl", ".json", ".toml", "LICENSE"}
    assert manifest["license"] == ["SPDX:GPL-3.0-or-later"] and list(manifest["permissions"]) == ["files"]
    for name, tree in sources.items():
        for node in ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom) and not getattr(node, "level", 0):
                modules = [node.module] if isinstance(node, ast.ImportFrom) else [n.name for n in node.names]
                assert not {each.split(".")[0] for each in modules} & REFUSED_MODULES, name
            elif isinstance(node, ast.Name | ast.Attribute):
                assert ast.unparse(node) not in REFUSED_NAMES, f"{name}:{node.lineno}"


@pytest.mark.skipif(bool(bpy.app.binary_path), reason="it starts the wheel's Python")
def test_it_installs_and_updates_from_the_static_repository(archive, tmp_path, monkeypatch):
    folder, later = archive.parent, tmp_path / "later" / "petrichor-99.0.0.zip"
    later.parent.mkdir()
    with zipfile.ZipFile(archive) as old, zipfile.ZipFile(later, "w") as new:
        version = tomllib.loads(old.read("blender_manifest.toml").decode())["version"]
        for name in old.namelist():
            line = f'\nversion = "{version}"'.encode()
            new.writestr(name, old.read(name).replace(line, b'\nversion = "99.0.0"'))
    build.write_index(folder)
    build.write_index(later.parent)
    assert archive.name in (folder / "index.html").read_text()

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BLENDER_USER_RESOURCES", str(tmp_path))
    done = effects.run(
        [sys.executable, "-c", INSTALL, (folder / "index.json").as_uri(), later.parent, folder]
    )
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stdout + done.stderr


@pytest.mark.slow
def test_assets_have_previews_and_work_in_another_file(tmp_path):
    assets.make(["lake", "Sand"], tmp_path)
    studio.new_file()
    for kind, name in (("collections", "Lake"), ("materials", "Sand")):
        with bpy.data.libraries.load(str(tmp_path / f"{name}.blend"), assets_only=True) as (found, taken):
            assert getattr(found, kind) == [name]
            setattr(taken, kind, [name])
        (asset,) = getattr(taken, kind)
        assert asset.asset_data.catalog_id in (tmp_path / "blender_assets.cats.txt").read_text()
        assert np.reshape(asset.preview.image_pixels_float, (-1, 4))[:, :3].std() > 0.03
    bpy.context.scene.collection.children.link(bpy.data.collections["Lake"])
    bpy.ops.petrichor.bake_all(frame_end=2)
    assert bpy.data.objects["Lake"].petrichor.effects["WATER"].baked


@pytest.mark.parametrize("name", assets.MATERIALS)
def test_a_material_needs_no_effect_on_its_mesh(scene, name):
    stage.sky((1, 1, 1))
    stage.camera((0, 0, 1), (0, 1e-4, 0), 150)
    material, _ = assets.material_of(name)
    stage.ball("Ball", (0, 0, 0), 0.2, material)
    assert studio.render(size=16, samples=16).mean() > 0.015
    if normal := stage.node(material, "GROUP").outputs.get("Normal"):
        material.node_tree.links.new(normal, stage.node(material, "OUTPUT_MATERIAL").inputs["Surface"])
        seen = studio.render(size=16, samples=1)
        assert seen[7:9, 7:9, 2].min() > 0.95 and seen[8, 15, 0] > 0.3 and seen[15, 8, 1] > 0.3
