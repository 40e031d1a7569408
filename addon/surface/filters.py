"""Smooths and reads maps in NumPy. Lengths are in texels."""

import math

import numpy as np

from ..arrays import Array


def smoothstep(values: Array | float, start: float = 0.0, end: float = 1.0) -> Array:
    share = np.clip((values - start) / (end - start), 0, 1)
    return share * share * (3 - 2 * share)


def _shifts(values: Array, radius: int, mode: str) -> list[Array]:
    padded = np.pad(values, ((radius, radius), (0, 0)), mode)  # type: ignore[call-overload]
    return [padded[row : row + len(values)] for row in range(2 * radius + 1)]


def greatest(values: Array, radius: int) -> Array:
    """Returns the greatest value within a square round each texel."""
    for _ in range(2):
        first, *others = _shifts(values, radius, "edge")
        values = first.copy()
        for each in others:
            np.maximum(values, each, out=values)
        values = values.T
    return values


def blurred_down(values: Array, sigma: float) -> Array:
    """Blurs along the first axis alone, by a Gaussian with zero beyond the map."""
    values, rows = np.ascontiguousarray(values, np.float32), len(values)
    if (stride := int(sigma / 1.3)) > 1:  # A wide blur needs few rows.
        padded = np.pad(values, ((stride, stride + -rows % stride), (0, 0)))
        few = blurred_down(
            padded.reshape(-1, stride, values.shape[1]).mean(1), math.sqrt((sigma / stride) ** 2 - 0.25)
        )
        place = (np.arange(rows) + 0.5) / stride + 0.5
        below, share = place.astype(int), (place % 1).astype(np.float32)[:, None]
        return few[below] * (1 - share) + few[below + 1] * share
    radius = math.ceil(2.5 * sigma)
    weights = np.exp(-0.5 * (np.arange(-radius, radius + 1) / max(sigma, 1e-6)) ** 2)
    total = np.zeros_like(values)
    for weight, shifted in zip(
        (weights / weights.sum()).tolist(), _shifts(values, radius, "constant"), strict=True
    ):
        total += weight * shifted
    return total


def blurred(values: Array, sigma: float) -> Array:
    """Blurs by a Gaussian, with zero beyond the map."""
    return blurred_down(blurred_down(values.T, sigma).T, sigma)


def bilinear(values: Array, places: Array) -> Array:
    """Reads a map at each x and y, which count from its corner. Beyond it, its edge goes on."""
    height, width = values.shape
    x, y = ((places[:, axis] - 0.5).clip(0, side - 1.001) for axis, side in enumerate((width, height)))
    column, row = x.astype(np.int32), y.astype(np.int32)
    at, flat = row * width + column, values.ravel()
    across, up = (x - column).astype(np.float32), (y - row).astype(np.float32)
    low, high = (flat[at + step] * (1 - across) + flat[at + (step + 1)] * across for step in (0, width))
    return low + (high - low) * up
