"""Averaging and flattening (height, width, 4) pictures, so that no colour hidden under transparency shows."""

from collections.abc import Sequence
from typing import Any

import cv2
from numpy.typing import NDArray

Pixels = NDArray[Any]  # of bytes. OpenCV's stubs lose the element type.


def covered(straight: Pixels) -> Pixels:
    """With its colours multiplied by its alpha, in which form pixels can be averaged."""
    return cv2.cvtColor(straight, cv2.COLOR_RGBA2mRGBA)


def uncovered(multiplied: Pixels) -> Pixels:
    return cv2.cvtColor(multiplied, cv2.COLOR_mRGBA2RGBA)


def on_white(multiplied: Pixels) -> Pixels:
    """RGB, from what `covered` gives."""
    clear = cv2.cvtColor(cv2.bitwise_not(cv2.extractChannel(multiplied, 3)), cv2.COLOR_GRAY2RGB)
    return cv2.add(cv2.cvtColor(multiplied, cv2.COLOR_RGBA2RGB), clear)


def fitted_size(width: int, height: int, side: int) -> tuple[int, int]:
    """The same shape, with `side` as its longer side."""
    scale = side / max(width, height)
    return max(1, round(width * scale)), max(1, round(height * scale))


def resized(straight: Pixels, size: Sequence[int]) -> Pixels:
    """Straight RGBA, averaged to (width, height)."""
    return uncovered(cv2.resize(covered(straight), size, interpolation=cv2.INTER_AREA))


def no_larger(straight: Pixels, side: int) -> Pixels:
    height, width = straight.shape[:2]
    return straight if max(width, height) <= side else resized(straight, fitted_size(width, height, side))
