"""Wind waves, from the JONSWAP spectrum, on two tiles that the water repeats. They have no state.

Each map holds slopes in red and green, and height in blue. Alpha is whitecaps in `breeze`, and gusts in
`breeze_fine`, which is read again at a much larger scale for those.
"""

import math
from statistics import NormalDist

import numpy as np

from ....arrays import Array
from ....gpu import fourier
from ....gpu.field import Field, PingPong
from ....gpu.passes import Pass
from .dispersion import Liquid

_TURN, _FINISH = Pass("water/breeze_turn.glsl"), Pass("water/breeze.glsl")

NAMES = "breeze", "breeze_fine"
SIDE = 256
FINER, GUSTS_WIDER = 6.3, 7.7  # times, than the first tile

_G = 9.81
_SHARED = 44.0  # waves across the first tile, where the second takes over
_CALM = 0.3  # m/s, under which wind raises nothing
_SLICK = 0.012  # m: waves much shorter than 2π times this are damped by whatever floats on a lake


def peak(speed: float, fetch: float) -> float:
    """In radians a second. No fetch makes a sea that is more than fully grown."""
    return max(22 * (_G**2 / (speed * fetch)) ** (1 / 3), 0.855 * _G / speed)


def spectrum(frequency: Array, speed: float, fetch: float) -> Array:
    """The variance of height for each radian a second."""
    top, level = peak(speed, fetch), max(0.076 * (speed**2 / (_G * fetch)) ** 0.22, 0.0081)
    width = np.where(frequency < top, 0.07, 0.09) * top
    raised = 3.3 ** np.exp(-0.5 * ((frequency - top) / width) ** 2)
    return level * _G**2 / frequency**5 * np.exp(-1.25 * (top / frequency) ** 4) * raised


def tile_width(speed: float, fetch: float) -> float:
    return 26 * math.tau * _G / peak(max(speed, 2.0), fetch) ** 2


class Breeze:
    def __init__(self, speed: float, fetch: float, seed: int, loop_seconds: float) -> None:
        """The tiles' size is chosen for this speed, and suits a wide range."""
        self.width, self._fetch, self._loop = tile_width(speed, fetch), fetch, loop_seconds
        random, self._numbers = np.random.default_rng(seed % 2**32), np.fft.fftfreq(SIDE, 1 / SIDE)
        self._phases = np.exp(2j * np.pi * random.random((2, SIDE, SIDE)))
        counts = np.hypot(self._numbers, self._numbers[:, None])
        gusts = np.fft.ifft2(self._phases[0] * (counts > 1.5) / (counts + 3) ** 2.2 * (counts < 40)).real
        self._gusts = Field.from_array((0.5 + 0.5 * np.tanh(gusts / gusts.std()))[..., None])
        self._waves = PingPong((SIDE, SIDE), 2)
        self._maps = [Field((SIDE, SIDE), 4) for _ in NAMES]
        self._wind: tuple[float, ...] = ()

    def _amplitudes(self, index: int, wind: Array) -> Array:
        """As breeze_turn.glsl takes them."""
        speed, width = float(np.linalg.norm(wind)), self.width / FINER**index
        counts = np.hypot(self._numbers, self._numbers[:, None]).clip(0.1)
        k, liquid = math.tau * counts / width, Liquid(_G, 0.0728, 0, 1e6)
        first_s = np.exp(-((counts * FINER**index / _SHARED) ** 8))
        share = (1 - first_s) * np.exp(-((counts / 80) ** 6)) if index else first_s
        share = share * np.exp(-k * _SLICK * min(2 / max(speed, 0.1), 2))
        along = (self._numbers * wind[0] + self._numbers[:, None] * wind[1]) / counts / max(speed, 1e-9)
        spreading = ((1 + along) / 2).clip(0) ** 3 / (math.tau * 5 / 16)
        deep = np.sqrt(_G * k)
        variance = (
            spectrum(deep, max(speed, _CALM), self._fetch) * _G / (2 * deep * k) * (math.tau / width) ** 2
        )
        onset = min(max(speed / _CALM - 1, 0) / 2, 1)
        waves = onset * np.sqrt(2 * variance * spreading * share) * self._phases[index] * SIDE**2
        turns = liquid.frequency(k) / math.tau
        turns = np.round(turns * self._loop) / self._loop if self._loop else turns
        return np.dstack([waves.real, waves.imag, turns, turns])

    def maps(self, wind: Array, drift: Array, time: float) -> dict[str, Field]:
        """`drift` is how far the air has gone, in metres."""
        if tuple(wind) != self._wind:
            amplitudes = [self._amplitudes(index, wind) for index in range(2)]
            self._wind, self._spectra = tuple(wind), list(map(Field.from_array, amplitudes))
            self._rms = [
                math.sqrt(np.square(each[..., :2]).sum() / 2) / SIDE**2 + 1e-9 for each in amplitudes
            ]
        covered = min(3.84e-6 * float(np.linalg.norm(wind)) ** 3.41, 0.3)
        breaking = NormalDist().inv_cdf(1 - max(covered, 1e-9))
        for index, (target, rms) in enumerate(zip(self._maps, self._rms, strict=True)):
            _TURN(self._waves.now, spectrum=self._spectra[index], time=time)
            fourier.transform(self._waves, inverse=True)
            finest, texel = (
                2.0 ** math.floor(math.log2(max(rms / 32, 1e-6))),
                self.width / FINER**index / SIDE,
            )
            _FINISH(
                target,
                waves=self._waves.now,
                gusts=self._gusts,
                shift=np.round(-drift * (not self._loop) / (self.width * GUSTS_WIDER) * SIDE).astype(int)
                % SIDE,
                sizes=(texel, finest, (breaking - 0.6) * rms, (breaking + 0.6) * rms),
                shares=(index == 0 and covered > 3e-4, index == 1),
            )
        return dict(zip(NAMES, self._maps, strict=True))
