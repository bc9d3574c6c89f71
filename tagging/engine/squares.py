"""What a network is shown: the picture on white, in the middle of a white square."""

import cv2
import numpy as np
from numpy.typing import NDArray

from animestudio.pictures.alpha import covered, on_white
from animestudio.pictures.alpha import fitted_size as fitted_size
from tagging.engine.basics import Floats

Pixels = NDArray[np.uint8]


def squared(rgba: Pixels, side: int) -> Pixels:
    """(side, side, 3) RGB, from straight RGBA."""
    method = cv2.INTER_AREA if max(rgba.shape[:2]) > side else cv2.INTER_CUBIC
    picture = on_white(cv2.resize(covered(rgba), fitted_size(rgba.shape[1], rgba.shape[0], side), interpolation=method))
    square = np.full((side, side, 3), 255, np.uint8)
    top, left = ((side - length) // 2 for length in picture.shape[:2])
    square[top : top + picture.shape[0], left : left + picture.shape[1]] = picture
    return square


def heat_overlay(heat: Floats, width: int, height: int, side: int = 256) -> Pixels:
    """From a (rows, columns) map of the square, RGBA to lay over the picture: it dims all but what was looked at.

    A tint would hide the very colours that the reviewer has to judge.
    """
    across, down = fitted_size(width, height, side)
    left, top = (side - across) // 2, (side - down) // 2
    # Only what got more than an even share of the attention is lit.
    patches = cv2.resize(np.maximum(heat - heat.mean(), 0), (side, side), interpolation=cv2.INTER_NEAREST)
    large = cv2.GaussianBlur(patches, (0, 0), 0.45 * side / len(heat))[top : top + down, left : left + across]
    light = (1.6 * large / max(large.max(), 1e-9)).clip(0, 1)
    overlay = np.zeros((down, across, 4), np.uint8)
    overlay[..., 3] = 170 * (1 - light)
    return overlay
