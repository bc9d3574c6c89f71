from dataclasses import astuple, replace

import numpy as np
import pytest
from scipy import ndimage

from animestudio.character import POSES, Look, Pose, draw_character, landmarks

SIZE = (400, 480)
STAND = POSES["stand"]


def colours(pixels):
    return {tuple(colour) for colour in np.unique(pixels[..., :3].reshape(-1, 3), axis=0).tolist()}


def centroid(image):
    return np.array(ndimage.center_of_mass(image[..., 3].astype(float)))[::-1] + 0.5


def mixed_poses(count):
    rng = np.random.default_rng(7)
    named = list(POSES.values())
    return [named[a].towards(named[b], rng.random()) for a, b in rng.integers(len(named), size=(count, 2))]


@pytest.mark.parametrize("pose", [*POSES.values(), *mixed_poses(10)])
def test_a_two_valued_cel_is_one_piece_in_palette_colours_inside_a_closed_line(pose):
    image = draw_character(pose, SIZE, two_valued=True)
    solid = image[..., 3] == 255
    assert set(np.unique(image[..., 3])) == {0, 255}
    assert ndimage.label(solid, np.ones((3, 3)))[1] == 1
    palette = colours(np.vstack(astuple(Look())))
    assert colours(image[solid]) <= palette - {(255, 255, 255)}
    assert colours(image[solid & ~ndimage.binary_erosion(solid)]) == {Look().ink}


@pytest.mark.parametrize("pose", POSES.values(), ids=POSES)
def test_joints_lie_on_the_figure_and_the_figure_fits_the_canvas(pose):
    alpha = draw_character(pose, SIZE)[..., 3]
    assert all(alpha[int(y), int(x)] == 255 for x, y in landmarks(pose, SIZE).values())
    assert not alpha[[0, -1]].any()
    assert not alpha[:, [0, -1]].any()


def test_line_art_is_exactly_the_visible_ink():
    cel = draw_character(POSES["bow"], SIZE, two_valued=True)
    lines = draw_character(POSES["bow"], SIZE, two_valued=True, line_art=True)
    assert np.array_equal(lines[..., 3] > 0, (cel[..., :3] == Look().ink).all(axis=-1))


def test_alpha_is_straight_and_the_opaque_picture_is_its_composite_on_white():
    clear = draw_character(STAND, SIZE).astype(float)
    opaque = draw_character(STAND, SIZE, transparent=False)
    alpha = clear[..., 3:] / 255
    assert ((alpha > 0) & (alpha < 1)).any()
    assert np.abs(clear[..., :3] * alpha + 255 * (1 - alpha) - opaque[..., :3]).max() < 1.5
    assert (opaque[..., 3] == 255).all()
    assert (opaque[0] == 255).all()


@pytest.mark.parametrize("two_valued", [False, True])
def test_parts_that_hold_still_are_pixel_identical(two_valued):
    # The near arm sets the figure's left bound, so this also moves the painter's crop.
    moved = replace(STAND, near_shoulder=-70)
    first, last = (draw_character(pose, SIZE, two_valued=two_valued) for pose in (STAND, moved))
    joints = landmarks(STAND, SIZE)
    middle, knees = int(joints["hips"][0]), int(joints["near_knee"][1])
    assert not np.array_equal(first, last)
    assert np.array_equal(first[:, middle:], last[:, middle:])
    assert np.array_equal(first[knees:], last[knees:])


@pytest.mark.parametrize("shift", [0.1, 0.35, 0.8])
def test_a_fraction_of_a_pixel_moves_the_picture_by_that_fraction(shift):
    moved = replace(STAND, x=STAND.x + shift / SIZE[0])
    travel = centroid(draw_character(moved, SIZE)) - centroid(draw_character(STAND, SIZE))
    assert travel == pytest.approx((shift, 0), abs=0.04)


def test_a_half_turn_mirrors_the_picture_through_the_hips():
    upright = replace(STAND, y=0.5)
    both = centroid(draw_character(upright, SIZE)) + centroid(draw_character(replace(upright, turn=180), SIZE))
    assert both / 2 == pytest.approx(landmarks(upright, SIZE)["hips"], abs=0.15)


def test_lines_scale_with_the_figure():
    small, large = (draw_character(STAND, (side, side), line_art=True)[..., 3].mean() for side in (280, 840))
    assert small == pytest.approx(large, rel=0.12)


def test_the_look_recolours_without_reshaping():
    usual, recoloured = draw_character(STAND, SIZE), draw_character(STAND, SIZE, look=Look(ink=(0, 0, 0)))
    assert np.array_equal(usual[..., 3], recoloured[..., 3])
    assert (0, 0, 0) in colours(recoloured[recoloured[..., 3] == 255])


def test_she_may_leave_the_canvas():
    assert not draw_character(Pose(x=3), (64, 48)).any()
    assert draw_character(Pose(x=0, scale=3), (64, 48))[:, 0, 3].any()


@pytest.mark.parametrize(("pose", "size"), [(STAND, (0, 10)), (Pose(scale=0), SIZE)])
def test_empty_sizes_are_refused(pose, size):
    with pytest.raises(ValueError, match="positive"):
        draw_character(pose, size)
