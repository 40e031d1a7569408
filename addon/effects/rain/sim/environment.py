"""The forces on the glass in one frame, and the drops that the weather brings."""

import functools

import numpy as np

from ....arrays import Array, cross, lengths, transform, unit
from ....gpu.field import Table
from ....surface import rainfall
from ....surface.simulation import StepInput
from .glass import Glass
from .settings import RainSettings

_MIN_DIAMETER = 0.0005  # m. The water of smaller raindrops is shared out among the larger.
_MAX_ACCELERATION = 30.0  # m/s². Keyed motion starts and stops in no time, which would shake off every drop.
_MAX_WIND = 340.0  # m/s. Any more wind would only bury the glass in drops.


def _causes(glass: Glass, frame: StepInput, settings: RainSettings) -> tuple[object, ...]:
    motion = [each.tolist() for each in (frame.gravity, frame.velocity, frame.acceleration)]
    return (
        glass.pose,
        motion,
        settings.wind,
        settings.slipstream,
        settings.outdoors,
        settings.rate,
        settings.gusts,
    )


class Environment:
    """Vectors come back in the axes of the surface at rest."""

    def __init__(self, glass: Glass, frame: StepInput, settings: RainSettings) -> None:
        self._glass, self._frame, self._settings = glass, frame, settings
        self._up = -unit(frame.gravity)
        self._is_accelerating = bool(frame.acceleration.any())
        self._causes = _causes(glass, frame, settings)

    def suits(self, frame: StepInput, settings: RainSettings) -> bool:
        """Tells whether another frame has the same forces and the same rain."""
        return self._causes == _causes(self._glass, frame, settings)

    def acceleration(self, triangle: Array, place: Array) -> Array:
        """Gravity, less the glass's own acceleration."""
        if not self._is_accelerating:
            return self._glass.to_rest_pose(triangle, np.repeat(self._frame.gravity[None], len(triangle), 0))
        own = transform(self._frame.acceleration, self._glass.posed(triangle, place))
        own *= _MAX_ACCELERATION / np.maximum(lengths(own), _MAX_ACCELERATION)[:, None]
        return self._glass.to_rest_pose(triangle, self._frame.gravity - own)

    def air(self, triangle: Array, place: Array) -> Array:
        """The wind as the moving glass feels it."""
        glass, settings = self._glass, self._settings
        own = transform(self._frame.velocity, glass.posed(triangle, place))
        air = glass.to_rest_pose(triangle, np.array(settings.wind) - own)
        if settings.outdoors:  # Wind that meets a lens head on flows out from its middle.
            head_on = (-air @ settings.outdoors).clip(0)[:, None]
            air += head_on * (place - glass.points.mean((0, 1))) / max(glass.sides) * 2
        if settings.slipstream:
            air += settings.slipstream * cross(self._ups(triangle), glass.normals[triangle])
        return air * _MAX_WIND / np.maximum(np.linalg.norm(air, axis=1, keepdims=True), _MAX_WIND)

    @functools.cached_property
    def drivers(self) -> Table:
        """For run.glsl: the acceleration at each triangle's corners, then the wind. One row may do."""
        is_turning = self._frame.velocity[:, :3].any() or self._frame.acceleration[:, :3].any()
        count = (
            len(self._glass.areas)
            if is_turning or self._glass.pose or self._settings.slipstream or self._settings.outdoors
            else 1
        )
        triangle, place = np.arange(count).repeat(3), self._glass.points[:count].reshape(-1, 3)
        rows = np.zeros((count, 2, 3, 4), np.float32)
        for index, driver in enumerate((self.acceleration, self.air)):
            rows[:, index, :, :3] = driver(triangle, place).reshape(count, 3, 3)
        return Table.from_array(rows.reshape(count, -1))

    def _ups(self, triangle: Array) -> Array:
        return self._glass.to_rest_pose(triangle, np.tile(self._up, (len(triangle), 1)))

    @functools.cached_property
    def raindrops(self) -> tuple[Array, Array, Array]:
        """Raindrops' volumes, how many of each land in a second, and each triangle's share of them."""
        glass = self._glass
        triangle = np.arange(len(glass.areas))
        diameters, flux = rainfall.impacts(self._settings.rate)
        volumes, large = np.pi / 6 * diameters**3, diameters >= _MIN_DIAMETER
        flux = flux * large * (flux @ volumes) / max(flux[large] @ volumes[large], 1e-300)
        in_the_air = flux / rainfall.fall_speed(diameters)

        # Where no side is known to be outdoors, wind from either side brings rain.
        outdoors, air = self._settings.outdoors, self.air(triangle, glass.points.mean(1))
        level = np.sum(self._ups(triangle) * (outdoors or glass.normals), 1)
        wind = (-air @ outdoors).clip(0) if outdoors else np.abs(np.sum(air * glass.normals, 1))
        wind += min(self._settings.gusts, _MAX_WIND) * np.sqrt(np.maximum(1 - level**2, 0))
        shares = glass.areas * np.maximum(level * (flux @ volumes) + wind * (in_the_air @ volumes), 0)
        sizes = flux * (glass.areas @ level.clip(0)) + in_the_air * (glass.areas @ wind)
        return volumes, sizes * shares.sum() / max(sizes @ volumes, 1e-300), shares
