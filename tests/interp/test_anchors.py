import weakref

import numpy as np
import pytest

from animestudio.character import landmarks
from interp.engine.motion import Anchor
from interp.engine.timing import Spacing, carried, chart
from tests.interp.drawings import SIZE, WAVE, character, drawn, motion_between, wave

WRIST = landmarks(WAVE[0], SIZE)["far_wrist"]
PULL = np.array([8.0, 30.0])


def plain(t):
    """Where the wrist is with no correction."""
    return wave().pose(t, [pulled(0.5, np.zeros(2))]).anchors[0]


def pulled(t, offset, point=WRIST):
    puppet = wave().puppets[0]
    return Anchor(0, point, ((t, *(puppet.mesh.locate(np.array(point)).on(puppet.at(t))[0] + offset)),))


@pytest.mark.parametrize("t", [0.2, 0.5, 0.8])
def test_an_anchor_goes_where_it_is_put(t):
    anchor = pulled(t, PULL)
    np.testing.assert_allclose(wave().pose(t, [anchor]).anchors[0], anchor.places[0][1:], atol=0.05)


def test_a_correction_carries_smoothly_and_is_gone_at_the_keys():
    anchors, times = [pulled(0.5, PULL)], np.linspace(0, 1, 11)
    shares = np.array([(wave().pose(t, anchors).anchors[0] - plain(t)) @ PULL / (PULL @ PULL) for t in times])
    np.testing.assert_allclose(shares, 4 * times * (1 - times), atol=0.02)
    for t, pose in enumerate(WAVE):
        np.testing.assert_array_equal(drawn(wave(), t, anchors), character(pose))


def test_a_limb_swings_without_stretching_and_the_rest_stays():
    before, after = wave().pose(0.3), wave().pose(0.3, [pulled(0.3, PULL)])
    mesh = wave().puppets[before.side].mesh
    turn, shear = mesh.strain(after.vertices)
    assert np.percentile(np.abs(shear), 99) < 0.3
    assert np.percentile(np.abs(np.abs(turn) - 1), 99) < 0.3
    legs = before.vertices[:, 1] > 260
    np.testing.assert_array_equal(after.vertices[legs], before.vertices[legs])


def test_a_pose_depends_only_on_the_edits():
    direct = wave().pose(0.5, [pulled(0.5, PULL)]).vertices
    wave().pose(0.5, [pulled(0.5, -3 * PULL), pulled(0.5, PULL, (240, 100))])
    np.testing.assert_array_equal(wave().pose(0.5, [pulled(0.5, PULL)]).vertices, direct)


@pytest.mark.parametrize("point", [WRIST, (5.0, 5.0)], ids=["twice on one point", "off the drawing"])
def test_awkward_anchors_still_solve(point):
    """Compare AnimatedDrawings issue 228: a joint outside the mesh hangs its solver."""
    assert np.isfinite(wave().pose(0.5, [pulled(0.5, PULL), pulled(0.5, -PULL, point)]).vertices).all()


@pytest.mark.parametrize("seed", range(10))
def test_the_carried_curve_meets_its_points_and_never_overshoots(seed):
    random = np.random.default_rng(seed)
    times = np.sort(random.choice(np.arange(1, 12) / 12, seed % 5 + 1, replace=False))
    offsets = random.normal(0, 20, (len(times), 2))
    for t, offset in zip([0, *times, 1], [(0, 0), *offsets, (0, 0)], strict=True):
        np.testing.assert_allclose(carried(times, offsets, t), offset, atol=1e-9)
    curve = np.array([carried(times, offsets, t) for t in np.linspace(0, 1, 200)])
    assert (np.abs(curve) <= np.abs(offsets).max(0) + 1e-9).all()


def test_spacing():
    assert chart(3) == [0.25, 0.5, 0.75]
    assert chart(3, Spacing.SLOW_OUT) == [0.0625, 0.25, 0.5625]
    assert chart(3, Spacing.SLOW_IN) == [0.4375, 0.75, 0.9375]
    assert chart(3, Spacing.SLOW_BOTH) == [0.15625, 0.5, 0.84375]


def test_a_dropped_motion_is_freed_at_once():
    motion = motion_between(*(character(pose) for pose in WAVE))
    motion.pose(0.9, [pulled(0.5, PULL)])
    puppet = weakref.ref(motion.puppets[0])
    del motion
    assert puppet() is None
