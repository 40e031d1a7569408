"""Type-checks every shader as Blender's Metal backend compiles it: as the body of a C++ struct.

It imitates Metal with clang and metal.hh, so that no Mac is needed.
"""

import itertools
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import build
from bl_ext.user_default.petrichor.addon.gpu import passes, program, source

CLANG = shutil.which("clang")
HEADER = Path(__file__).with_name("metal.hh")
OWN_INPUTS = {
    "vertex": "vec4 gl_Position; const int &gl_InstanceID;",
    "fragment": "const vec4 &gl_FragCoord;",
    "compute": "const uvec3 &gl_GlobalInvocationID;",
}

needs_clang = pytest.mark.skipif(not CLANG, reason="The type check for Metal needs clang on the PATH")


def programs():
    """The files of each shader that the extension can compile."""
    modules = [module for name, module in sys.modules.items() if name.startswith(f"{build.MODULE}.")]
    found = set()
    for value in (value for module in modules for value in vars(module).values()):
        if isinstance(value, passes.Pass | program.Draw | program.Kernel):
            found.add(value.files)
    return sorted(found)


def members(declared, stage):
    kinds = {"field": "sampler2D", "depth": "DepthMap", "image": "Image"}
    kinds |= {"out": "vec4"} if stage == "fragment" else {}
    lines = [f"{held} {words[-1]};" for kind, held in kinds.items() for words in declared[kind]]
    lines += ["Image pass_target;"] * ("Image pass_target;" not in lines)
    given = declared["const"] + {"vertex": declared["in"], "fragment": declared["varying"]}.get(stage, [])
    lines += [f"const {kind} &{name};" for kind, name in given]
    lines += [f"{kind} {name};" for kind, name in declared["varying"] if stage == "vertex"]
    return " ".join([*lines, OWN_INPUTS[stage]])


def settings(declared):
    """Each switch both ways, and each count at 1 and at 4, in every combination."""
    names = [name for (name,) in declared["fixed"]]
    choices = [(0, 1) if re.match("IS_|HAS_|TOPPLES", name) else (1, 4) for name in names]
    return [dict(zip(names, values, strict=True)) for values in itertools.product(*choices)]


def structs(label, shader, is_compute):
    stages = {"vertex": shader.vertex, "fragment": shader.fragment}
    for stage, text in ({"compute": shader.fragment} if is_compute else stages).items():
        body = re.sub(r"\b(?:in)?out\s+(\w+)\s+", r"\1 &", text)
        for values in settings(shader.declared):
            macros = [*values, *re.findall(r"#\s*define\s+(\w+)", text)]
            yield "\n".join(
                [
                    *(f"#define {name} {value}" for name, value in values.items()),
                    f"struct Shader {{ {members(shader.declared, stage)}",
                    f'#line 1 "{label} {stage} {values}"',
                    body,
                    "void entry_point() { main(); } };",
                    *(f"#undef {name}" for name in macros),
                ]
            )


def errors(texts):
    """What clang says of them, in one run."""
    unit = "".join(f"namespace unit{index} {{\n{text}\n}}\n" for index, text in enumerate(texts))
    options = ["-x", "c++", "-std=c++17", "-fsyntax-only", "-flax-vector-conversions=none", "-w"]
    options += ["-Xclang", "-cl-single-precision-constant", "-include", str(HEADER)]
    done = subprocess.run([CLANG, *options, "-"], input=unit, capture_output=True, text=True, timeout=120)
    assert bool(done.returncode) == ("error:" in done.stderr), done.stderr
    return done.stderr


def structs_of(files):
    shader = source.load(*files)
    return structs(" + ".join(files), shader, bool(shader.declared["image"]) or "lib/dispatch.glsl" in files)


def test_every_file_is_part_of_a_shader_that_is_checked():
    seen = set()
    for name in {name for files in programs() for name in files}:
        list(source._lines(name, seen))
    assert seen == {path.relative_to(source.FOLDER).as_posix() for path in source.FOLDER.rglob("*.glsl")}


@needs_clang
def test_every_shader_has_sound_types():
    said = errors([text for files in programs() for text in structs_of(files)])
    assert not said, said


PLANTED = """
//@ field map
//@ depth nearest
//@ const float size
//@ fixed IS_ON
//@ stage fragment
{before}
vec4 texel_value(ivec2 at) {{
  {inside}
  return vec4(size);
}}
"""
# Each is GLSL that OpenGL takes, with the way to write it for Metal.
FAULTS = [
    ("vec2 v = at;", "vec2 v = vec2(at);"),
    ("vec2 v = at * 0.5;", "vec2 v = vec2(at) * 0.5;"),
    ("vec2 v = vec2(size) + at;", "vec2 v = vec2(size) + vec2(at);"),
    ("vec3 v = vec3(at, 1.0);", "vec3 v = vec3(vec2(at), 1.0);"),
    ("vec2 v = vec2(vec4(size));", "vec2 v = vec4(size).xy;"),
    ("float f = max(size, 0);", "float f = max(size, 0.0);"),
    ("float f = sqrt(2);", "float f = sqrt(2.0);"),
    ("float f = length(at);", "float f = length(vec2(at));"),
    ("float f = length(size);", "float f = abs(size);"),
    ("float f = atan(size, 1);", "float f = atan(size, 1.0);"),
    ("float f = reflect(size, 1.0);", "float f = -size;"),
    ("if (at == ivec2(0)) { at.x = 1; }", "if (at.x == 0 && at.y == 0) { at.x = 1; }"),
    ("vec2 v = texelFetch(nearest, at, 0).xy;", "float f = texelFetch(nearest, at, 0).x;"),
    ("uint u = packHalf2x16(vec2(size));", "uint u = floatBitsToUint(size);"),
    ("bool or = true;", "bool either = true;"),
    ("float device = size;", "float card = size;"),
    ("float step = step(0.0, size);", "float stair = step(0.0, size);"),
    ("\n#if IS_ON\nvec2 v = at;\n#endif", "\n#if IS_ON\nivec2 v = at;\n#endif"),
    ("\n#if !IS_ON\nvec2 v = at;\n#endif", "\n#if !IS_ON\nivec2 v = at;\n#endif"),
]
OUTER_FAULTS = [
    ("uniform float a;", "float a;"),
    ("float f(float a);\nfloat f(float a) { return a; }", "float f(float a) { return a; }"),
    ("const int N = 3;\nfloat a[N];", "#define N 3\nfloat a[N];"),
    ("struct P { float a; };\nP f() { return P(1.0); }", "struct P { float a; };\nP f() { P p; return p; }"),
    (
        "void f(out vec2 v) {}\nvoid g() { vec4 w; f(w.xy); }",
        "void f(out vec2 v) {}\nvoid g() { vec2 w; f(w); }",
    ),
]


@needs_clang
@pytest.mark.parametrize(
    ("place", "wrong", "right"),
    [("inside", *pair) for pair in FAULTS] + [("before", *pair) for pair in OUTER_FAULTS],
)
def test_a_planted_fault_is_caught_and_its_cure_is_not(monkeypatch, tmp_path, place, wrong, right):
    shutil.copytree(source.FOLDER / "lib", tmp_path / "lib")
    monkeypatch.setattr(source, "FOLDER", tmp_path)
    said = []
    for text in (wrong, right):
        (tmp_path / "planted.glsl").write_text(PLANTED.format(**{"before": "", "inside": "", place: text}))
        said.append(errors(structs_of(("planted.glsl", "lib/dispatch.glsl"))))
    assert "planted.glsl" in said[0] and not said[1], said
