import subprocess
import sys

import cv2
import numpy as np
import pytest

from interp.engine.arrays import packed
from interp.engine.keys import make_sheets
from interp.engine.motion import Anchor, Motion
from interp.film import frames, inference
from interp.film.carrying import carried, steadied
from interp.film.holding import hold_still
from interp.film.joining import patched
from interp.film.methods import Method, Style, method_for, style_of
from interp.film.view import View
from tests.film.reels import BLUE, INK, RED, Unbent, ball, texture
from tests.interp.drawings import wave
from tests.studio import ROOT

CLEAR = (0, 0, 0, 0)


def draw(motion, t=0.5, **options):
    return frames.draw(motion, frames.poses_at(motion, t), **options)


def middle_of(frame):
    return np.nonzero((frame == RED).all(2))[1].mean()


def colours(frame):
    return set(np.unique(packed(np.ascontiguousarray(frame))))


@pytest.mark.parametrize("t", [0.2, 0.5, 0.75])
def test_it_finds_the_motion_at_any_time(t):
    assert middle_of(draw(Unbent(ball(80), ball(92)), t)) == pytest.approx(middle_of(ball(80)) + 12 * t, abs=1)


@pytest.mark.parametrize("t", [-0.05, 0, 1, 1.05])
def test_at_and_beyond_the_keys_it_is_the_mesh(t):
    np.testing.assert_array_equal(draw(wave(), t), wave().draw(wave().pose(t)))


def test_alpha_and_flat_paint_are_kept_with_no_ghost():
    veil = (60, 110, 220, 128)
    for paint in (RED, veil):
        first = ball(80, paint, ground=CLEAR)
        frame = draw(Unbent(first, ball(92, paint, ground=CLEAR)))
        for colour in (paint, CLEAR):
            assert (frame == colour).all(2).sum() == pytest.approx((first == colour).all(2).sum(), rel=0.12)
        plain = cv2.morphologyEx(frame, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max(2) < 4
        assert np.abs(frame[plain][:, None].astype(int) - [paint, INK, CLEAR]).max(2).min(1).max() < 4


def test_two_valued_keys_give_a_two_valued_frame_whatever_the_model(tiny):
    keys = [ball(x, line=cv2.LINE_8, width=1) for x in (80, 92)]
    for options in ({}, {"model": tiny}):
        assert colours(draw(Unbent(*keys, "painted, two-valued, on paper"), **options)) == colours(keys[0])


@pytest.mark.parametrize("seed", range(4))
def test_a_one_pixel_line_stays_closed(seed):
    key = ball(90, (255, 255, 255, 255), line=cv2.LINE_8, width=1)
    flow = cv2.resize(
        np.random.default_rng(seed).normal(0, 2.5, (6, 8, 2)).astype(np.float32), (192, 128), interpolation=2
    )
    paper = (carried(key, flow, two_valued=True) != INK).any(2).astype(np.uint8)
    assert (cv2.connectedComponentsWithStats(paper, connectivity=4)[2][1:, cv2.CC_STAT_AREA] > 20).sum() == 3


def test_a_move_that_is_only_partly_found_does_not_stretch_the_drawing():
    key = texture(192, 128)[..., :3].copy()
    torn = np.zeros((2, 128, 192, 2), np.float32)
    torn[:, :, 96:, 0] = 14
    flow = steadied([key, key], torn)[0, 64, :, 0]
    assert np.diff(flow).max() < 0.25
    assert flow[-1] - flow[0] > 10


def test_a_still_background_stays_exactly_still():
    ground = texture(192, 128)
    keys = ball(60, ground=ground), ball(68, ground=ground)
    frame = draw(Unbent(*keys, "painted, antialiased, full scene"))
    y, x = np.mgrid[:128, :192]
    away = np.hypot(x - 64, y - 64) > 42
    np.testing.assert_array_equal(frame[away], ground[away])
    assert middle_of(frame) == pytest.approx(middle_of(keys[0]) + 4, abs=1.5)


def test_dragged_background_is_put_back_but_a_passing_figure_stays():
    ground = texture(384, 128, grain=10)
    first, last = (np.hstack([ball(x, ground=ground[:, :192]), ground[:, 192:]]) for x in (30, 162))
    frame = np.hstack([ball(96, (120, 130, 140, 255), ground=ground[:, :192]), np.roll(ground, 2, 0)[:, 192:]])
    before = frame.copy()
    hold_still(frame, first, last)
    np.testing.assert_array_equal(frame[:, :180], before[:, :180])
    np.testing.assert_array_equal(frame[16:-16, 210:], ground[16:-16, 210:])


def test_outside_a_painted_area_the_frame_is_the_meshs():
    keys = [np.vstack([ball(x), ball(x, BLUE)]) for x in (80, 92)]
    area = np.zeros((256, 192), bool)
    np.testing.assert_array_equal(draw(Unbent(*keys), area=area), keys[0])
    area[:128] = True
    frame = draw(Unbent(*keys), area=area)
    np.testing.assert_array_equal(frame[128:], keys[0][128:])
    assert middle_of(frame) == pytest.approx(middle_of(keys[0]) + 6, abs=1)


def test_an_anchor_steers_film():
    motion = Motion(make_sheets((ball(80), ball(92)), "AB"))
    frame = frames.draw(motion, frames.poses_at(motion, 0.5, [Anchor(0, (80, 64), ((0.5, 86, 44),), reach=3)]))
    assert np.nonzero((frame == RED).all(2))[0].mean() == pytest.approx(44, abs=3)


def test_what_only_the_other_key_shows_is_taken_whole_or_not_at_all():
    view, free = View(np.s_[0:128, 0:192], (192, 128)), np.ones((128, 192), np.float32)
    marked = cv2.circle(ball(80), (72, 76), 5, BLUE, -1)
    for share, wanted in ((0.9, marked), (0.5, ball(80))):
        guess = cv2.addWeighted(marked, share, ball(80), 1 - share, 0)[..., :3].copy()
        np.testing.assert_array_equal(patched(ball(80), marked, view, guess, free, exact=False), wanted)
    np.testing.assert_array_equal(
        patched(marked.copy(), ball(80), view, ball(80)[..., :3].copy(), free, exact=False), marked
    )


def test_the_flow_picture_is_red_for_motion_to_the_right():
    motion = Unbent(ball(80), ball(92))
    picture = frames.flow_picture(motion, frames.poses_at(motion, 0.5))
    red, green, blue, _ = picture[75, 86].tolist()
    assert red > max(green, blue) + 80
    assert picture[0, 0].tolist() == [255] * 4


def test_only_a_scene_that_the_mesh_is_unsure_of_goes_to_film():
    ground = texture(192, 128)
    sure, unsure = (Unbent(ball(60, ground=ground), ball(68, ground=ground)) for _ in range(2))
    sure.confidence = 0.95
    assert style_of(unsure) == Style(scene=True, flat=False, two_valued=False)
    assert [method_for(sure), method_for(unsure)] == [Method.MESH, Method.FILM]
    assert [method_for(sure, Method.FILM), method_for(unsure, Method.MESH)] == [Method.FILM, Method.MESH]
    assert (method_for(wave()), style_of(wave())) == (Method.MESH, Style(scene=False, flat=True, two_valued=False))


def test_a_figure_on_coloured_paper_is_no_scene():
    keys = [ball(x, ground=(120, 200, 140, 255)) for x in (60, 68)]
    assert method_for(Unbent(*keys)) == Method.MESH


@pytest.mark.parametrize("shape", [(1, 1), (3, 200), (65, 63)])
def test_any_size_can_be_run(shape, tiny):
    key = np.zeros((*shape, 3), np.uint8)
    picture, flows = inference.guess(tiny, key, key, 0.3)
    assert (picture.shape, flows.shape) == (key.shape, (2, *shape, 2))


HUGE_PAN = """
import sys, cv2, numpy as np
from interp.film import frames
from tests.film.reels import Unbent, texture
assert "torch" not in sys.modules
wide = texture(5760 + 80, 3048, grain=120)
first, truth, last = (np.ascontiguousarray(wide[:, x : x + 5760]) for x in (0, 40, 80))
motion = Unbent(first, last, "painted, antialiased, full scene")
error = cv2.absdiff(frames.draw(motion, frames.poses_at(motion, 0.5)), truth)[200:-200, 200:-200, 1]
steps = [np.abs(np.diff(error.mean(axis))).max() for axis in (0, 1)]
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM")).split()[1]
print(int(peak) / 2**20, error.mean() / cv2.absdiff(first, truth)[..., 1].mean(), max(steps))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc")
def test_huge_frames_fit_in_4_gb_with_no_seams():
    """FILM's own code runs out of memory at 5760 × 3048, and tiling it leaves seams."""
    done = subprocess.run([sys.executable, "-c", HUGE_PAN], cwd=ROOT, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    gigabytes, error_left, largest_step = map(float, done.stdout.split())
    assert gigabytes < 4
    assert error_left < 0.3
    assert largest_step < 0.5
