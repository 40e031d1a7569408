"""Runs ripple simulations, and the float64 theory that they are held to."""

import numpy as np

from bl_ext.user_default.petrichor.addon.surface.simulation import StepInput, Touch
from shapes import DOWN

FOREVER = 1e6  # s: a lifetime that takes nothing from a wave


def tap(x, y, size, strength=1.0, z=0.0):
    return Touch(np.array([x, y, z]), size, strength)


def frames(simulation, settings, count, fps=24, touches=(), bodies=lambda start, end: ()):
    """Yields the height at time 0 and after each of `count` frames.

    `touches` are made at time 0, or come from a function of time. `bodies` gives those between two times.
    """
    for frame in range(count + 1):
        start, end = max(frame - 1, 0) / fps, frame / fps
        touched = touches(end) if callable(touches) else touches if frame == 0 else ()
        simulation.step(StepInput(end - start, DOWN, bodies(start, end), touched), settings)
        yield simulation.maps()["height"].read()[..., 0].astype(float)


def last(heights):
    *_, height = heights
    return height


def rms(height):
    return np.sqrt(np.mean(np.square(height)))


def frequency(k, depth):
    return np.sqrt((9.81 * k + 0.0728 / 998 * k**3) * np.tanh(k * depth))


def wavenumbers(shape, texel):
    return 2 * np.pi * np.hypot(np.fft.fftfreq(shape[0], texel)[:, None], np.fft.rfftfreq(shape[1], texel))


def open_water(height, texel, depth):
    """A function of time: what becomes of this height, let go from rest, on water with no edge near."""
    shape = tuple(4 * max(height.shape) for _ in range(2))
    k, spectrum = wavenumbers(shape, texel), np.fft.rfft2(height, shape)

    def at(time):
        evolved = spectrum * np.cos(frequency(k, depth) * time) * np.exp(-2e-6 * k**2 * time)
        return np.fft.irfft2(evolved, shape)[: height.shape[0], : height.shape[1]]

    return at
