"""Builds the zip and installs it, so that every test runs what users get."""

import os
import tempfile
from pathlib import Path

import bpy
import pytest
from hypothesis import HealthCheck, settings

import build

if "PETRICHOR_SCRATCH" not in os.environ:
    pytest.exit("Run scripts/test.py, which keeps the tests out of your Blender preferences", 2)

bpy.ops.wm.read_factory_settings(use_empty=True)
build.install(build.build(Path(tempfile.mkdtemp())))

settings.register_profile(
    "quick", derandomize=True, max_examples=12, deadline=None, database=None,
    suppress_health_check=list(HealthCheck),
)  # fmt: skip
settings.register_profile("thorough", settings.get_profile("quick"), max_examples=300)
settings.load_profile("quick")


@pytest.fixture(scope="session", autouse=True)
def gpu_context():
    from bl_ext.user_default.petrichor.addon.gpu import context

    context.ensure()


@pytest.fixture(autouse=True)
def backups():
    """Blender's default, which the demo's scenes turn off."""
    bpy.context.preferences.filepaths.save_version = 1


@pytest.fixture
def scene(request):
    """A new, empty, unsaved file."""
    if not request.node.get_closest_marker("blank_file"):
        import studio

        return studio.new_file()
    bpy.ops.wm.read_homefile(use_empty=True)
    return bpy.context.scene
