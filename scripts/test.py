"""Runs the tests against the installed zip. Arguments go to pytest.

python3 scripts/test.py -k rain
blender -b --python scripts/test.py -- -k rain
"""

import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))  # Blender's executable does not do this for a script.

import environment

if __name__ == "__main__":
    environment.enter()
    if environment.in_executable():
        environment.add_test_tools()
    import pytest

    os.chdir(environment.ROOT)
    environment.leave(int(pytest.main(["-q", *environment.arguments()])))
