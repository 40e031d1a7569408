"""What Metal refuses, or takes otherwise than GLSL, and the type check of test_metal.py cannot see."""

import re

import pytest

from bl_ext.user_default.petrichor.addon.gpu import source

BUILT_IN = (
    "abs all any atan ceil clamp cos cross degrees determinant distance dot exp floor fract inverse "
    "length log max min mix mod normalize pow radians reflect refract round sign sin smoothstep sqrt step "
    "tan texture transpose trunc"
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
    vectors = set(re.findall(r"\b[iu]?vec[234]\s+(\w+)", text)) | {
        n for kind, n in constants if "vec" in kind
    }
    scalars = set(re.findall(r"\b(?:float|u?int|bool)\s+(\w+)", text))
    whole = rf"(?:\.[xyzwrgba]{{2,4}}\b|(?<![.\w])(?:{'|'.join(vectors - scalars) or '$^'})\b)"
    # Before `?`, clang takes a vector of answers and chooses for each component.
    if re.search(rf"{whole}\s*[=!]=|[=!]=\s*(?:[iu]?vec[234]\b|\w*{whole}(?![.\[]))", text):
        found.append("a vector comparison")

    size = 0
    for kind, _ in constants:
        size += -size % min(BYTES[kind], 16) + BYTES[kind]
    return found + [f"{size} bytes of push constants"] * (size > 128)


FILES = sorted(path.relative_to(source.FOLDER).as_posix() for path in source.FOLDER.rglob("*.glsl"))


def test_the_zip_holds_the_shaders():
    assert "core/contact/body_depth.glsl" in FILES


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
        "float length = 1.0;",
        "ivec2 at; vec2 v = at == ivec2(0) ? a : b;",
        "vec4 a; bool b = a.xy != c;",
    ],
)
def test_the_check_catches_each_fault(text):
    assert faults(text)


def test_the_check_counts_padding():
    assert faults("", [("float", f"a{i}") if i % 2 else ("vec3", f"a{i}") for i in range(9)])


def test_the_check_catches_a_hidden_constant():
    assert faults("vec2 share = fract(at);", [("float", "share")])
