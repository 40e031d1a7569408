import os
import re
import subprocess
import sys

import bpy
import pytest

from environment import ROOT


@pytest.mark.slow
@pytest.mark.skipif(
    bool(bpy.app.binary_path) or sys.platform != "linux", reason="it runs on the wheel, on Linux"
)
def test_the_benchmark_gives_figures_for_both_sides():
    cases = ["paint:snow:32:3", "bake:snow:32:3", "preview:water:32:3"]
    settings = {name: value for name, value in os.environ.items() if name != "PETRICHOR_SCRATCH"}
    command = [sys.executable, str(ROOT / "scripts" / "bench.py"), *cases]
    done = subprocess.run(command, env=settings, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout
    assert re.findall(r"^(\S+) .*frame_ms \d.*peak_MB \d", done.stdout, re.MULTILINE) == cases
    assert all(f" {kind}_ms " in done.stdout for kind in ("scene", "passes", "read-back", "writing"))
