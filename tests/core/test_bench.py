import os
import re
import subprocess
import sys

import bpy
import pytest

import bench
from environment import ROOT


@pytest.mark.slow
@pytest.mark.skipif(
    bool(bpy.app.binary_path) or sys.platform != "linux", reason="it runs on the wheel, on Linux"
)
def test_the_benchmark_gives_figures_for_both_sides():
    cases = [
        "paint:snow:32:3",
        "bake:snow:32:3",
        "preview:water:32:3",
        "operators:dent:32:2",
        "shot:dune:0:2",
    ]
    settings = {name: value for name, value in os.environ.items() if name != "PETRICHOR_SCRATCH"}
    command = [sys.executable, str(ROOT / "scripts" / "bench.py"), *cases]
    done = subprocess.run(command, env=settings, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout
    assert re.findall(r"^(\S+) .*frame_ms \d.*peak_MB \d", done.stdout, re.MULTILINE) == cases[:3]
    assert re.search(r"^operators:.* export_s \d.*^shot:.* play_ms \d", done.stdout, re.MULTILINE | re.DOTALL)
    assert all(f" {kind}_ms " in done.stdout for kind in ("scene", "passes", "read-back", "writing"))


@pytest.mark.parametrize("case", ["bake:classic:32:3", "melt:snow:32:3", "bake:crowd:32:3", "snow"])
def test_an_unknown_case_gets_the_choices(case, capsys):
    assert bench.main([case]) == 2
    assert "SCENE is water" in capsys.readouterr().out


def test_every_group_holds_known_cases():
    assert all(re.fullmatch(bench.CASE, case) for cases in bench.GROUPS.values() for case in cases)
