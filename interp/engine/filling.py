"""Paint in what a part covers: the segments around it go on straight across, each in its own flat colour."""

from itertools import combinations
from typing import NamedTuple

import cv2
import numpy as np

from interp.engine.arrays import Floats, Indices, Mask, Pixels
from interp.engine.drawing import SAME_PAINT, Drawing
from interp.engine.masks import grown, hull_of, nearest_of
from interp.engine.match import Match
from interp.engine.matting import Pen
from interp.engine.sheet import Piece
from interp.engine.window import Window

BORDER = 5  # study pixels around a part in which a segment counts as going under it
MOST_SEGMENTS = 16
STRAY = 0.12  # the share of a bridge between two segments that may lie on a third


class Filling(NamedTuple):
    labels: Indices  # in the study: the segment, numbered from 0, that each covered pixel continues
    paint: Pixels  # in the study: its colour there
    lined: Mask  # (K, K) whether a line parts two of them


def find_filling(match: Match, piece: Piece, front: Mask) -> Filling | None:
    drawing, near = match.sheet.drawing, grown(front, BORDER) & piece.seen
    plain = drawing.flat & piece.seen & grown(front, 3 * BORDER)
    sizes = np.bincount(drawing.segments[near > 0], minlength=drawing.segments.max() + 1)
    sizes[np.bincount(drawing.segments[plain > 0], minlength=len(sizes)) == 0] = 0
    numbers = [number for number in np.argsort(-sizes)[:MOST_SEGMENTS] if sizes[number]]
    if not numbers:
        return None
    shown = _rejoined(match, piece, [piece.seen & (drawing.segments == number) for number in numbers], near)
    labels, bridges = np.zeros(near.shape, np.uint8), [hull_of(own & near) for own in shown]

    def behind(label: int) -> tuple[bool, int]:
        """A belt goes over the coat that it crosses, and a segment that another cuts into lies beneath that one."""
        area = cv2.countNonZero(bridges[label])
        return bool(np.count_nonzero(bridges[label] & piece.seen & ~shown[label]) > STRAY * area), area

    order = sorted(range(len(shown)), key=behind, reverse=True)
    for label, own in [*((label, bridges[label]) for label in order), *enumerate(shown)]:
        labels[own > 0] = label
    labels = labels.ravel().take(nearest_of(np.bitwise_or.reduce(bridges + shown))[1])
    paint = np.zeros((*near.shape, 4), np.uint8)
    for label, own in enumerate(shown):
        rows, columns = np.divmod(nearest_of(own & plain)[1][labels == label], near.shape[1])
        x, y = np.transpose(drawing.to_picture(np.column_stack([columns, rows]) + 0.5).astype(int))
        paint[labels == label] = drawing.pixels[y.clip(0, drawing.size[1] - 1), x.clip(0, drawing.size[0] - 1)]
    return Filling(labels, paint, _lined(drawing, shown))


def blurred_over(drawing: Drawing, covered: Mask) -> Pixels:
    """The study in RGB, with the colours around `covered` run into it: for a painting that has no segments."""
    picture = (255 * cv2.cvtColor(drawing.study, cv2.COLOR_Lab2RGB)).round().clip(0, 255).astype(np.uint8)
    return cv2.inpaint(picture, covered, 3, cv2.INPAINT_TELEA)


def _colour(drawing: Drawing, own: Mask) -> Floats:
    return np.asarray(drawing.study[(own & drawing.flat) > 0].mean(0))


def _rejoined(match: Match, piece: Piece, shown: list[Mask], near: Mask) -> list[Mask]:
    """Put together the two ends of each segment that the part cuts in two."""
    drawing, there = match.sheet.drawing, match.other.drawing

    def landing(own: Mask) -> int:
        points = drawing.to_picture(np.argwhere(own & near)[::7, ::-1] + 0.5)
        spots = match.sheet.locate(points, np.full(len(points), piece.number))
        return int(np.bincount(there.read(there.segments, spots.on(match.vertices))).argmax())

    colours, names = [_colour(drawing, own) for own in shown], list(range(len(shown)))
    # In line art every segment has the paper's colour, so only the other key can tell.
    landings = [landing(own) if drawing.line_art else 0 for own in shown]
    for a, b in combinations(range(len(shown)), 2):
        if np.linalg.norm(colours[a] - colours[b]) < SAME_PAINT and landings[a] == landings[b]:
            both = shown[a] | shown[b]
            bridge = hull_of(both & near)
            apart = not (grown(shown[a], 1) & shown[b]).any()
            if apart and np.count_nonzero(bridge & piece.seen & ~both) < STRAY * cv2.countNonZero(bridge):
                names = [names[a] if name == names[b] else name for name in names]
    return [
        np.bitwise_or.reduce([own for own, n in zip(shown, names, strict=True) if n == name]) for name in set(names)
    ]


def _lined(drawing: Drawing, shown: list[Mask]) -> Mask:
    dark = cv2.morphologyEx(drawing.study[..., 0], cv2.MORPH_BLACKHAT, np.ones((9, 9), np.uint8))
    inked, lined = grown(dark, 1) > 6, np.zeros((len(shown),) * 2, bool)
    wider, colours = [grown(own, 1) for own in shown], [_colour(drawing, own) for own in shown]
    for a, b in combinations(range(len(shown)), 2):
        border = wider[a] & shown[b]
        # Two that never meet in sight are one segment if they are one colour.
        differ = np.linalg.norm(colours[a] - colours[b]) > 2 * SAME_PAINT
        lined[a, b] = lined[b, a] = inked[border > 0].mean() > 0.5 if border.any() else differ
    return lined


def paint_hidden(pixels: Pixels, window: Window, covered: Mask, whole: Mask, filling: Filling, pen: Pen | None) -> None:
    """Where `covered`, paint the piece's `whole` shape and ink its lines. Both masks are of the window."""
    two_valued = window.drawing.two_valued
    labels, paint = np.zeros(covered.shape, np.uint8), window.resample(filling.paint, cv2.INTER_NEAREST)
    strongest, rough = np.zeros(covered.shape, np.uint8), window.resample(filling.labels, cv2.INTER_NEAREST)
    for label in np.unique(rough[covered]):
        # Blurred and compared, so that a border does not show the study's pixels.
        own = cv2.GaussianBlur((filling.labels == label) * np.uint8(255), (0, 0), 1.5)
        strength = window.resample(own, cv2.INTER_LINEAR)
        labels[strength > strongest], strongest = label, np.maximum(strength, strongest)
    for label in np.unique(labels[covered & (labels != rough)]):
        if (agreed := (labels == label) & (rough == label)).any():
            moved = covered & (labels == label) & ~agreed
            paint[moved] = paint.reshape(-1, 4)[nearest_of(agreed)[1][moved]]
    borders = np.zeros_like(covered)
    borders[1:] = filling.lined[labels[1:], labels[:-1]]
    borders[:, 1:] |= filling.lined[labels[:, 1:], labels[:, :-1]]

    def distance(mask: Mask) -> Floats:
        away = np.minimum(cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE), 1e3)
        return np.asarray((away if two_valued else cv2.GaussianBlur(away, (0, 0), 0.7))[covered])

    depth, colours = distance(~whole), paint[covered].astype(float)
    if pen:
        ink = np.maximum(pen.width + 0.8 - depth, pen.width / 2 + 0.6 - distance(borders))
        ink = ink > 0.5 if two_valued else ink.clip(0, 1)
        # On clear paper the line takes nothing from the colour of what is not there.
        colours[(colours[:, 3] == 0) & (ink > 0), :3] = pen.colour[:3]
        colours += ink[:, None] * (pen.colour - colours)
    colours[:, 3] *= np.clip(depth, 0, 1)
    pixels[covered] = colours.round()
