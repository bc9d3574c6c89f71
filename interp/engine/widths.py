"""Step 8: keep a line's width where the mesh stretches or squashes it."""

from typing import NamedTuple

import cv2
import numpy as np

from interp.engine.arrays import Floats, Pixels
from interp.engine.matting import darkness

WIDEST, BLUR = 7.0, 2.6  # study pixels
INK = 40  # the darkness, in levels of 255, from which a pixel is all ink
FAINT = 0.04  # the density of ink under which a place is clear of lines


class Lines(NamedTuple):
    # (h, w, 2) in picture pixels: the way to a place from the middle of the line beside it, and zero far from any.
    outward: Floats
    step: int  # picture pixels in one of its cells
    width: float  # the lines' usual width, in picture pixels


NO_LINES = Lines(np.zeros((0, 0, 2), np.float32), 1, 0.0)


def find_lines(pixels: Pixels, unit: float) -> Lines:
    dark = darkness(pixels, int(WIDEST * unit))
    # A stroke's ink, divided by how far the ink rises and falls across it, is half its width.
    edges = sum(cv2.norm(a, b, cv2.NORM_L1) for a, b in ((dark[1:], dark[:-1]), (dark[:, 1:], dark[:, :-1])) if a.size)
    if not edges:
        return NO_LINES
    step = max(int(unit * 1.3), 1)
    size = [max(side // step, 1) for side in dark.shape[::-1]]
    ink = cv2.threshold(dark[: size[1] * step, : size[0] * step], INK, 0, cv2.THRESH_TRUNC)[1]
    sigma = max(BLUR * unit / step, 1.5)
    small = cv2.resize(ink, size, interpolation=cv2.INTER_AREA).astype(np.float32) / INK
    density = cv2.GaussianBlur(small, (0, 0), sigma)
    # This is one step of mean shift, which finds a line's middle without the stairs of a thinned skeleton.
    slopes = cv2.merge([cv2.Sobel(density, -1, dx, 1 - dx, scale=-step * sigma**2 / 8) for dx in (1, 0)])
    return Lines(slopes / (density + FAINT)[..., None], step, 8 / np.pi * cv2.sumElems(dark)[0] / edges)
