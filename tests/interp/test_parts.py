"""Things that pass over each other."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest

from interp.engine.masks import blobs_of, grown
from interp.engine.motion import Anchor
from interp.engine.parts import Part
from interp.engine.regions import select
from interp.engine.rigging import Stiffness
from interp.engine.window import Window
from tests.interp.doll import GREEN, OLIVE, arm, doll, hand, street
from tests.interp.drawings import (
    BLUE,
    RED,
    STAND,
    WAVE,
    YELLOW,
    character,
    colours,
    drawing_of,
    drawn,
    line_error,
    marks,
    middle,
    motion_between,
    painted,
    wave,
)

ACTIONS = {
    "an arm swings": lambda t: doll(-40 + 80 * t),
    "while the body moves": lambda t: doll(-60 + 75 * t, 14 + 8 * t, 30 * t),
    "two-valued": lambda t: doll(-35 + 70 * t, smooth=False),
    "line art": lambda t: doll(-40 + 80 * t, line_art=True),
    "a ball flies past": lambda t: doll(ball=(150 + 100 * t, 170 + 90 * t)),
}


@cache
def found(action):
    return motion_between(ACTIONS[action](0), ACTIONS[action](1))


@pytest.mark.parametrize("action", ACTIONS)
def test_a_part_that_passes_over_the_body_is_found(action):
    assert len(found(action).parts) == 1
    for t in (0.25, 0.5, 0.75):
        assert line_error(drawn(found(action), t), ACTIONS[action](t)) < 0.4


def test_a_figure_that_only_bends_is_left_whole():
    assert not wave().parts


def test_what_a_part_uncovers_is_filled_from_the_other_key():
    frame, truth = drawn(found("an arm swings"), 0.5), doll(0)
    for colour in (BLUE, YELLOW):
        assert painted(frame, colour)[painted(truth, colour)].mean() > 0.98


def test_a_two_valued_cut_adds_no_colour_and_does_not_leak():
    action = ACTIONS["two-valued"]
    for t in (0.2, 0.5, 0.8):
        frame = drawn(found("two-valued"), t)
        assert colours(frame) <= colours(action(0))
        regions, _ = blobs_of(frame[..., :3].max(2) > 60, 4)
        assert len({regions[0, 0], regions[120, 145], regions[135, 200]}) == 3


def test_a_hand_is_never_cut_from_its_sleeve():
    def pose(t):
        return character(replace(STAND, near_shoulder=-25 + 50 * t, near_elbow=20), (400, 480))

    assert line_error(drawn(motion_between(pose(0), pose(1)), 0.5), pose(0.5)) < 0.2


def test_crossing_legs_do_not_show_through_each_other():
    frame = drawn(motion_between(doll(stride=22), doll(stride=-22)), 0.5)
    shins = [painted(frame[380:430], colour).sum() for colour in (GREEN, OLIVE)]
    assert min(shins) < 0.1 * max(shins)


@pytest.mark.parametrize(
    "shapes",
    [arm(0), [[(175, 112), (225, 112), (228, 290), (172, 290), (175, 114)]]],
    ids=["clicks", "a loose lasso"],
)
def test_marks_pick_out_the_arm_and_not_the_body(shapes):
    drawing = drawing_of(doll())
    chosen = select(drawing, shapes)
    assert drawing.read(chosen, np.array([(200, 140), (200, 215), (200, 268)])).all()
    assert not drawing.read(chosen, np.array([(180, 150), (220, 215), (222, 280)])).any()


def test_a_stroke_cuts_off_a_limb_with_its_hand():
    drawing = drawing_of(doll(-90))
    chosen = select(drawing, [[(125, 110), (125, 160)]])
    assert drawing.read(chosen, np.array([(110, 135), hand(-90)])).all()
    assert not drawing.read(chosen, np.array([(160, 135), (160, 180)])).any()


def test_a_part_can_be_sent_behind_the_body():
    first, last = doll(-75), doll(75)
    front, back = (drawn(motion_between(first, last, parts=[Part((arm(-75), arm(75)), d)]), 0.5) for d in (1, -1))
    assert painted(front, RED)[160:220, 200].all()
    assert painted(back, RED).sum() < 0.5 * painted(front, RED).sum()


def test_an_anchor_moves_the_part_under_the_pointer_and_not_what_is_behind():
    motion = found("an arm swings")
    frame = drawn(motion, 0.5, [Anchor(0, tuple(hand(-40)), ((0.5, *hand(20)),), reach=0.2)])
    assert middle(painted(frame, RED))[0] > 208
    np.testing.assert_array_equal(frame[190:310, :176], drawn(motion, 0.5)[190:310, :176])


@pytest.mark.parametrize("seed", range(10))
def test_any_marks_give_frames(seed):
    random = np.random.default_rng(seed)

    def shapes():
        return [random.uniform(-20, 420, (random.choice([1, 2, 5]), 2)).tolist() for _ in range(random.integers(4))]

    everything = [[(0, 0), (400, 0), (400, 480), (0, 480), (0, 1)]]
    parts = [Part((shapes(), everything if seed == 0 else shapes()), random.integers(-2, 3)) for _ in range(3)]
    pose = motion_between(doll(-20), doll(20), parts=parts).pose(0.5, [Anchor(1, (200, 150), ((0.5, 210, 160),))])
    assert np.isfinite(pose.vertices).all()


def test_what_is_painted_stiff_keeps_its_shape_in_both_keys():
    first = character(WAVE[0])
    last = np.ascontiguousarray(first[np.round(100 + (np.arange(400) - 100) * 1.25).astype(int).clip(0, 399)])

    def face_shear(*strokes):
        puppets = motion_between(first, last, stiffness=strokes).puppets
        faces = [np.linalg.norm(p.mesh.vertices[p.mesh.triangles].mean(1) - (240, 100), axis=1) < 22 for p in puppets]
        return np.array(
            [np.abs(p.mesh.strain(p.match.vertices)[1][face]).mean() for p, face in zip(puppets, faces, strict=True)]
        )

    assert (face_shear(Stiffness(0, [(240, 100)], 45, 1)) < 0.5 * face_shear()).all()


def test_an_anchor_on_a_segment_leaves_other_lines_alone():
    key = doll(-90)
    motion = motion_between(key, key)
    frame = drawn(motion, 0.5, [Anchor(0, (200, 225), ((0.5, 200, 237),), reach=0.3, segment=(200, 215))])
    assert painted(frame, YELLOW)[232, 200]
    for elsewhere in (np.s_[:160], np.s_[296:]):
        np.testing.assert_array_equal(frame[elsewhere], key[elsewhere])


def test_confidence_falls_and_marks_the_place_where_the_match_fails():
    sure, unsure = found("an arm swings"), motion_between(doll(-40), doll(40), parts=[])
    assert sure.confidence > 0.85 > unsure.confidence
    assert not sure.puppets[0].doubts
    puppet = unsure.puppets[0]
    assert np.linalg.norm(puppet.doubts[0].vertices @ puppet.mesh.vertices - hand(-40)) < 70


@pytest.mark.parametrize(
    "action", [lambda t: {"x": -40 + 80 * t}, lambda t: {"arm": -60 + 30 * t}], ids=["walk", "wave"]
)
def test_a_background_stays_exactly_still_behind_a_figure(action):
    first, truth, last = (doll(**action(t), ground=street()) for t in (0, 0.5, 1))
    frame = drawn(motion_between(first, last), 0.5)
    assert line_error(frame, truth) < 0.6
    background = ~np.any([grown(marks(doll(**action(t))).view(np.uint8), 8) for t in (0, 0.5, 1)], 0)
    np.testing.assert_array_equal(frame[background], first[background])


def test_hidden_paint_is_the_same_however_many_threads_are_free():
    labels, drawing = (
        np.random.default_rng(0).integers(0, 255, (544, 509, 4), np.uint8),
        wave().puppets[0].sheet.drawing,
    )
    unit = 313 / 512  # Some pixels then fall exactly between two of the study's.
    window = Window(replace(drawing, unit=unit, origin=np.full(2, -16 * unit)), np.full(2, -8), np.array([298, 320]))
    usual, results = cv2.getNumThreads(), []
    try:
        for threads in (1, 2, 3):
            cv2.setNumThreads(threads)
            results.append(window.resample(labels, cv2.INTER_NEAREST))
    finally:
        cv2.setNumThreads(usual)
    assert all(np.array_equal(result, results[0]) for result in results)
