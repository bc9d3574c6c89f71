"""Find the parts that go their own way: what one sheet could not carry to its place, but both keys show whole."""

from collections import deque
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from interp.engine.arrays import Floats, Indices, Mask, both_keys
from interp.engine.contours import NEAR_LOOKS, Contours
from interp.engine.masks import blobs_of, grown, shrunk
from interp.engine.match import Match
from interp.engine.parts import Part
from interp.engine.placing import best_placing
from interp.engine.regions import with_what_hangs
from interp.engine.sheet import Sheet

SAME_PAINT = 9.0  # in Lab
OFF_COLOUR, OFF_LINE = 0.4, 0.5  # shares of a segment that may miss before it counts as left behind
MOSTLY_STILL, TRACED = 0.3, 0.5  # shares of the mesh, and of a segment and its border
SMALLEST, LARGEST = 0.008, 0.5  # shares of the figure
MOST_GROUPS, MOST_OFFERS = 3, 10
FITS = 0.55  # what already fits this well cannot gain enough from a cut
WORST_FIT = 1.25


class Segments(NamedTuple):
    """A key's colour segments, by number."""

    areas: Floats
    colours: Floats
    points: Floats  # one well inside each, in picture pixels
    of_contours: Indices  # the segment that each contour point faces
    traced: Mask  # much of it and of its border is the same in both keys
    lost: Mask


def find_parts(matches: tuple[Match, Match]) -> list[Part]:
    """Likely parts, best first. Whether each really helps is for the caller to try."""
    sheets, segments = [match.sheet for match in matches], both_keys(lambda side: _segments(matches[side]))
    groups = [_groups(sheet, each) for sheet, each in zip(sheets, segments, strict=True)]
    choices = [
        [(k, each) for k, group in enumerate(groups[s]) for each in _choices(segments[s], group)] for s in (0, 1)
    ]
    offers: list[tuple[float, float, int, int, tuple[Indices, Indices]]] = []
    tried, fits = set(), [match.fit for match in matches]
    waiting = deque(((a, b), (first, last)) for (a, first), (b, last) in product(*choices))
    while waiting and len(offers) < MOST_OFFERS:
        (a, b), (first, last) = waiting.popleft()
        alike = np.linalg.norm(segments[0].colours[first, None] - segments[1].colours[last], axis=2) < SAME_PAINT
        both = first[alike.any(1)], last[alike.any(0)]
        areas = [each.areas[numbers].sum() for each, numbers in zip(segments, both, strict=True)]
        mine, theirs = (_contours(sheets[side], segments[side], both[side]) for side in (0, 1))
        name = tuple(numbers.tobytes() for numbers in both)
        smallest = max(0.6 * max(areas), SMALLEST * segments[0].areas[1:].sum())
        if name in tried or min(areas) < smallest or min(len(mine.points), len(theirs.points)) < 12:
            continue
        tried.add(name)
        if np.mean([fits[side][np.isin(segments[side].of_contours, both[side])].mean() for side in (0, 1)]) > FITS:
            continue
        placing = best_placing(mine, theirs)
        # Of two that fit alike, the larger explains more.
        offers.append((placing.misfit, -0.3 * np.log(min(areas)), a, b, both))
        # Try again without what does not come along, such as background that the part uncovers.
        landed = sheets[1].drawing.read(sheets[1].drawing.segments, placing(segments[0].points[both[0]]))
        came = sheets[0].drawing.read(sheets[0].drawing.segments, placing.inverse()(segments[1].points[both[1]]))
        along = [
            np.linalg.norm(segments[side].colours[both[side]] - segments[1 - side].colours[under], axis=1) < SAME_PAINT
            for side, under in enumerate((landed, came))
        ]
        waiting.appendleft(((a, b), (both[0][along[0]], both[1][along[1]])))
    parts: list[Part] = []
    taken: set[tuple[int, int]] = set()
    for misfit, _, a, b, both in sorted(offers, key=lambda offer: offer[0] + offer[1]):
        if misfit < WORST_FIT and not taken & {(0, a), (1, b)}:
            taken |= {(0, a), (1, b)}
            clicks = [_clicks(sheets[side], segments[side], both[side]) for side in (0, 1)]
            parts.append(Part((clicks[0], clicks[1]), depth=len(parts) + 1))
    return parts


def paint_missed(match: Match) -> tuple[Indices, Indices, Floats, Mask]:
    """Samples of a key's plain paint as rows, columns and points, and whether each lands on another colour."""
    sheet, other = match.sheet, match.other
    drawing, theirs = sheet.drawing, other.drawing
    rows, columns = (3 * index for index in np.nonzero(drawing.flat[::3, ::3]))
    points = drawing.to_picture(np.column_stack([columns, rows]) + 0.5)
    spots = sheet.locate(points)
    there = spots.on(match.vertices)
    off = np.linalg.norm(theirs.read(theirs.study, there) - drawing.study[rows, columns], axis=1) > SAME_PAINT
    # Landing on the other key's ink says only that the fit is a little out.
    off &= (theirs.read(theirs.flat, there) > 0) | (theirs.read(theirs.figure, there) == 0)
    return rows, columns, points, off & ~other.covers(there, sheet.parts[spots.triangles])


def _segments(match: Match) -> Segments:
    sheet = match.sheet
    drawing, labels = sheet.drawing, sheet.drawing.segments
    count = labels.max() + 1
    rows, columns, points, off = paint_missed(match)
    numbers = labels[rows, columns]
    samples = np.maximum(np.bincount(numbers, minlength=count), 1)

    def mean(values: Floats) -> Floats:
        return np.asarray(np.bincount(numbers, values, count) / samples)

    here = drawing.study[rows, columns]
    colours = np.column_stack([mean(channel) for channel in here.T])

    contours = sheet.contours
    facing = contours.facing(drawing)
    missed = np.bincount(facing, 1 - match.found, count) / np.maximum(np.bincount(facing, minlength=count), 1)
    deepest = np.argsort(cv2.distanceTransform(drawing.flat, cv2.DIST_L2, 3)[rows, columns])
    inside = np.full((count, 2), np.nan)
    inside[numbers[deepest]] = points[deepest]
    areas = np.bincount(labels.ravel(), minlength=count)
    lost = (mean(off) > OFF_COLOUR) | (missed > OFF_LINE)
    kept, border = 1 - grown(sheet.changed, 1), _borders(labels)
    traced = np.bincount(labels[border], kept[border], count) > TRACED * np.bincount(labels[border], minlength=count)
    traced &= np.bincount(labels.ravel(), kept.ravel(), count) > TRACED * areas
    if match.still.mean() > MOSTLY_STILL:
        # Before a still background a sheet stretches to follow a figure, so all that changed counts as left behind.
        lost = ~traced
    lost &= areas < LARGEST * areas[1:].sum()
    return Segments(areas, colours, inside, facing, traced, lost & np.isfinite(inside[:, 0]) & (np.arange(count) > 0))


def _borders(labels: Indices) -> Mask:
    return np.asarray(grown(labels.astype(np.uint16), 1) != shrunk(labels.astype(np.uint16), 1))


def _groups(sheet: Sheet, segments: Segments) -> list[Indices]:
    """The largest runs of neighbouring segments that were left behind."""
    labels = sheet.drawing.segments
    blobs, areas = blobs_of(segments.lost[labels])
    shares = areas / segments.areas[1:].sum()
    largest = [k for k in np.argsort(-shares)[:MOST_GROUPS] if SMALLEST < shares[k] < LARGEST]
    return [np.unique(labels[blobs == k]) for k in largest]


def _choices(segments: Segments, group: Indices) -> list[Indices]:
    """The whole group, and its largest segments alone, since a limb often drags its neighbours into the group."""
    largest = group[np.argsort(-segments.areas[group])[:2]]
    return [group, *largest[:, None]] if len(group) > 1 else [group]


def _contours(sheet: Sheet, segments: Segments, numbers: Indices) -> Contours:
    """The points that face these segments, with only the looks that do not depend on what lies behind a part."""
    contours = sheet.contours.pick(np.isin(segments.of_contours, numbers))
    return Contours(contours.points, contours.normals, contours.looks[:, :NEAR_LOOKS], contours.levels)


def _clicks(sheet: Sheet, segments: Segments, numbers: Indices) -> list[list[tuple[float, float]]]:
    """A part is handed on as a click in each of its segments, so that the animator can edit it like their own."""
    drawing = sheet.drawing
    region = np.isin(drawing.segments, numbers).astype(np.uint8)
    if drawing.paper:
        region = with_what_hangs(drawing, region, drawing.figure)
    labels, count = drawing.segments, len(segments.areas)
    taken = (np.bincount(labels[grown(region, 1) > 0], minlength=count) > 0.8 * segments.areas) & ~segments.traced
    # What the part nearly surrounds, such as a belt that happens to overlap itself in the other key, goes with it.
    border = _borders(labels)
    beside = np.bincount(labels[border], grown(region, 2)[border], count)
    taken |= (beside > 0.75 * np.bincount(labels[border], minlength=count)) & (segments.areas < 0.1 * region.sum())
    points = segments.points[taken & np.isfinite(segments.points[:, 0])]
    return [[(round(float(x), 1), round(float(y), 1))] for x, y in points]
