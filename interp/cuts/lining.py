"""Lining up scans. A key only ever moves by whole pixels, so none of its pixels changes."""

import cv2
import numpy as np

from interp.cuts.cels import border, is_opaque, on_white
from interp.cuts.document import Size
from interp.engine.arrays import Pixels

# Peg holes and frame lines lie within this share of the sheet from its edges.
MARGIN = 0.2
# How far a sheet may have slipped on the glass, as a share of its longer side.
SLIP = 0.03
MOST_DIFFERENCE = 0.15


def is_near(size: Size, other: Size) -> bool:
    return all(abs(a - b) <= MOST_DIFFERENCE * b for a, b in zip(size, other, strict=True))


def centred(size: Size, within: Size) -> tuple[int, int]:
    return (within[0] - size[0]) // 2, (within[1] - size[1]) // 2


def placed(pixels: Pixels, size: Size, offset: tuple[int, int]) -> Pixels:
    """The key on a sheet of `size`, with its corner at `offset` and its own paper around it."""
    if pixels.shape[1::-1] == size and offset == (0, 0):
        return pixels
    sheet = np.zeros((size[1], size[0], 4), np.uint8)
    if is_opaque(pixels):
        sheet[:] = np.median(border(pixels), axis=0)
    (x, y), (left, top) = np.maximum(offset, 0), np.maximum(np.negative(offset), 0)
    part = pixels[top:, left:][: max(size[1] - y, 0), : max(size[0] - x, 0)]
    sheet[y : y + part.shape[0], x : x + part.shape[1]] = part
    return sheet


def overhang(pixels: Pixels, size: Size, offset: tuple[int, int]) -> tuple[int, int]:
    """How far the key's marks would stick out of the sheet, across and down."""
    x, y, width, height = cv2.boundingRect(_marks(pixels))
    start = np.add((x, y), offset)
    across, down = np.maximum(np.maximum(-start, start + np.array((width, height)) - size), 0).tolist()
    return (across, down) if width else (0, 0)


def find_offset(pixels: Pixels, reference: Pixels) -> tuple[int, int] | None:
    """Where to put a key on `reference` so that their peg holes and frame lines agree, if they have any.

    Only marks that are in the margins, and spread right across the sheet, count. Lining up on the figure would take
    its motion away.
    """
    height, width = reference.shape[:2]
    own = pixels.shape[1], pixels.shape[0]
    start = centred(own, (width, height))
    fixed, moving = _marks(reference), _marks(placed(pixels, (width, height), start))
    for marks in (fixed, moving):
        marks[int(MARGIN * height) : -int(MARGIN * height), int(MARGIN * width) : -int(MARGIN * width)] = 0
    least = min(np.count_nonzero(fixed), np.count_nonzero(moving))
    if not 0 < least < 0.25 * fixed.size:
        return None
    reach = int(SLIP * max(width, height)) + max(map(abs, start)) + 1
    around = cv2.copyMakeBorder(fixed, reach, reach, reach, reach, cv2.BORDER_CONSTANT)
    best = cv2.minMaxLoc(cv2.matchTemplate(around, moving, cv2.TM_CCORR))[3]
    # A scan's lines wander by a pixel.
    shared = moving & cv2.dilate(around[best[1] :, best[0] :][:height, :width], np.ones((3, 3), np.uint8))
    if np.count_nonzero(shared) < 0.5 * least or cv2.boundingRect(shared)[2] < 0.6 * width:
        return None
    return start[0] + best[0] - reach, start[1] + best[1] - reach


def _marks(pixels: Pixels) -> Pixels:
    grey = cv2.cvtColor(on_white(pixels), cv2.COLOR_RGBA2GRAY)
    return np.asarray(grey < np.median(grey[::8, ::8]) - 30, np.uint8)
