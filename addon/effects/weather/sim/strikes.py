"""When lightning strikes, and how it flickers."""

import numpy as np

from ....arrays import Array

SECONDS = 60.0  # after which the strikes come round
_MOST = 40  # strikes in that time


def flashes(amount: float, seed: int, frame_seconds: float) -> Array:
    """Returns each frame's brightness, from 0 to 1. A strike is a few strokes, each with a short afterglow.

    More lightning adds strikes, and moves none. The first is within two seconds, so that a short shot has it.
    """
    random, frames = np.random.default_rng([seed % 2**32, 7]), np.arange(round(SECONDS / frame_seconds))
    brightness = np.zeros(len(frames))
    for number in range(int(np.ceil(_MOST * amount))):
        start = random.uniform(0.6, 1.8) if number == 0 else random.uniform(2.5, SECONDS - 1)
        strokes = start + np.cumsum(random.uniform(0.05, 0.16, random.integers(2, 5)))
        peaks = np.append(1, random.uniform(0.3, 0.9, len(strokes) - 1)) * random.uniform(0.6, 1)
        since = (frames - np.round(strokes / frame_seconds)[:, None]) * frame_seconds
        glows = peaks[:, None] * np.exp(-since.clip(0) / 0.03) * ((since >= 0) & (since < 0.15))
        brightness = np.maximum(brightness, glows.max(0))
    return brightness
