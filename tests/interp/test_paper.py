"""What is not the figure: rulings, notes, the grain and shade of a scan."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from tests.interp.drawings import INK, WAVE, character, drawn, line_error, marks, motion_between, on_white, paper

SIZE = (800, 400)
POSES = replace(WAVE[0], x=0.25, scale=0.8), replace(WAVE[1], x=0.7, scale=0.8)
MIDDLE = POSES[0].towards(POSES[1], 0.5)


def over(behind, pose):
    front = character(pose, SIZE)
    cover = front[..., 3:] / 255
    return (
        np.dstack([front[..., :3] * cover + behind[..., :3] * (1 - cover), behind[..., 3]])
        .round()
        .clip(0, 255)
        .astype(np.uint8)
    )


def ground(sheet):
    feet = np.flatnonzero(marks(character(POSES[0], SIZE)).any(1))[-1]
    return cv2.line(sheet, (30, feet), (770, feet), INK, 2)


def guide(sheet):
    sheet[200:202, np.arange(800) % 12 < 8] = INK
    return sheet


@pytest.mark.parametrize("rule", [ground, guide, lambda sheet: cv2.rectangle(sheet, (20, 15), (780, 385), INK, 2)])
def test_a_figure_moves_past_ruled_lines_that_stay(rule):
    sheet = rule(paper(SIZE))
    frame = drawn(motion_between(*(over(sheet, pose) for pose in POSES)), 0.5)
    assert line_error(frame, over(sheet, MIDDLE)) < 0.3
    for clear_of_her in (np.s_[:, :290], np.s_[:, 480:]):
        np.testing.assert_array_equal(frame[clear_of_her], sheet[clear_of_her])


def test_a_box_that_slides_along_its_edge_is_not_a_ruling():
    first, middle, last = (cv2.rectangle(paper(SIZE), (x, 100), (x + 400, 300), INK, 2) for x in (100, 130, 160))
    assert line_error(drawn(motion_between(first, last), 0.5), middle) < 0.3


def test_a_note_on_one_key_stays_and_does_not_pull_the_figure():
    noted = cv2.putText(paper(SIZE), "A1", (700, 60), cv2.FONT_HERSHEY_SIMPLEX, 1.2, INK, 2)
    motion = motion_between(over(noted, POSES[0]), over(paper(SIZE), POSES[1]))
    assert line_error(motion.draw(motion.pose(0.5, changeover=1)), over(noted, MIDDLE)) < 0.4


def test_an_unevenly_lit_scan_leaves_no_ghost():
    random, shade = np.random.default_rng(0), np.linspace(245, 218, 800)[:, None] * (1, 0.99, 0.95)
    sheets = [np.dstack([shade + random.normal(0, 3, (400, 800, 1)), np.full((400, 800), 255)]) for _ in POSES]
    frame = drawn(motion_between(*map(over, sheets, POSES)), 0.5)
    left_over = cv2.blur(frame[..., :3] - shade, (9, 9))
    assert np.abs(left_over[:, :290]).max() < 3
    assert np.abs(left_over[:, 480:]).max() < 3
    assert line_error(frame, over(sheets[0], MIDDLE)) < 0.5


def test_one_key_on_white_and_one_clear_never_flash():
    first, last = character(WAVE[0]), character(WAVE[1], transparent=False)
    motion = motion_between(first, last)
    for t in (0.1, 0.9):
        assert drawn(motion, t)[..., 3].min() == 255
    np.testing.assert_array_equal(drawn(motion, 0), first)
    np.testing.assert_allclose(on_white(drawn(motion, 1e-9)), on_white(first), atol=3)


def test_faint_marks_beside_a_still_figure_stay():
    key = character(WAVE[0], transparent=False).copy()
    key[::3, ::3, :3] = np.minimum(key[::3, ::3, :3], 250)
    key[0], key[-1], key[:, 0], key[:, -1] = 255, 255, 255, 255
    np.testing.assert_array_equal(drawn(motion_between(key, key), 0.5), key)
