"""Turns a sketch into pixels, by painting hard edges on a finer grid."""

import cv2
import numpy as np
from numpy.typing import NDArray

from .curves import Frame, Points, normals
from .look import Colour
from .sketch import Fill, Sketch, Stroke

Image = NDArray[np.uint8]

_SHIFT = 4  # Fractional bits of OpenCV's fixed-point coordinates.
_CLOSED_LINE = 1.3  # Pixels. A band this wide always holds an unbroken chain of pixel centres.


class _Plate:
    """Palette indices on the fine grid, over the pixels from `low` up to `high`. Index 0 is empty."""

    def __init__(self, view: Frame, low: NDArray[np.int64], high: NDArray[np.int64], fineness: int) -> None:
        self.view, self.low, self.fineness = view, low, fineness
        self.indices: Image = np.zeros((high - low)[::-1] * fineness, np.uint8)
        self.palette: dict[Colour, int] = {}

    def index(self, colour: Colour) -> int:
        return self.palette.setdefault(colour, len(self.palette) + 1)

    def fixed(self, points: Points) -> NDArray[np.int32]:
        # Rounding before the crop is subtracted keeps still parts identical when other parts change the crop.
        on_grid = np.rint((self.view(points) * self.fineness - 0.5) * (1 << _SHIFT))
        return np.asarray(on_grid - (self.low * self.fineness << _SHIFT), dtype=np.int32)

    def erase(self, fill: Fill) -> None:
        cv2.fillPoly(self.indices, [self.fixed(fill.outline)], (0,), shift=_SHIFT)

    def fill(self, fill: Fill) -> None:
        outline = self.fixed(fill.outline)
        left, top = np.maximum((outline.min(axis=0) >> _SHIFT) - 1, 0)
        right, bottom = np.maximum((outline.max(axis=0) >> _SHIFT) + 2, 0)
        window = self.indices[top:bottom, left:right]
        if not window.size:
            return
        corner = np.array([left, top], np.int32) << _SHIFT
        mask = np.zeros_like(window)
        cv2.fillPoly(mask, [outline - corner], (1,), shift=_SHIFT)
        paint = np.full_like(window, self.index(fill.colour))
        for area, colour in fill.patches:
            cv2.fillPoly(paint, [self.fixed(area) - corner], (self.index(colour),), shift=_SHIFT)
        cv2.copyTo(paint, mask, window)

    def stroke(self, stroke: Stroke, ink: Colour, closed: bool) -> None:
        colour = (self.index(ink),)
        # OpenCV includes a polygon's boundary, which would add one grid step to every line's width.
        widths = np.maximum(stroke.widths - 1 / (self.fineness * self.view.scale), 0)
        reach = normals(stroke.points) * widths[:, None] / 2
        left, right = self.fixed(stroke.points - reach), self.fixed(stroke.points + reach)
        # Quad by quad, since one long polygon would leave holes where it overlaps itself on tight turns.
        for quad in np.stack([left[:-1], left[1:], right[1:], right[:-1]], axis=1):
            cv2.fillConvexPoly(self.indices, quad, colour, shift=_SHIFT)
        if closed:
            thickness = round(_CLOSED_LINE * self.fineness)
            cv2.polylines(self.indices, [self.fixed(stroke.points)], False, colour, thickness, shift=_SHIFT)

    def develop(self, two_valued: bool, transparent: bool) -> Image:
        """Straight RGBA at the canvas's own resolution."""
        table = np.full((256, 4), 0 if transparent else 255, np.uint8)
        for colour, index in self.palette.items():
            table[index] = (*colour, 255)
        step = self.fineness
        cells = self.indices.reshape(-1, step, self.indices.shape[1] // step, step)
        centres = cells[:, step // 2, :, step // 2]
        pixels: Image = np.take(table, centres, axis=0)
        if two_valued:
            return pixels
        # Only the few pixels that hold an edge need averaging.
        spread = cv2.morphologyEx(self.indices, cv2.MORPH_GRADIENT, np.ones((step, step), np.uint8))
        rows, columns = np.nonzero(spread[step // 2 :: step, step // 2 :: step])
        means = np.take(table, cells[rows, :, columns].reshape(-1, step * step).T, axis=0).mean(axis=0)
        means[:, :3] *= 255 / means[:, 3:]
        pixels[rows, columns] = np.rint(means)
        return pixels


def paint(
    sketch: Sketch,
    view: Frame,
    size: tuple[int, int],
    ink: Colour,
    *,
    line_art: bool,
    two_valued: bool,
    transparent: bool,
) -> Image:
    width, height = size
    image = np.full((height, width, 4), 0 if transparent else 255, np.uint8)
    extent = view(np.vstack([mark[0] for mark in sketch.marks]))
    margin = 3 + 8 * view.scale
    low = np.clip(extent.min(axis=0) - margin, 0, size).astype(np.int64)
    high = np.clip(extent.max(axis=0) + margin, 0, size).astype(np.int64)
    if (high <= low).any():
        return image
    # Odd, so that one sample lies on each pixel's centre; finer on small canvases, where lines are thin.
    plate = _Plate(view, low, high, fineness=9 if height <= 300 else 5 if height <= 1200 else 3)
    for mark in sketch.marks:
        if isinstance(mark, Stroke):
            plate.stroke(mark, ink, closed=two_valued)
        elif line_art:
            plate.erase(mark)
        else:
            plate.fill(mark)
    image[low[1] : high[1], low[0] : high[0]] = plate.develop(two_valued, transparent)
    return image
