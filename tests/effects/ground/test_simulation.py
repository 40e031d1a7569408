"""Snow, sand and mud against what such materials do."""

import functools
import itertools
import math
from dataclasses import replace

import numpy as np
import pytest

from bl_ext.user_default.petrichor.addon.effects.ground.sim import slump
from bl_ext.user_default.petrichor.addon.effects.ground.sim.columns import GroundSettings
from bl_ext.user_default.petrichor.addon.effects.ground.sim.ground import Ground
from bl_ext.user_default.petrichor.addon.effects.ground.sim.presets import preset
from bl_ext.user_default.petrichor.addon.surface.simulation import StepInput
from shapes import DOWN, ball, box, flat_chart, hilly_chart, moving

DEPTH = 0.06
BALL = ball(0.12)


class Bed:
    """A level bed of one material, centred on the origin. It throws nothing unless it is told to."""

    def __init__(self, kind, size=(1.0, 1.0), resolution=128, fps=24, gravity=DOWN, chart=None, **changes):
        self.chart = chart or flat_chart(*size, resolution)
        self.settings = GroundSettings(DEPTH, **preset(kind, DEPTH) | {"throw": 0} | changes)
        self.ground = Ground(self.chart, self.settings)
        self.fps, self.gravity, self.texel = fps, gravity, self.chart.texel
        self.x, self.y, _ = self.chart.places.read()[3:-3, 3:-3, :3].transpose(2, 0, 1).astype(float)

    def step(self, *bodies):
        self.ground.step(StepInput(1 / self.fps, self.gravity, bodies), self.settings)
        return self

    def wait(self, seconds):
        for _ in range(round(seconds * self.fps)):
            self.step()
        return self

    def move(self, shape, start, end, seconds):
        places = np.linspace(start, end, round(seconds * self.fps) + 1)
        for a, b in itertools.pairwise(places):
            self.step(moving(shape, a, b))
        return self

    def stamp(self, shape=BALL, height=0.12, x=0.0):
        return self.move(shape, (x, 0, height + DEPTH), (x, 0, height), 1 / 6).step()

    def map(self, name="height"):
        return self.ground.maps()[name].read()[3:-3, 3:-3, 0].astype(float)

    @property
    def offset(self):
        return self.map() - DEPTH

    def at(self, x, y, name="height"):
        return self.map(name).flat[np.hypot(self.x - x, self.y - y).argmin()]

    def volumes(self):
        """Of the rim and of the hollow."""
        return [(way * self.offset).clip(0).sum() * self.texel**2 for way in (1, -1)]

    def slopes(self, tilt=0.0):
        """In degrees, of a bed whose +X side is raised by `tilt` radians; and which way each falls."""
        along_y, along_x = np.gradient(self.map(), self.texel)
        normal = np.stack([-along_x, -along_y, np.ones_like(along_x)], 2)
        up = normal @ (math.sin(tilt), 0, math.cos(tilt)) / np.linalg.norm(normal, axis=2)
        return np.degrees(np.arccos(up.clip(-1, 1))), np.degrees(np.arctan2(along_y, along_x))


@functools.cache
def ploughed(kind, resolution=128, fps=24, **changes):
    bed = Bed(kind, (1.4, 0.8), resolution, fps, **changes)
    return bed.move(BALL, (-0.35, 0, 0.125), (0.35, 0, 0.125), 0.5).wait(0.75)


@pytest.mark.parametrize("repose", [34, 45])
def test_sand_rests_at_its_angle_of_repose_in_every_direction(repose):
    bed = Bed("SAND", resolution=192, repose=math.radians(repose)).stamp(ball(0.16), 0.16)
    bed.move(box(0.22, 0.22, 0.2), (0, 0, 0.1 + DEPTH), (0, 0, 0.1), 1 / 6)
    assert bed.slopes()[0].max() > repose + 15
    slope, way = bed.step().wait(1.5).slopes()
    steepest = [np.percentile(slope[(slope > 20) & (way // 30 == sector)], 75) for sector in range(-6, 6)]
    assert steepest == pytest.approx([repose] * 12, abs=3)
    assert slope.max() < repose + 3


def test_sand_slumps_along_gravity():
    tilt = math.radians(20)
    bed = Bed("SAND", resolution=160, gravity=-9.81 * np.array([math.sin(tilt), 0, math.cos(tilt)]))
    bed.stamp(box(0.22, 0.22, 0.2), 0.1).wait(3)
    assert bed.slopes(tilt)[0].max() == pytest.approx(34, abs=3)
    rim = bed.offset.clip(0)
    assert (rim * bed.x).sum() / rim.sum() < -0.02


@pytest.mark.parametrize("lean", [0.0, 0.15])
def test_packed_columns_slump_on_hills_as_the_full_ones_do(monkeypatch, lean):
    def settled():
        bed = Bed("SAND", chart=hilly_chart(1.0, 128), gravity=-9.81 * np.array([lean, 0, 1]))
        return bed.move(BALL, (-0.2, 0, 0.125), (0.1, 0, 0.125), 1 / 6).wait(0.25).offset

    with monkeypatch.context() as only_packed:
        only_packed.delattr(slump.Slump, "_slump_general")
        packed = settled()
    monkeypatch.setattr(slump.Projection, "fit", lambda *_: None)
    assert packed.max() > 0.02 and np.abs(packed - settled()).max() < 2e-4


def test_without_gravity_nothing_slumps():
    assert Bed("SAND", gravity=np.zeros(3)).stamp(box(0.2, 0.2, 0.2), 0.1).wait(0.5).slopes()[0].max() > 65


@pytest.mark.parametrize("kind", ["SAND", "MUD", "SNOW"])
def test_with_no_compaction_volume_is_kept(kind):
    rim, hollow = ploughed(kind, compaction=0.0).volumes()
    assert hollow > 2e-3 and rim == pytest.approx(hollow, rel=0.02)


def test_compaction_is_the_share_that_does_not_reach_the_rim():
    rim, hollow = Bed("CLASSIC", compaction=0.6).stamp().volumes()
    cap = math.pi * DEPTH**2 * (0.12 - DEPTH / 3)
    assert hollow - rim == pytest.approx(0.6 * cap, rel=0.05)


def test_more_sand_lands_ahead_of_a_moving_body():
    bed = Bed("SAND").move(BALL, (-0.3, 0, 0.125), (0.1, 0, 0.125), 0.5)
    rim = bed.offset.clip(0)
    ahead, behind = rim[bed.x > 0.1].sum(), rim[bed.x < -0.3].sum()
    assert ahead > 2 * behind > 0


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["SAND", "MUD", "SNOW"])
@pytest.mark.parametrize("doubled", [{"resolution": 384}, {"resolution": 192, "fps": 48}])
def test_rims_agree_when_resolution_or_frame_rate_doubles(kind, doubled):
    def measure(bed):
        crest = bed.offset[:, np.abs(bed.x[0]) < 0.25].max(0).mean()
        return np.array([crest, bed.offset.max(), *bed.volumes()])

    usual, finer = measure(ploughed(kind, resolution=192)), measure(ploughed(kind, **doubled))
    assert finer == pytest.approx(usual, rel=0.15)


@pytest.mark.parametrize("kind", ["SAND", "MUD"])
def test_the_heap_that_a_blade_pushes_agrees_when_the_frame_rate_doubles(kind):
    def heap(fps):
        bed = Bed(kind, (1.1, 0.6), 144, fps).move(
            box(0.15, 0.15, 0.3), (-0.3, 0, 0.16), (0.2, 0, 0.16), 1 / 3
        )
        return [bed.wait(0.25).offset.max(), *bed.volumes()]

    assert heap(48) == pytest.approx(heap(24), rel=0.15)


@pytest.mark.parametrize("kind", ["SAND", "MUD", "SNOW"])
@pytest.mark.parametrize(
    ("shape", "height"), [(BALL, 0.125), (box(0.15, 0.15, 0.3), 0.16)], ids=["ball", "blade"]
)
def test_a_bodys_longest_strides_leave_the_rim_that_short_ones_do(kind, shape, height):
    def rim(frames):
        bed = Bed(kind, (1.1, 0.6), 192, fps=3 * frames)
        way = 10 * (0.64 if kind == "MUD" else 0.84) * bed.settings.rim_width
        bed.move(shape, (-way / 2, 0, height), (way / 2, 0, height), 1 / 3).wait(1 / 6)
        return bed.offset.clip(0)

    long, short = rim(10), rim(30)
    stray = np.sqrt(np.mean((long - short)[short > 1e-3] ** 2))
    print(f"{kind}: {1000 * stray:.1f} mm")
    assert stray < 0.1 * DEPTH


def test_a_fast_blade_raises_no_tower():
    bed = Bed("SAND", (2.0, 0.6), 256).move(box(0.15, 0.15, 0.3), (-0.8, 0, 0.15), (0.7, 0, 0.15), 1 / 3)
    assert DEPTH < bed.offset.max() < 3 * DEPTH


def test_a_fast_scoop_raises_no_tower_and_keeps_the_volume():
    bed, wing = Bed("SAND", (2.4, 1.2), 256, compaction=0.0), box(0.3, 0.06, 0.4)
    wings = [(wing, (0, -0.15)), (wing, (0, 0.15)), (box(0.2, 0.36, 0.4), (-0.2, 0))]
    for a, b in itertools.pairwise(np.linspace(-0.7, 0.6, 9)):
        bed.step(*(moving(shape, (a + x, y, 0.2), (b + x, y, 0.2)) for shape, (x, y) in wings))
    rim, hollow = bed.volumes()
    assert 0.2 < bed.map().max() < 0.4 + 0.15  # No higher than its walls, and a cone on top.
    assert rim == pytest.approx(hollow, rel=0.02)


def test_mud_stands_steep_and_sags_slowly():
    bed = Bed("MUD", (0.7, 0.7)).stamp(box(0.12, 0.3, 0.2), 0.1)
    fresh, soon, late = bed.offset.max(), bed.wait(0.25).offset.max(), bed.wait(5).offset.max()
    assert fresh > 0.4 * DEPTH and soon > 0.9 * fresh and 0.5 * fresh < late < 0.9 * soon
    assert bed.slopes()[0].max() > 55


def test_snow_packs_with_steep_crumbled_walls_and_a_low_lip():
    bed = Bed("SNOW", (0.5, 0.5)).stamp(box(0.2, 0.2, 0.2), 0.1).wait(0.25)
    assert 0.03 * DEPTH < bed.offset.max() < 0.3 * DEPTH
    assert bed.slopes()[0].max() > 75
    assert (bed.at(0, 0, "compaction"), bed.at(0.2, 0, "compaction")) == pytest.approx((1, 0), abs=1e-3)
    brink = (bed.offset[np.abs(bed.y[:, 0]) < 0.08] < -0.2 * DEPTH).sum(1) * bed.texel
    assert 0.001 < brink.std() < 0.01


def test_classic_is_the_bodys_shape_and_has_no_rim():
    bed = Bed("CLASSIC", resolution=192).stamp().wait(0.25)
    under = 0.12 - np.sqrt((0.12**2 - bed.x**2 - bed.y**2).clip(0))
    assert bed.offset.max() < 1e-6
    assert np.abs(bed.map() - under.clip(0, DEPTH)).mean() < 1e-4


def test_a_slanted_edge_is_not_stair_stepped():
    block, turn = box(2, 0.3, 0.2), 0.12
    turned = np.array([(math.cos(turn), math.sin(turn), 0), (-math.sin(turn), math.cos(turn), 0), (0, 0, 1)])
    bed = Bed("CLASSIC").stamp(replace(block, points=block.points @ turned), 0.1)
    half = -bed.offset[len(bed.y) // 2 :, 8:-8].sum(0) / DEPTH  # The edge's place, in texels.
    columns = np.arange(len(half))
    stray = half - np.polyval(np.polyfit(columns, half, 1), columns)
    assert np.abs(stray).max() < 0.15  # Stairs would stray by 0.5.


def test_tracks_age_and_fill_in_the_set_time():
    bed = Bed("SNOW", fill_time=1.0).stamp().wait(11 / 24)
    assert bed.at(0, 0, "age") == pytest.approx(0.5, abs=1e-3)
    assert (bed.at(0, 0) / DEPTH, bed.at(0, 0, "compaction")) == pytest.approx((0.5, 0.5), abs=0.02)
    assert bed.at(0.4, 0.4, "age") == 0
    bed.wait(0.5)
    assert np.abs(bed.offset).max() < 1e-6 and not bed.map("compaction").any()


def test_a_track_does_not_fill_under_a_body():
    bed, block = Bed("SNOW", fill_time=0.25), box(0.2, 0.2, 0.2)
    bed.move(block, (0, 0, 0.1), (0, 0, 0.1), 0.5)
    assert (bed.at(0, 0), bed.at(0, 0, "age")) == pytest.approx((0, 0), abs=1e-5)


def test_a_second_pass_deepens_a_track_and_a_shallower_one_leaves_it():
    bed, block = Bed("SNOW"), box(0.2, 0.2, 0.2)
    assert bed.stamp(block, 0.14).wait(0.5).at(0, 0) == pytest.approx(0.04, abs=1e-4)
    assert bed.stamp(block, 0.11, x=0.1).at(0.05, 0) == pytest.approx(0.01, abs=1e-4)
    assert bed.at(0.05, 0, "age") < 0.1 and bed.at(-0.06, 0, "age") > 0.7
    assert bed.stamp(block, 0.13, x=0.1).at(0.1, 0) == pytest.approx(0.01, abs=1e-4)


def test_a_crossing_track_cuts_through_the_old_rims():
    bed = Bed("MUD").move(BALL, (-0.4, 0, 0.125), (0.4, 0, 0.125), 0.25).step()
    assert bed.offset[:, len(bed.x) // 2].max() > 0.2 * DEPTH
    bed.move(BALL, (0, -0.4, 0.125), (0, 0.4, 0.125), 0.25).step()
    assert bed.map()[np.abs(bed.y[:, 0]) < 0.35, len(bed.x) // 2] == pytest.approx(0.005, abs=0.003)


def test_only_the_changed_part_is_stepped_and_read_back():
    bed, copies = Bed("SAND", (4, 4), 512), {}

    def catch_up():
        """Gives the share of each map that had to be read."""
        shares = []
        for name, field in bed.ground.maps().items():
            boxes = field.take_changes(field if name in copies else None)
            copy = copies.setdefault(name, np.zeros_like(field.read()))
            for x, y, width, height in boxes:
                copy[y : y + height, x : x + width] = field.read_part(x, y, width, height)
            assert np.array_equal(copy, field.read())
            shares.append(sum(width * height for _, _, width, height in boxes) / copy.size)
        return shares

    for frame in range(4):
        bed.step(moving(BALL, (frame * 0.1, 0, 0.125), (frame * 0.1 + 0.1, 0, 0.125)))
        shares = catch_up()
    assert 0 < shares[0] < 0.1
    bed.wait(3)
    catch_up()
    assert not bed.step().ground.maps()["height"].stale
