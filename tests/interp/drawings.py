"""Keys with a known truth, and ways to compare drawings."""

from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from animestudio.character import POSES, SAMPLE_SPANS, draw_character
from interp.engine.keys import make_sheets
from interp.engine.motion import Motion

SIZE = (480, 400)
STAND = replace(POSES["stand"], scale=0.8)
WAVE = SAMPLE_SPANS[0][1:]
INK, RED, BLUE, YELLOW = (20, 20, 30, 255), (220, 50, 60, 255), (50, 90, 220, 255), (250, 210, 60, 255)


@cache
def character(pose, size=SIZE, **style):
    pixels = draw_character(pose, size, **style)
    pixels.flags.writeable = False
    return pixels


def drawing_of(key):
    return make_sheets((key, key), ("a", "b"))[0].drawing


def motion_between(first, last, **options):
    return Motion(make_sheets((first, last), ("first.png", "last.png")), **options)


@cache
def wave(**style):
    return motion_between(*(character(pose, **style) for pose in WAVE))


def drawn(motion, t, anchors=()):
    return motion.draw(motion.pose(t, anchors))


def paper(size=SIZE, *, clear=False):
    return np.full((size[1], size[0], 4), 0 if clear else 255, np.uint8)


def ball(pixels, centre, radius, colour=RED):
    cv2.circle(pixels, centre, radius, colour, -1)
    cv2.circle(pixels, centre, radius, INK, 2)
    return pixels


def polygon(pixels, corners, colour):
    corners = np.round(corners).astype(np.int32)
    cv2.fillPoly(pixels, [corners], colour)
    cv2.polylines(pixels, [corners], True, INK, 2)
    return pixels


def on_white(pixels):
    return (255 - (255.0 - pixels[..., :3]) * pixels[..., 3:] / 255).round().astype(np.uint8)


def marks(pixels):
    return on_white(pixels).min(2) < 240


def painted(pixels, colour):
    return (pixels == colour).all(2)


def middle(mask):
    return np.argwhere(mask).mean(0)[::-1] + 0.5


def colours(pixels):
    return set(np.unique(np.ascontiguousarray(pixels).view(np.uint32)).tolist())


def line_error(one, other):
    """The mean distance, in pixels, from each drawing's edges to the other's."""
    edges = [cv2.Canny(cv2.GaussianBlur(on_white(pixels), (0, 0), 0.8), 60, 120) > 0 for pixels in (one, other)]
    away = [cv2.distanceTransform((~mask).astype(np.uint8), cv2.DIST_L2, 5) for mask in edges]
    return (away[0][edges[1]].mean() + away[1][edges[0]].mean()) / 2
