"""A correction changes what it touches, and lines stay as they were drawn."""

import cv2
import numpy as np
import pytest

from interp.engine import trying
from interp.engine.keys import make_sheets
from interp.engine.masking import Masked, Masking
from interp.engine.masks import grown
from interp.engine.motion import Motion
from interp.engine.parts import Part
from interp.engine.rigging import Stiffness
from tests.interp.doll import SHOULDER, arm, doll, foliage, hand
from tests.interp.drawings import (
    BLUE,
    INK,
    YELLOW,
    ball,
    drawn,
    line_error,
    marks,
    middle,
    motion_between,
    on_white,
    painted,
    paper,
    polygon,
)

NOTE = [(300, 20), (460, 20), (460, 120), (300, 120)]


@pytest.fixture(scope="module")
def walk():
    sheets, stages = make_sheets((doll(-70, 10), doll(-80, 18, 6)), "AB"), {}
    return sheets, stages, Motion(sheets, stages=stages)


@pytest.mark.parametrize(
    "correction",
    [{"pins": np.array([[(226, 438), (258, 426)]], float)}, {"stiffness": [Stiffness(0, [(226, 430)], 15, 1)]}],
    ids=["pin", "stiffness"],
)
def test_a_correction_at_the_foot_leaves_the_heads_match_alone(walk, correction, monkeypatch):
    sheets, stages, plain = walk
    monkeypatch.setattr(trying, "find_parts", lambda _: pytest.fail("The earlier stages were not used."))
    for before, after in zip(plain.puppets, Motion(sheets, stages=stages, **correction).puppets, strict=True):
        moved = np.abs(after.match.vertices - before.match.vertices).max(1)
        assert moved[before.mesh.vertices[:, 1] < 200].max() == 0
        assert moved.max() > 0


def test_a_cut_leaves_the_match_of_the_feet_alone(walk):
    sheets, stages, plain = walk
    cut = Motion(sheets, parts=[Part((arm(-70), [[tuple((SHOULDER + hand(-80)) / 2 + (6, 0))]]))], stages=stages)
    feet = [each.match.vertices[each.mesh.vertices[:, 1] > 400] for each in (plain.puppets[0], cut.puppets[0])]
    np.testing.assert_array_equal(*(each[np.lexsort(each.T)] for each in feet))


@pytest.mark.parametrize("widths", [(100, 300), (300, 100)])
def test_a_line_keeps_its_width_where_the_drawing_stretches(widths):
    def box(width):
        large = paper((1440, 1200))
        cv2.rectangle(large, (720 - width * 3 // 2, 150), (720 + width * 3 // 2, 1050), YELLOW, -1)
        cv2.rectangle(large, (720 - width * 3 // 2, 150), (720 + width * 3 // 2, 1050), INK, 9)
        return cv2.resize(large, (480, 400), interpolation=cv2.INTER_AREA)

    def ink(pixels):
        return (255.0 - pixels[180:220, :, 0]).clip(10).sum() - 10 * 40 * 480

    motion = motion_between(*map(box, widths))
    for changeover in (0, 1):
        assert ink(motion.draw(motion.pose(0.5, changeover=changeover))) == pytest.approx(ink(box(200)), rel=0.25)


def test_a_part_of_line_art_on_transparency_hides_the_lines_behind_it():
    def clear(angle):
        lines = doll(angle, line_art=True)
        lines[..., 3], lines[..., :3] = np.minimum((255 - lines[..., 0]) * 1.08, 255), INK[:3]
        return lines

    frame = drawn(motion_between(clear(-40), clear(40), parts=[Part((arm(-40), arm(40)))]), 0.5)
    assert not frame[195:232, 196:205, 3].any()
    assert frame[195:232, 160, 3].max() > 200
    assert (frame[..., :3] == INK[:3]).all()


def test_a_belt_goes_on_straight_behind_an_arm_that_never_uncovers_it():
    key = doll()
    body = motion_between(key, key, parts=[Part((arm(0), arm(0)))]).puppets[0].layers[0]
    x, y = body.corner
    behind = body.pixels[150 - y : 250 - y, 190 - x : 210 - x]
    assert painted(behind[59:72], YELLOW).all()
    assert painted(behind[:50], BLUE).all()
    assert (on_white(behind[52:59]).max(2).min(0) < 100).all()


def test_a_richly_painted_background_stays_exactly_still():
    first, truth, last = (doll(x=x, ground=foliage()) for x in (-40, 0, 40))
    frame = drawn(motion_between(first, last), 0.5)
    assert line_error(frame, truth) < 0.15
    background = ~np.any([grown(marks(doll(x=x)).view(np.uint8), 8) for x in (-40, 0, 40)], 0)
    np.testing.assert_array_equal(frame[background], first[background])


@pytest.mark.parametrize(
    ("masks", "kept"),
    [
        ([Masked(NOTE, None, Masking.BARE)], False),
        ([Masked(NOTE, 0, Masking.STILL), Masked(NOTE, 1, Masking.BARE)], True),
        ([Masked([(0, 150), (480, 150), (480, 400), (0, 400)], None, Masking.ONLY)], False),
    ],
    ids=["bare", "still", "only"],
)
def test_masked_notes_stay_out_of_the_match(masks, kept):
    first = polygon(ball(paper(), (100, 250), 50), [(310, 30), (380, 40), (350, 110)], BLUE)
    last = polygon(ball(paper(), (200, 290), 50), [(380, 50), (450, 30), (440, 100)], BLUE)
    motion = Motion(make_sheets((first, last), "AB", masks=masks))
    for t in (0.25, 0.75):
        frame = drawn(motion, t)
        np.testing.assert_array_equal(frame[:140], (first if kept else paper())[:140])
        np.testing.assert_allclose(middle(marks(frame[140:])), (100.5 + 100 * t, 110.5 + 40 * t), atol=1)
    np.testing.assert_array_equal([drawn(motion, 0), drawn(motion, 1)], [first, last])


def test_a_mask_on_one_key_spares_the_figure_in_the_other():
    first, last = ball(ball(paper(), (100, 250), 40), (380, 70), 20, BLUE), ball(paper(), (380, 70), 40)
    frame = drawn(Motion(make_sheets((first, last), "AB", masks=[Masked(NOTE, 0, Masking.BARE)])), 0.5)
    np.testing.assert_allclose(middle(marks(frame)), (240.5, 160.5), atol=1)
