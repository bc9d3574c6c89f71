import math

import numpy as np
import pytest
from scipy import ndimage

from animestudio.character import POSES, SAMPLE_SPANS, draw_character, landmarks

SIZE = (640, 480)


def test_towards_reaches_both_ends_and_keeps_bone_lengths():
    first, last = POSES["stand"], POSES["run"]
    assert first.towards(last, 0) == first
    assert first.towards(last, 1) == last
    joints = [landmarks(first.towards(last, t), SIZE) for t in (0, 0.3, 1)]
    for a, b in (("near_shoulder", "near_elbow"), ("far_knee", "far_ankle")):
        assert np.ptp([math.dist(at[a], at[b]) for at in joints]) < 1e-9


@pytest.mark.parametrize(("title", "first", "last"), SAMPLE_SPANS, ids=[span[0] for span in SAMPLE_SPANS])
def test_sample_spans_suit_one_rubber_sheet(title, first, last):
    for held in ("eyes", "joy", "mouth", "near_grip", "far_grip"):
        assert getattr(first, held) == getattr(last, held)
    assert math.dist(landmarks(first, SIZE)["far_wrist"], landmarks(last, SIZE)["far_wrist"]) > 20
    for t in (0, 0.5, 1):
        solid = draw_character(first.towards(last, t), SIZE)[..., 3] > 0
        rows = np.flatnonzero(solid.any(axis=1))
        assert rows[0] > 0
        assert rows[-1] < SIZE[1] - 1
        assert len(rows) > 0.75 * SIZE[1]
        # A limb touching the body, the hair or another limb would enclose a sizeable patch of background.
        holes = ndimage.binary_fill_holes(ndimage.binary_dilation(solid)) & ~solid
        assert not ndimage.binary_erosion(holes, iterations=3).any()
