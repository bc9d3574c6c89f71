"""Turn a click, a stroke or a loose lasso into the part of a drawing that the animator meant."""

from collections.abc import Sequence

import cv2
import numpy as np

from interp.engine.arrays import Floats, Indices, Mask, lengths
from interp.engine.drawing import Drawing
from interp.engine.masks import blobs_of, disc, grown

Shape = Sequence[tuple[float, float]]

CLICK = 4.0  # study pixels
# A lasso takes what the ink bounds. Of a neighbouring segment it only shaves a band, whose edge is half lasso.
MOST_CUT = 0.3


def select(drawing: Drawing, shapes: Sequence[Shape], *, traced: bool = False) -> Mask:
    """The study pixels that the shapes pick out, each given in picture pixels."""
    chosen = np.zeros_like(drawing.figure)
    exact = [shape for shape in shapes if traced and len(shape) > 3 and shape[0] == shape[-1]]
    if exact:
        # Filled together, so that one inside another is a hole.
        cv2.fillPoly(chosen, [drawing.to_study(np.array(shape, float)).astype(np.int32) for shape in exact], 1)
    for shape in (shape for shape in shapes if shape not in exact):
        points = drawing.to_study(np.array(shape, float))
        path = lengths(np.diff(points, axis=0)).sum()
        if path < CLICK:
            chosen |= drawing.segments == drawing.read(drawing.segments, np.array(shape[:1]))
        elif lengths(points[-1] - points[0]) > 0.6 * path:
            chosen |= _beyond_stroke(drawing, points)
        else:
            within = _within_lasso(drawing, points)
            # A lasso that clips the tip of a segment still means all of it.
            areas = np.bincount(drawing.segments.ravel())
            mostly = np.bincount(drawing.segments[within > 0], minlength=len(areas)) > 0.6 * areas
            chosen |= within | mostly[drawing.segments]
    return chosen & drawing.figure


def pieces_of(segments: Indices, mask: Mask) -> Indices:
    """Number the connected pieces into which `mask` and the segments' borders divide each other. 0 is between them."""
    inner = mask.copy()
    inner[:-1] &= segments[:-1] == segments[1:]
    inner[:, :-1] &= segments[:, :-1] == segments[:, 1:]
    return blobs_of(inner, 4)[0]


def _within_lasso(drawing: Drawing, points: Floats) -> Mask:
    lasso = np.zeros_like(drawing.figure)
    cv2.fillPoly(lasso, [points.astype(np.int32)], 1)
    pieces = pieces_of(drawing.segments, lasso & drawing.figure)
    rim = (pieces > 0) & (cv2.erode((pieces > 0).astype(np.uint8), np.ones((3, 3), np.uint8)) == 0)
    by_lasso = rim & (cv2.erode(lasso, np.ones((3, 3), np.uint8)) == 0)
    around, cut = (np.bincount(pieces[edge], minlength=pieces.max() + 1) for edge in (rim, by_lasso))
    taken = cut < MOST_CUT * around
    # Whole details inside a band that was left, such as a button beside the arm, are left with it.
    blobs, areas = blobs_of(_closed(taken[pieces]) & lasso)
    if areas.max() < 0.1 * np.count_nonzero(lasso & drawing.figure):
        return np.asarray(lasso & drawing.figure)
    return np.asarray((areas > 0.2 * areas.max())[blobs], np.uint8)


def _beyond_stroke(drawing: Drawing, points: Floats) -> Mask:
    """The smaller side of the widest segment that the stroke cuts through, and whatever hangs from that alone."""
    uncut = drawing.figure.copy()
    cv2.polylines(uncut, [points.astype(np.int32)], False, 0, 2)
    pieces = pieces_of(drawing.segments, uncut)
    areas, beside = np.bincount(pieces.ravel()), grown(drawing.figure - uncut, 1) > 0
    chosen = np.zeros_like(uncut)
    for segment in np.argsort(-np.bincount(drawing.segments[beside], minlength=1))[:3]:
        sides = [k for k in np.unique(pieces[beside & (drawing.segments == segment)]) if k and areas[k] > 20]
        if len(sides) > 1:
            chosen = _closed(pieces == sorted(sides, key=lambda k: areas[k])[-2]) & drawing.figure
            break
    return with_what_hangs(drawing, chosen, uncut) if chosen.any() else chosen


def with_what_hangs(drawing: Drawing, chosen: Mask, figure: Mask) -> Mask:
    """Add the pieces of `figure` that only `chosen` joins to the rest, such as the hand on an arm."""
    labels, areas = blobs_of(figure > grown(chosen, 1), 4)
    touching = np.unique(labels[grown(chosen, 6) > 0])
    hanging = touching[(touching > 0) & (areas[touching] < 0.5 * areas[touching].max(initial=0))]
    return np.asarray(_closed(chosen | np.isin(labels, hanging), 3) & drawing.figure)


def _closed(mask: Mask, radius: int = 1) -> Mask:
    return cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_CLOSE, disc(radius))
