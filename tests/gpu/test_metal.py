"""Rejects the GLSL that Blender's Metal backend is reported to refuse, since no Mac runs these tests."""

import re

import pytest

from bl_ext.user_default.petrichor.addon.gpu import source

BUILT_IN = (
    "abs all any atan ceil clamp cos cross degrees determinant distance dot exp floor fract inverse "
    "length log max min mix mod normalize pow radians reflect refract round sign sin smoothstep sqrt step "
    "tan texture transpose trunc"
)
RESERVED = (
    "and or xor not bitand bitor compl half kernel vertex fragment constant device thread threadgroup "
    "new delete this class template using namespace auto char long short signed unsigned operator private "
    "sampler public register static union virtual default"
)
TYPE = r"(?:[iub]?vec[234]|mat[234]|float|u?int|bool|void|sampler2D)"
BYTES = {
    "float": 4,
    "int": 4,
    "vec2": 8,
    "ivec2": 8,
    "vec3": 16,
    "ivec3": 16,
    "vec4": 16,
    "ivec4": 16,
    "mat4": 64,
}


def faults(text, constants=()):
    found = []
    own, pushed = set(re.findall(rf"\b{TYPE}\s+(\w+)", text)), {name for _, name in constants}
    declared = own | pushed
    # On Metal and Vulkan a push constant is a macro, so nothing else can bear its name.
    found += [f"{name} hides a push constant" for name in own & pushed]
    found += [f"{name} names a built-in" for name in declared & set(BUILT_IN.split())]
    found += [f"{word} is reserved" for word in set(re.findall(r"\w+", text)) & set(RESERVED.split())]
    patterns = {
        "uniform in the source": r"\buniform\b",
        "half packing": r"[pP]ackHalf2x16",
        "a forward prototype": rf"^{TYPE}\s+\w+\s*\([^)]*\)\s*;",
        "reflect or refract, which Metal lacks for scalars": r"\bref(lect|ract)\s*\(",
    }
    for name in re.findall(r"\bstruct\s+(\w+)", text):
        patterns["a struct constructor"] = rf"\b{name}\s*\("
    for name in re.findall(r"^const\s+int\s+(\w+)", text, re.MULTILINE):
        patterns[f"{name} as an array size"] = rf"\w\s+\w+\s*\[\s*{name}\s*\]"
    vectors = set(re.findall(r"\b[iu]?vec[234]\s+(\w+)", text)) | {
        n for kind, n in constants if "vec" in kind
    }
    scalars = set(re.findall(r"\b(?:float|u?int|bool)\s+(\w+)", text))
    whole = rf"(?:\.[xyzwrgba]{{2,4}}\b|(?<![.\w])(?:{'|'.join(vectors - scalars) or '$^'})\b)"
    patterns["a vector comparison"] = rf"{whole}\s*[=!]=|[=!]=\s*(?:[iu]?vec[234]\b|\w*{whole}(?![.\[]))"
    found += [fault for fault, pattern in patterns.items() if re.search(pattern, text, re.MULTILINE)]

    size = 0
    for kind, _ in constants:
        size += -size % min(BYTES[kind], 16) + BYTES[kind]
    return found + [f"{size} bytes of push constants"] * (size > 128)


FILES = sorted(path.relative_to(source.FOLDER).as_posix() for path in source.FOLDER.rglob("*.glsl"))


def test_the_zip_holds_the_shaders():
    assert "contact/heights.glsl" in FILES


@pytest.mark.parametrize("name", FILES)
def test_a_shader_avoids_what_metal_refuses(name):
    is_pass = "vec4 texel_value" in source.load(name).fragment
    shader = source.load(name, *["lib/dispatch.glsl"] * is_pass)
    names = "".join(f"float {words[-1]};\n" for words in shader.declared["field"])
    for stage in (shader.vertex, shader.fragment):
        assert faults(names + stage, shader.declared["const"]) == []


@pytest.mark.parametrize(
    "text",
    [
        "uniform float a;",
        "float length = 1.0;",
        "bool or = true;",
        "ivec2 at; bool b = at == ivec2(0);",
        "vec4 a; bool b = a.xy != c;",
        "struct P { float a; }; P p = P(1.0);",
        "float f(float a);",
        "float r = reflect(1.0, 1.0);",
        "const int N = 3;\nfloat a[N];",
        "uint h = packHalf2x16(v);",
    ],
)
def test_the_check_catches_each_fault(text):
    assert faults(text)


def test_the_check_counts_padding():
    assert faults("", [("float", f"a{i}") if i % 2 else ("vec3", f"a{i}") for i in range(9)])


def test_the_check_catches_a_hidden_constant():
    assert faults("vec2 share = fract(at);", [("float", "share")])
