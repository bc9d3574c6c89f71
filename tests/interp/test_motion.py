"""From two keys to frames, against the drawing that truly lies between them."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from animestudio.character import SAMPLE_SPANS
from interp.engine.matching import Matcher
from tests.interp.doll import doll, hand
from tests.interp.drawings import (
    BLUE,
    INK,
    RED,
    STAND,
    WAVE,
    YELLOW,
    ball,
    character,
    colours,
    drawn,
    line_error,
    marks,
    middle,
    motion_between,
    on_white,
    painted,
    paper,
    polygon,
    wave,
)

STYLES = [{}, {"transparent": False}, {"two_valued": True, "transparent": False}, {"line_art": True}]


@pytest.mark.parametrize("style", STYLES, ids=str)
@pytest.mark.parametrize("t", [0.2, 0.5, 0.8])
def test_inbetweens_lie_on_the_true_pose(style, t):
    assert line_error(drawn(wave(**style), t), character(WAVE[0].towards(WAVE[1], t), **style)) < 0.35


@pytest.mark.parametrize("span", SAMPLE_SPANS, ids=lambda span: span[0])
def test_the_samples_come_out_well(span):
    _, first, last = span
    motion = motion_between(character(first), character(last))
    assert line_error(drawn(motion, 0.5), character(first.towards(last, 0.5))) < 0.4


@pytest.mark.parametrize("style", STYLES, ids=str)
def test_the_ends_are_the_keys_and_the_paper_is_kept(style):
    for t, pose in enumerate(WAVE):
        np.testing.assert_array_equal(drawn(wave(**style), t), character(pose, **style))
    frame, key = drawn(wave(**style), 0.4), character(WAVE[0], **style)
    assert frame.shape == key.shape
    assert tuple(frame[0, 0]) == tuple(key[0, 0])
    assert frame[..., 3].min() == key[..., 3].min()


@pytest.mark.parametrize("style", STYLES, ids=str)
def test_equal_keys_give_the_same_picture(style):
    key = character(STAND, **style)
    np.testing.assert_array_equal(drawn(motion_between(key, key), 0.37), key)


@pytest.mark.parametrize("style", STYLES, ids=str)
@pytest.mark.parametrize("t", [0.3, 0.7])
def test_planted_feet_do_not_shimmer(style, t):
    boots = np.s_[320:]
    first, last = (character(pose, **style) for pose in WAVE)
    assert marks(first[boots]).any()
    np.testing.assert_array_equal(first[boots], last[boots])
    np.testing.assert_array_equal(drawn(wave(**style), t)[boots], first[boots])


@pytest.mark.parametrize("transparent", [True, False])
def test_two_valued_keys_give_no_new_colour(transparent):
    style = {"two_valued": True, "transparent": transparent}
    known = colours(character(WAVE[0], **style)) | colours(character(WAVE[1], **style))
    assert all(colours(drawn(wave(**style), t)) <= known for t in (0.1, 0.5, 0.9))


def test_a_hairline_stays_closed_when_it_is_squashed_and_turned():
    keys = [
        cv2.ellipse(paper(), (240, 200), axes, tilt, 0, 360, INK, 1) for axes, tilt in [((170, 120), 0), ((90, 50), 30)]
    ]
    motion = motion_between(*keys)
    for changeover in (0, 1):
        for t in (0.2, 0.5, 0.8):
            frame = motion.draw(motion.pose(t, changeover=changeover))
            _, areas = cv2.connectedComponents((~marks(frame)).astype(np.uint8), connectivity=4)
            assert areas[0, 0] != areas[200, 240]


def test_soft_edges_on_transparency_gain_no_dark_fringe():
    def glow(x):
        key = paper(clear=True)
        key[..., 3] = cv2.GaussianBlur(cv2.circle(np.zeros((400, 480), np.uint8), (x, 200), 60, 255, -1), (0, 0), 2)
        key[key[..., 3] > 0, :3] = YELLOW[:3]
        return key

    frame = drawn(motion_between(glow(200), glow(233)), 0.5)
    assert (frame[frame[..., 3] > 0, :3] == YELLOW[:3]).all()


@pytest.mark.parametrize("degrees", [45, -90, 135, 175, 180])
def test_a_turning_figure_keeps_its_size(degrees):
    """Compare pycpd pull request 18: a turned target is out of its reach."""
    size, first = (480, 480), replace(STAND, y=0.5, scale=0.7)
    frame = drawn(motion_between(character(first, size), character(replace(first, turn=degrees), size)), 0.5)
    assert marks(frame).sum() == pytest.approx(marks(character(first, size)).sum(), rel=0.03)

    def centred(pixels):
        return np.roll(pixels, np.round(240 - middle(marks(pixels))).astype(int), (1, 0))

    ways = [degrees / 2, -degrees / 2] if degrees == 180 else [degrees / 2]
    assert min(line_error(centred(frame), centred(character(replace(first, turn=way), size))) for way in ways) < 0.6


def test_half_a_turn_goes_one_way_throughout():
    first = replace(STAND, y=0.5, scale=0.6)
    motion = motion_between(character(first), character(replace(first, turn=180)))
    assert line_error(*(motion.draw(motion.pose(0.5, changeover=side)) for side in (0, 1))) < 0.6


@pytest.mark.parametrize(("size", "scale"), [((900, 240), 0.9), ((3000, 1500), 0.2), ((3000, 1500), 0.9)])
def test_a_figure_crosses_the_canvas_at_any_scale(size, scale):
    """Compare pycpd issue 33: its kernel has an absolute width."""
    first, last = replace(WAVE[0], x=0.15, scale=scale), replace(WAVE[1], x=0.85, scale=scale)
    frame = drawn(motion_between(character(first, size), character(last, size)), 0.5)
    assert line_error(frame, character(first.towards(last, 0.5), size)) < 0.003 * size[1] * scale


def test_the_match_does_not_depend_on_where_the_figure_is():
    """Compare OpenToonz issue 103: a drawing that was moved before meshing is distorted."""
    padded = motion_between(*(np.pad(character(pose), ((70, 0), (333, 9), (0, 0))) for pose in WAVE))
    np.testing.assert_allclose(padded.pose(0.3).vertices - (333, 70), wave().pose(0.3).vertices, atol=0.2)


def test_separate_figures_go_their_own_ways():
    def key(red, blue):
        house = np.array([(-30, 30), (30, 30), (30, -10), (0, -40), (-30, -10)])
        return ball(polygon(ball(paper(), red, 35), house + blue, BLUE), (240, 200), 20, YELLOW)

    frame = drawn(motion_between(key((60, 60), (420, 340)), key((420, 80), (60, 320))), 0.25)
    np.testing.assert_allclose(middle(painted(frame, RED)), (150.5, 65.5), atol=2)
    np.testing.assert_allclose(middle(painted(frame, BLUE)), middle(painted(key((60, 60), (330, 335)), BLUE)), atol=2)
    np.testing.assert_allclose(middle(painted(frame, YELLOW)), (240.5, 200.5), atol=0.01)


def test_a_hole_stays_open():
    first, last = (
        cv2.circle(ball(paper(clear=True), (x, 200), 100), (x, 200), 40, (0, 0, 0, 0), -1) for x in (160, 300)
    )
    frame = drawn(motion_between(first, last), 0.5)
    assert not frame[175:225, 205:255].any()
    assert frame[200, 160, 3] == frame[200, 300, 3] == 255


@pytest.mark.parametrize("t", [0.2, 0.5, 0.8])
def test_a_figure_cut_by_the_frame_stays_on_its_edge(t):
    def bust(top):
        return ball(polygon(paper(), [(160, top), (320, top), (320, 500), (160, 500)], BLUE), (240, top - 40), 60)

    frame = drawn(motion_between(bust(280), bust(220)), t)
    assert painted(frame, BLUE)[-1, 170:310].all()
    assert middle(painted(frame, RED))[1] == pytest.approx(240.5 - 60 * t, abs=3)


def test_a_full_scene_has_no_gaps():
    noise = np.random.default_rng(0).integers(0, 200, (12, 16, 3), np.uint8)
    scene = cv2.cvtColor(cv2.resize(noise, (520, 400), interpolation=cv2.INTER_NEAREST), cv2.COLOR_RGB2RGBA)
    frame = drawn(motion_between(scene[:, :480], scene[:, 12:492]), 0.5)
    assert frame[..., 3].min() == 255
    assert line_error(frame, scene[:, 6:486]) < 1


def test_the_plain_matcher_follows_the_outline():
    first, last = (character(pose) for pose in WAVE)
    truth = character(WAVE[0].towards(WAVE[1], 0.5))
    frame = drawn(motion_between(first, last, matcher=Matcher.OUTLINE), 0.5)
    assert line_error(frame, truth) < 0.6 * line_error(first, truth)


@pytest.mark.parametrize("matcher", Matcher)
def test_a_pin_takes_its_point_to_its_partner(matcher):
    pins = np.array([[(240.0, 100.0), (262.0, 112.0)]])
    motion = motion_between(*(character(pose) for pose in WAVE), matcher=matcher, pins=pins)
    for puppet, (here, there) in zip(motion.puppets, (pins[0], pins[0, ::-1]), strict=True):
        np.testing.assert_allclose(puppet.mesh.locate(here).on(puppet.match.vertices)[0], there, atol=0.5)


def test_pins_say_which_of_two_like_things_is_which():
    first, last = (ball(ball(paper(), (100, y), 30), (380, y), 30) for y in (80, 320))
    assert not marks(drawn(motion_between(first, last), 0.5))[200, 240]
    assert marks(drawn(motion_between(first, last, pins=np.array([[(100.0, 80), (380, 320)]])), 0.5))[200, 240]


@pytest.mark.parametrize("seed", range(16))
def test_unrelated_scraps_of_any_size_still_give_frames(seed):
    random = np.random.default_rng(seed)
    size = random.choice([2, 5, 33, 90], 2).tolist()

    def scrap():
        key = paper(size, clear=seed % 2 == 0)
        for _ in range(random.integers(1, 4)):
            centre = [int(random.integers(side)) for side in size]
            cv2.circle(
                key, centre, int(random.integers(min(size) // 2)), (*random.integers(0, 200, 3).tolist(), 255), -1
            )
        return key

    for matcher in Matcher:
        motion = motion_between(scrap(), scrap(), matcher=matcher)
        assert np.isfinite(motion.pose(0.5).vertices).all()
        assert on_white(drawn(motion, 0.5)).shape == (size[1], size[0], 3)


def test_a_pin_on_a_hand_does_not_turn_the_whole_figure():
    pins = np.array([[hand(-50), hand(50)]])
    motion = motion_between(doll(-50, 10, line_art=True), doll(50, 22, 12, line_art=True), pins=pins, parts=[])
    head = motion.puppets[0].mesh.locate(np.array([200.0, 62])).on(motion.puppets[0].at(0.5))[0]
    np.testing.assert_allclose(head, (206, 62), atol=8)
