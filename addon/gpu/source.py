"""Reads the files in shaders/.

Blender wants a shader's inputs declared apart from its text, so a file declares them in comments:

    //@ field NAME            a Field, as a sampler2D
    //@ depth NAME            a Depth, as a sampler of one channel
    //@ const TYPE NAME       a push constant
    //@ fixed NAME            a whole number or a switch, compiled in: each value makes a shader of its own
    //@ in TYPE NAME          a vertex attribute
    //@ varying TYPE NAME     interpolated from the vertex stage to the fragment stage
    //@ out NAME              a vec4, written to the next target
    //@ image FORMAT NAME     a Field to write anywhere in; it makes the whole file a compute stage
    //@ loads NAME            that image, or `pass_target`, is read too. On Metal it cannot be RG32F
    //@ stage vertex          what follows belongs to that stage alone; likewise `fragment`

`#include "lib/NAME.glsl"` pastes a file in, once.

No shader uses image atomics or shared memory. Python can make no texture for Metal's atomics, and
Blender 5 declares shared memory in a way that Python is not given.

Software drivers run both sides of every branch, so work that is seldom wanted goes behind a `fixed` switch.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parents[2] / "shaders"


@dataclass
class Source:
    vertex: str
    fragment: str
    declared: dict[str, list[list[str]]]  # by kind, the words of each declaration


def load(*names: str) -> Source:
    """Joins the named files into the two stages of one shader."""
    stages: dict[str, list[str]] = {"vertex": [], "fragment": []}
    declared: dict[str, list[list[str]]] = defaultdict(list)
    seen: set[str] = set()
    for name in names:
        targets = list(stages.values())
        for line in _lines(name, seen):
            if line.startswith("//@"):
                kind, *words = line[3:].split("//")[0].split()
                if kind == "stage":
                    targets = [stages[words[0]]]
                else:
                    declared[kind].append(words)
            else:
                for target in targets:
                    target.append(line.split("//")[0])
    return Source("\n".join(stages["vertex"]) + "\n", "\n".join(stages["fragment"]) + "\n", declared)


def _lines(name: str, seen: set[str]) -> Iterator[str]:
    seen.add(name)
    for line in (FOLDER / name).read_text(encoding="utf-8").splitlines():
        included = re.fullmatch(r'#include "(.+)"', line)
        if not included:
            yield line
        elif included[1] not in seen:
            yield from _lines(included[1], seen)
