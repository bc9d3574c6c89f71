import io

import cv2
import numpy as np
import pytest
from PIL import Image

from animestudio.pictures.reader import read_picture
from interp.engine.drawing import KeysError
from interp.engine.keys import make_sheets
from tests.interp.drawings import BLUE, INK, STAND, ball, character, drawing_of, paper


def covers(drawing, point):
    x, y = drawing.to_study(np.array(point, float)).astype(int)
    return bool(drawing.figure[y, x])


@pytest.mark.parametrize("transparent", [True, False])
@pytest.mark.parametrize("two_valued", [True, False])
@pytest.mark.parametrize("line_art", [True, False])
def test_it_tells_the_kind_of_key(transparent, two_valued, line_art):
    key = character(STAND, (900, 900), transparent=transparent, two_valued=two_valued, line_art=line_art)
    drawing = drawing_of(key)
    assert (drawing.transparent, drawing.two_valued, drawing.line_art) == (transparent, two_valued, line_art)


def test_a_pale_fill_is_not_paper():
    """Compare AnimatedDrawings issue 131: its mask clips the figure."""
    key = paper()
    cv2.circle(key, (200, 200), 80, (250, 250, 247, 255), -1, cv2.LINE_AA)
    assert covers(drawing_of(key), (200, 200))


def test_a_hole_is_not_figure():
    key = ball(paper(clear=True), (200, 200), 120)
    cv2.circle(key, (200, 200), 50, (0, 0, 0, 0), -1)
    drawing = drawing_of(key)
    assert covers(drawing, (200, 110))
    assert not covers(drawing, (200, 200))


def test_line_art_with_a_gap_still_has_an_inside():
    key = paper()
    cv2.ellipse(key, (200, 200), (120, 120), 0, 2, 358, INK, 1)
    assert covers(drawing_of(key), (200, 200))


def test_compression_specks_are_not_figure():
    stream = io.BytesIO()
    Image.fromarray(character(STAND, transparent=False)).convert("RGB").save(stream, "JPEG", quality=85)
    noisy, clean = drawing_of(read_picture(stream, "a.jpg")), drawing_of(character(STAND))
    assert noisy.figure.sum() * noisy.unit**2 == pytest.approx(clean.figure.sum() * clean.unit**2, rel=0.2)


def test_each_flat_colour_is_one_segment():
    drawing = drawing_of(ball(ball(paper(), (200, 200), 120), (200, 200), 50, BLUE))
    assert len(np.unique(drawing.segments)) == 3


@pytest.mark.parametrize("colour", [(255, 255, 255, 255), (0, 0, 0, 0), (255, 255, 255, 0), (30, 60, 90, 255)])
def test_a_blank_key_is_named(colour):
    with pytest.raises(KeysError, match=r"B\.png is blank"):
        make_sheets((character(STAND), np.full((400, 480, 4), colour, np.uint8)), ("A.png", "B.png"))


def test_keys_of_different_sizes_are_named():
    with pytest.raises(KeysError, match=r"A\.png is 480 × 400 but B\.png is 400 × 400"):
        make_sheets((character(STAND), character(STAND, (400, 400))), ("A.png", "B.png"))
