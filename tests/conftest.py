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


# Less those that are marked as long, these touch every effect in a few minutes.
QUICK = [
    "core/bake/test_cache",
    "core/bake/test_cleaning",
    "core/bake/test_sequence",
    "core/bake/test_unseen_files",
    "core/gpu/test_contact",
    "core/gpu/test_fourier",
    "core/gpu/test_passes",
    "core/gpu/test_readback",
    "core/gpu/test_recycling",
    "core/gpu/test_work",
    "core/nodes/test_groups",
    "core/nodes/test_material_outputs",
    "core/ui/test_operators",
    "core/ui/test_wording",
    "effects/ground/test_baking",
    "effects/ground/test_pages",
    "effects/ground/test_simulation",
    "effects/lens/test_operators",
    "effects/membrane/test_screen_ripple",
    "effects/membrane/test_simulation",
    "effects/rain/test_baking",
    "effects/rain/test_camera_rain",
    "effects/rain/test_simulation",
    "effects/water/test_floats",
    "effects/water/test_open_water",
    "effects/waves/test_baking",
    "effects/weather/test_cost",
    "effects/weather/test_simulation",
    "effects/weather/test_stand_ins",
    "production/test_artists_edits",
    "production/test_blender_features",
    "production/test_golden",
    "production/test_leaving_blender",
    "released/test_released",
]


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="run every test, and not only the quick ones")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    files = {Path(__file__).parent / f"{name}.py" for name in QUICK}
    assert all(map(Path.exists, files))
    for item in items:
        if item.path in files and not any(map(item.get_closest_marker, ("slow", "eevee", "window"))):
            item.add_marker("quick")
    is_chosen = config.option.keyword or config.option.markexpr or config.option.file_or_dir
    if not is_chosen and not config.option.all:
        config.option.markexpr = "quick"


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
