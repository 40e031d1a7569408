"""Vulkan lets a driver's sin and cos be out by 2 ** -11. That must not add up over a bake."""

import contextlib
import dataclasses

import numpy as np
import pytest

import effects
import studio
from bl_ext.user_default.petrichor.addon.effects.water.sim.settings import WaterSettings
from bl_ext.user_default.petrichor.addon.effects.water.sim.water import Water
from bl_ext.user_default.petrichor.addon.gpu import program, source
from bl_ext.user_default.petrichor.addon.gpu.field import Field
from shapes import flat_chart
from waves import FOREVER, frames, last, rms, tap

COARSE = "#define sin(x) (sin(x) + 1.0 / 2048.0)\n#define cos(x) (cos(x) - 1.0 / 2048.0)\n"


@contextlib.contextmanager
def compiled_with(before):
    """Every shader is compiled anew, with this text before its own."""
    load = source.load

    def changed(*names):
        text = load(*names)
        return dataclasses.replace(text, fragment=before + text.fragment)

    program.release()
    try:
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(source, "load", changed)
            yield
    finally:
        program.release()


def on_the_gpu(formula, angles):
    """A pair of values for each angle `a`."""
    body = f"""
void main() {{
  ivec2 at = ivec2(gl_GlobalInvocationID.xy);
  if (at.x < count.x && at.y < count.y) {{
    float a = texelFetch(previous, at, 0).x;
    imageStore(target, at, vec4({formula}, 0.0, 0.0));
  }}
}}
"""
    load, size = source.load, (len(angles), 1)

    def kernel(_):
        text = load("lib/complex.glsl")
        text.declared.update(field=[["previous"]], image=[["RG32F", "target"]], const=[["ivec2", "count"]])
        return dataclasses.replace(text, fragment=text.fragment + body)

    target = Field(size, 2)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(source, "load", kernel)
        program.Kernel(formula)(
            size, previous=Field.from_array(angles[None, :, None]), target=target, count=size
        )
    return target.read()[0].astype(float)


def test_the_shaders_own_sine_is_exact_where_the_driver_s_is_coarse():
    angles = np.concatenate([np.geomspace(1e-9, 0.1, 200), np.linspace(0.1, 30, 3000)]).astype(np.float32)
    exact = np.stack([np.cos(angles.astype(float)), np.sin(angles.astype(float))], 1)
    with compiled_with(COARSE):
        theirs, ours = (on_the_gpu(formula, angles) for formula in ("cos(a), sin(a)", "cos_sin(a)"))
        far = on_the_gpu("cos_sin(a)", np.geomspace(30, 1e12, 500))
    assert np.abs(theirs - exact).min() > 4e-4
    assert np.abs(ours - exact).max() < 2e-6 and ours[:200, 1] == pytest.approx(exact[:200, 1], rel=2e-7)
    assert np.abs(np.hypot(*np.vstack([ours, far]).T) - 1).max() < 2e-7


def test_water_keeps_its_height_over_120_frames():
    def height():
        settings = WaterSettings(lifetime=FOREVER, substeps=2)
        return last(frames(Water(flat_chart(1, 1, 48), settings), settings, 120, touches=[tap(0.1, 0, 0.2)]))

    expected = height()
    with compiled_with(COARSE):
        assert rms(height() - expected) < 1e-4 * rms(expected)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["rain", "sand", "membrane"])
def test_other_effects_stray_no_more_than_the_driver(scene, name):
    obj = effects.make(name, last=24)
    studio.bake(obj)
    expected = effects.files(obj)
    with compiled_with(COARSE):
        studio.bake(obj)
    for file, values in effects.files(obj).items():
        assert rms(values - expected[file]) <= 5e-3 * rms(expected[file]), file
