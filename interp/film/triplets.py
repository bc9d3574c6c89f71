"""Find the triplets in a clip that are worth learning from: three drawings of one shot, evenly timed and spaced."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from animestudio.pictures.alpha import covered, on_white, uncovered
from interp.engine.arrays import Floats, Mask, Pixels
from interp.film.clips import FRAME, Frame
from interp.film.view import blurred, contrast, differing, distance_to, view_around

STUDIED = 384  # pixels on the long side
CHANGE = 24  # levels of 255
FEWEST_CHANGED = 12  # pixels
LONGEST_EXPOSURE = 6.5 * FRAME
SAME_SHOT = 0.4  # how well the layouts of two drawings' lines must correlate
SAME_COLOURS = 0.55  # and the share of their colours that they must have in common
MIDDLE = 0.15  # how far from halfway the in-between may be


class Triplet(NamedTuple):
    shot: int
    frames: Pixels  # (3, h, w, 4), cut down to what moves


def lines_of(picture: Pixels) -> Mask:
    return cv2.Canny(blurred(picture, 0.8), 40, 80, L2gradient=True)


def lines_apart(one: Mask, other: Mask) -> float:
    """The mean distance in pixels from each drawing's lines to the other's."""
    if not (one.any() and other.any()):
        return float(max(one.shape)) / 10 * bool(one.any() or other.any())
    return float(distance_to(one)[other > 0].mean() + distance_to(other)[one > 0].mean()) / 2


class Drawing:
    def __init__(self, frame: Frame) -> None:
        self.time, self.pixels = frame.time, frame.pixels
        height, width = frame.pixels.shape[:2]
        scale = min(1, STUDIED / max(height, width))
        size = max(1, round(width * scale)), max(1, round(height * scale))
        self.small = on_white(cv2.resize(covered(frame.pixels), size, interpolation=cv2.INTER_AREA))

    @cached_property
    def layout(self) -> Floats:
        """Roughly where its lines are."""
        return blurred(cv2.resize(np.minimum(contrast(self.small), 0.2), (64, 64), interpolation=cv2.INTER_AREA), 0.8)

    @cached_property
    def colours(self) -> Floats:
        """The share of each colour, beside its lines: bare paper is the same in every shot."""
        near = cv2.dilate(lines_of(self.small), np.ones((5, 5), np.uint8))
        counts = cv2.calcHist([self.small], [0, 1, 2], near, [4] * 3, [0, 256] * 3)
        return np.asarray(counts / max(1, counts.sum()))

    def holds(self, other: "Drawing") -> bool:
        if self.pixels.shape != other.pixels.shape:
            return False
        return cv2.countNonZero(differing(self.small, other.small, CHANGE)) < FEWEST_CHANGED

    def follows(self, other: "Drawing") -> bool:
        """Whether the two are of one shot."""
        if self.pixels.shape != other.pixels.shape or np.minimum(self.colours, other.colours).sum() < SAME_COLOURS:
            return False
        shifted = np.pad(other.layout, 5, "edge")
        return bool(cv2.matchTemplate(shifted, self.layout, cv2.TM_CCOEFF_NORMED).max() > SAME_SHOT)


class Sorter:
    """Takes clip after clip, numbers their shots, and counts what it leaves out."""

    def __init__(self) -> None:
        self.shots = 0
        self.counts = Counter(frames=0, holds=0, cuts=0, uneven=0)

    def triplets(self, frames: Iterable[Frame]) -> Iterator[Triplet]:
        recent: deque[Drawing] = deque(maxlen=3)
        for drawing in map(Drawing, frames):
            self.counts["frames"] += 1
            if recent and drawing.holds(recent[-1]):
                self.counts["holds"] += 1
                continue
            if recent and not drawing.follows(recent[-1]):
                self.counts["cuts"] += 1
                recent.clear()
            self.shots += not recent
            recent.append(drawing)
            if len(recent) < 3:
                continue
            if _evenly_timed(*recent) and _evenly_spaced(*recent) and (cut := _cut_down(*recent)) is not None:
                yield Triplet(self.shots, cut)
            else:
                self.counts["uneven"] += 1


def _evenly_timed(first: Drawing, middle: Drawing, last: Drawing) -> bool:
    shorter, longer = sorted((middle.time - first.time, last.time - middle.time))
    # A GIF rounds its times to hundredths of a second.
    return shorter > 0 and longer <= min(shorter + 0.011, LONGEST_EXPOSURE)


def _evenly_spaced(first: Drawing, middle: Drawing, last: Drawing) -> bool:
    """Not so for a drawing that favours one key, one at the end of a swing, a line that only boils, or a fade."""
    changed: Mask = differing(first.small, middle.small, CHANGE) | differing(middle.small, last.small, CHANGE)
    near = cv2.dilate(changed, np.ones((5, 5), np.uint8))
    a, b, c = (lines_of(drawing.small) & near for drawing in (first, middle, last))
    before, after, whole = lines_apart(a, b), lines_apart(b, c), lines_apart(a, c)
    return whole > max(0.5, 1.1 * before, 1.1 * after) and abs(before - after) < 2 * MIDDLE * (before + after)


def _cut_down(*drawings: Drawing) -> Pixels | None:
    first, middle, last = (covered(drawing.pixels) for drawing in drawings)
    view = view_around(differing(first, middle, CHANGE) | differing(middle, last, CHANGE))
    if view is None:
        return None
    return np.stack([uncovered(view.shrunk(x[view.window])) for x in (first, middle, last)])
