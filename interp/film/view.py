"""What the network sees of a frame: the part where the two bent keys differ, on white, at a size that it knows.

The size is capped, so a 4K frame needs no more memory in the network than a small one, and there are no tiles to seam.
"""

from typing import NamedTuple

import cv2
import numpy as np

from animestudio.pictures.alpha import covered, on_white
from interp.engine.arrays import Floats, Mask, Pixels

MOST_PIXELS = 400**2
FIGURE_PIXELS = 320**2  # A lone figure is drawn as well from this, and sooner.
LONGEST_SIDE = 960  # of the whole frame, so that a blink in a large picture is not seen through a microscope
MARGIN = 20  # view pixels
NOISE = 12  # levels of 255 that compression may change


def differing(one: Pixels, other: Pixels, noise: int = NOISE) -> Mask:
    """255 where any channel differs by more than `noise`."""
    channels = one.shape[2]
    return cv2.bitwise_not(cv2.inRange(cv2.absdiff(one, other), np.zeros(channels), np.full(channels, float(noise))))


def apart(one: Pixels, other: Pixels) -> Floats:
    """(h, w) from 0 to 1: the largest difference in any channel of two RGB pictures."""
    red, green, blue = cv2.split(cv2.absdiff(one, other))
    return np.asarray(cv2.max(cv2.max(red, green), blue) * np.float32(1 / 255))


def contrast(picture: Pixels) -> Floats:
    """(h, w) from 0 to 1: how much an RGB picture changes around each pixel."""
    square = np.ones((3, 3), np.uint8)
    return apart(cv2.dilate(picture, square), cv2.erode(picture, square))


def lone_ink(one: Pixels, other: Pixels) -> Floats:
    """(h, w) from 0 to 1: the thin dark lines that only one of two RGB pictures has."""
    square = np.ones((5, 5), np.uint8)
    inks = [apart(cv2.morphologyEx(picture, cv2.MORPH_CLOSE, square), picture) for picture in (one, other)]
    near = [1.5 * cv2.dilate(ink, square[:3, :3]) for ink in inks]
    return np.asarray(np.maximum(inks[0] - near[1], inks[1] - near[0]).clip(0))


def blurred(image: Floats, sigma: float) -> Floats:
    return cv2.GaussianBlur(image, (0, 0), sigma)


def distance_to(mask: Mask) -> Floats:
    return np.asarray(cv2.distanceTransform((mask == 0).view(np.uint8), cv2.DIST_L2, 5))


def eased(share: Floats) -> Floats:
    share = share.clip(0, 1)
    return np.asarray(share * share * (3 - 2 * share))


class View(NamedTuple):
    window: tuple[slice, slice]  # of the frame
    size: tuple[int, int]  # the width and height that it is shrunk to

    def shrunk(self, part: Pixels) -> Pixels:
        return cv2.resize(part, self.size, interpolation=cv2.INTER_AREA)

    def enlarged(self, seen: Floats) -> Floats:
        rows, columns = self.window
        return cv2.resize(seen, (columns.stop - columns.start, rows.stop - rows.start))

    def of(self, frame: Pixels) -> Pixels:
        """(h, w, 3) from a whole RGBA frame."""
        return on_white(self.shrunk(covered(frame[self.window])))


def view_around(marks: Mask, most_pixels: int = MOST_PIXELS) -> View | None:
    """The view that holds all of a frame's `marks`, if it has any."""
    x, y, width, height = cv2.boundingRect(marks)
    if not width:
        return None

    def scale() -> float:
        return float(min(1, LONGEST_SIDE / max(marks.shape), np.sqrt(most_pixels / (width * height))))

    margin = round(MARGIN / scale())
    left, top = max(0, x - margin), max(0, y - margin)
    width, height = min(marks.shape[1], x + width + margin) - left, min(marks.shape[0], y + height + margin) - top
    size = max(1, round(width * scale())), max(1, round(height * scale()))
    return View((slice(top, top + height), slice(left, left + width)), size)
