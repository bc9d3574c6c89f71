"""Trace what moves before a still background that is too richly painted to be told by its segments."""

from collections.abc import Iterator, Sequence
from functools import partial

import cv2
import numpy as np

from interp.engine.arrays import Mask, both_keys
from interp.engine.masks import blobs_of, disc, grown
from interp.engine.match import Match
from interp.engine.parts import Part
from interp.engine.regions import Shape
from interp.engine.sheet import Sheet

LEAST_STILL = 0.3  # the share of the mesh
SMALLEST = 0.004  # the share of the picture
MARGIN = 24  # study pixels of background from which its colours are learnt
MOST_FLAT = 0.5  # the share of a rich background that is plain paint


def has_rich_background(match: Match) -> bool:
    sheet = match.sheet
    unchanged = sheet.drawing.figure > sheet.changed
    return bool(
        match.still.mean() > LEAST_STILL and unchanged.any() and sheet.drawing.flat[unchanged].mean() < MOST_FLAT
    )


def find_figures(matches: tuple[Match, Match]) -> Iterator[list[Part]]:
    """Guesses at one part for all that moves: first the whole figure, then only a limb over a body that is still."""
    for share in (0.08, 0.5):
        first, last = both_keys(partial(_outlines, matches, share))
        if first and last:
            yield [Part((first, last), traced=True)]


def _outlines(matches: tuple[Match, Match], share: float, side: int) -> Sequence[Shape]:
    return _traced(matches[side].sheet, _changed(matches[side].sheet, share))


def _changed(sheet: Sheet, share: float) -> Mask:
    """What differs between the keys, and all of each flat segment of which more than `share` does.

    Flat paint is the same in both keys wherever a figure overlaps itself.
    """
    drawing = sheet.drawing
    areas, moved = (np.bincount(drawing.segments.ravel(), each) for each in (None, sheet.changed.ravel()))
    flat = np.bincount(drawing.segments.ravel(), drawing.flat.ravel()) > 0.5 * areas
    taken = flat & (moved > share * areas) & (np.arange(len(areas)) > 0)
    changed = cv2.morphologyEx(np.maximum(sheet.changed, taken[drawing.segments]), cv2.MORPH_CLOSE, disc(4))
    gaps, areas = blobs_of(1 - changed, 4)
    patches, areas = blobs_of(gaps != areas.argmax())
    return np.asarray((areas > SMALLEST * patches.size)[patches], np.uint8)


def _traced(sheet: Sheet, within: Mask) -> Sequence[Shape]:
    """The outlines of what is figure in this key, and not background that only the other key's figure covers.

    The two are told apart by GrabCut (Rother, Kolmogorov and Blake, 2004): that background has the colours of what is
    around it, and no edge between.
    """
    x, y, width, height = cv2.boundingRect(grown(within, MARGIN))
    window = np.s_[y : y + height, x : x + width]
    picture = np.clip(sheet.drawing.study[window] * (2.55, 1, 1) + (0, 128, 128), 0, 255).astype(np.uint8)
    labels = (within + grown(within, 1) * cv2.GC_PR_BGD)[window].astype(np.uint8)
    if labels.all() or not labels.any():
        return []
    cv2.setRNGSeed(0)
    cv2.grabCut(picture, labels, (0, 0, 1, 1), np.zeros((1, 65)), np.zeros((1, 65)), 2, cv2.GC_INIT_WITH_MASK)
    blobs, areas = blobs_of(labels & 1)
    figure = (areas > 0.05 * areas.max())[blobs].view(np.uint8)
    outlines = cv2.findContours(figure, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    corners = [cv2.approxPolyDP(each, 0.6, closed=True)[:, 0] for each in outlines if cv2.contourArea(each) > 20]
    points = [sheet.drawing.to_picture(np.r_[each, each[:1]] + np.array([x, y]) + 0.5).round(1) for each in corners]
    return [[(px, py) for px, py in each.tolist()] for each in points if len(each) <= 2000][:200]
