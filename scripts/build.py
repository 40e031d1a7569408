"""Writes dist/petrichor-VERSION.zip with Blender's own builder, and makes dist/ an extension repository."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import environment
from environment import ROOT

MODULE = "bl_ext.user_default.petrichor"

# The zip's __init__.py. It is not in the repository, where pytest and mypy would take the root for a package.
_ENTRY = """from .addon import glTF2ExportUserExtension, register, unregister

__all__ = ["glTF2ExportUserExtension", "register", "unregister"]
"""


def _in_blender(path: str) -> str:
    import bpy

    return str(Path(bpy.utils.system_resource("SCRIPTS"), path))  # type: ignore[attr-defined]


def _run_tool(*arguments: str) -> None:
    command = [sys.executable, _in_blender("addons_core/bl_pkg/cli/blender_ext.py"), *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(result.stdout + result.stderr)


def build(folder: Path) -> Path:
    import tomllib

    tags = ["--valid-tags", _in_blender("modules/_bpy_internal/extensions/tags.py")]
    manifest = tomllib.loads((ROOT / "blender_manifest.toml").read_text(encoding="utf-8"))
    archive = folder / f"{manifest['id']}-{manifest['version']}.zip"
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as staging:
        for name in ("addon", "shaders"):
            shutil.copytree(ROOT / name, Path(staging, name), ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("blender_manifest.toml", "LICENSE"):
            shutil.copy(ROOT / name, staging)
        Path(staging, "__init__.py").write_text(_ENTRY)
        _run_tool("build", "--source-dir", staging, "--output-filepath", str(archive), *tags)
    _run_tool("validate", str(archive), *tags)
    return archive


def write_index(folder: Path) -> None:
    """Lists the folder's zips in index.json, from which Blender installs and updates, and in index.html."""
    _run_tool("server-generate", "--repo-dir", str(folder), "--html")


def install(archive: Path) -> None:
    """Installs and enables the zip, as dropping it on Blender's window does."""
    import bpy

    bpy.ops.extensions.package_install_files(
        filepath=str(archive), repo="user_default", enable_on_install=True
    )
    if not hasattr(bpy.types.Object, "petrichor"):
        sys.exit(f"Blender did not enable {archive.name}; the reason is above")


if __name__ == "__main__":
    environment.enter()
    print(build(ROOT / "dist").relative_to(ROOT))
    write_index(ROOT / "dist")
    environment.leave(0)
