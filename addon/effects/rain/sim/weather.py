"""The forces on the glass in one frame, and the drops that the weather brings."""

import numpy as np

from ....arrays import Array, cross, lengths, transform, unit
from ....surface import rainfall
from ....surface.simulation import StepInput
from .glass import Glass
from .settings import RainSettings

_SMALLEST = 0.0005  # m. The water of smaller raindrops is shared out among the larger.
_HARDEST = 30.0  # m/s². Keyed motion starts and stops in no time, which would shake off every drop.
_FASTEST = 340.0  # m/s. Any more wind would only bury the glass in drops.


class Weather:
    """Vectors come back in the axes of the surface at rest."""

    def __init__(self, glass: Glass, frame: StepInput, settings: RainSettings) -> None:
        self._glass, self._frame, self._settings = glass, frame, settings
        self._up = -unit(frame.gravity)
        self._is_jolted = bool(frame.acceleration.any())
        self.pulls_evenly = not self._is_jolted and not glass.pose

    def pull(self, triangle: Array, place: Array) -> Array:
        """Gravity, less the glass's own acceleration."""
        if not self._is_jolted:
            return self._glass.at_rest(triangle, np.repeat(self._frame.gravity[None], len(triangle), 0))
        jolt = transform(self._frame.acceleration, self._glass.posed(triangle, place))
        jolt *= _HARDEST / np.maximum(lengths(jolt), _HARDEST)[:, None]
        return self._glass.at_rest(triangle, self._frame.gravity - jolt)

    def air(self, triangle: Array, place: Array) -> Array:
        """The wind as the moving glass feels it."""
        glass, settings = self._glass, self._settings
        own = transform(self._frame.velocity, glass.posed(triangle, place))
        air = glass.at_rest(triangle, np.array(settings.wind) - own)
        if settings.slipstream:
            air += settings.slipstream * cross(self._ups(triangle), glass.normals[triangle])
        return air * _FASTEST / np.maximum(np.linalg.norm(air, axis=1, keepdims=True), _FASTEST)

    def _ups(self, triangle: Array) -> Array:
        return self._glass.at_rest(triangle, np.tile(self._up, (len(triangle), 1)))

    def rain(self) -> tuple[Array, Array, Array]:
        """Raindrops' volumes, how many of each land in a second, and each triangle's share of them."""
        glass = self._glass
        triangle = np.arange(len(glass.areas))
        diameters, flux = rainfall.impacts(self._settings.rate)
        volumes, large = np.pi / 6 * diameters**3, diameters >= _SMALLEST
        flux = flux * large * (flux @ volumes) / max(flux[large] @ volumes[large], 1e-300)
        in_the_air = flux / rainfall.fall_speed(diameters)

        # A pane does not know which side is outdoors, so wind from either side brings rain.
        level = np.sum(self._ups(triangle) * glass.normals, 1)
        wind = np.abs(np.sum(self.air(triangle, glass.points.mean(1)) * glass.normals, 1))
        wind += min(self._settings.gusts, _FASTEST) * np.sqrt(np.maximum(1 - level**2, 0))
        shares = glass.areas * np.maximum(level * (flux @ volumes) + wind * (in_the_air @ volumes), 0)
        sizes = flux * (glass.areas @ level.clip(0)) + in_the_air * (glass.areas @ wind)
        return volumes, sizes * shares.sum() / max(sizes @ volumes, 1e-300), shares
