"""Find the parts that go their own way: what one sheet could not carry to its place, but both keys show whole."""

from collections import deque
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from interp.engine.arrays import Floats, Indices, Mask, both_keys, lengths
from interp.engine.contours import NEAR_LOOKS
from interp.engine.drawing import SAME_PAINT
from interp.engine.masks import blobs_of, grown, hull_of, shrunk
from interp.engine.match import Match
from interp.engine.parts import RIGID, Part
from interp.engine.placing import Placing, best_placing
from interp.engine.regions import with_what_hangs
from interp.engine.sheet import Sheet

OFF_COLOUR, OFF_LINE = 0.4, 0.5  # shares of a segment that may miss before it counts as left behind
MOSTLY_STILL, TRACED = 0.3, 0.5  # shares of the mesh, and of a segment and its border
SMALLEST, LARGEST = 0.008, 0.5  # shares of the figure
MOST_GROUPS, MOST_OFFERS, MOST_PARTS = 3, 12, 3
LEAST_WAY = 0.07  # as a share of the figure's length
SLIP = 3.0  # the misfit that it costs to slip by the figure's length
FITS = 0.55  # what already fits this well cannot gain enough from a cut
WORST_FIT = 0.8


class Segments(NamedTuple):
    """A key's colour segments, by number."""

    areas: Floats
    colours: Floats
    points: Floats  # one well inside each, in picture pixels
    of_contours: Indices  # the segment that each contour point faces
    traced: Mask  # much of it and of its border is the same in both keys
    lost: Mask
    landing: Indices  # the other key's segment that takes most of it, for that segment's size


class Offer(NamedTuple):
    """Segments of each key that may be one part."""

    numbers: tuple[Indices, Indices]
    placing: Placing
    doubt: float


def find_parts(matches: tuple[Match, Match]) -> list[Part]:
    """Likely parts, best first. Whether each really helps is for the caller to try."""
    segments = both_keys(lambda side: _segments(matches[side]))
    offers: list[Offer] = []
    tried, waiting = set(), deque(_couples(matches, segments))
    while waiting and len(offers) < MOST_OFFERS:
        numbers = _alike(segments, waiting.popleft())
        name = tuple(tuple(each.tolist()) for each in numbers)
        if name not in tried and (offer := _offer(matches, segments, numbers)):
            offers.append(offer)
            waiting.appendleft(_coming_along(matches, segments, offer))
        tried.add(name)
    chosen: list[Offer] = []
    for offer in sorted(offers, key=lambda offer: offer.doubt):
        clash = any(np.isin(offer.numbers[side], each.numbers[side]).any() for each in chosen for side in (0, 1))
        if offer.placing.misfit < WORST_FIT and not clash:
            chosen.append(offer)
    chosen = [offer for offer in chosen if not any(_cuts_into(matches, each, offer) for each in chosen)]
    clicks = [
        [_clicks(matches[k].sheet, segments[k], offer.numbers[k]) for k in (0, 1)] for offer in chosen[:MOST_PARTS]
    ]
    return [Part((first, last), len(clicks) - place) for place, (first, last) in enumerate(clicks)]


def _cuts_into(matches: tuple[Match, Match], front: Offer, back: Offer) -> bool:
    """Whether `back` only seems to go its own way because `front` passes over it and takes a bite out of it."""
    shares = np.zeros(2)
    for side, match in enumerate(matches):
        one, other = (np.isin(match.sheet.drawing.segments, each.numbers[side]) for each in (front, back))
        shares += hull_of(other)[one].mean() / 2, hull_of(one)[other].mean() / 2
    return bool(shares[0] > max(0.2, 1.5 * shares[1]))


def _couples(matches: tuple[Match, Match], segments: tuple[Segments, Segments]) -> list[tuple[Indices, Indices]]:
    """What was left behind in one key, with what was left behind in the other, and with what it landed on."""
    first, last = (
        [each for group in _groups(match.sheet, own) for each in _choices(own, group)]
        for match, own in zip(matches, segments, strict=True)
    )
    landings = [(each, segments[0].landing[each]) for each in first if len(each) == 1]
    landings += [(segments[1].landing[each], each) for each in last if len(each) == 1]
    return [*landings, *product(first, last)]


def _alike(segments: tuple[Segments, Segments], numbers: tuple[Indices, Indices]) -> tuple[Indices, Indices]:
    first, last = (each[each > 0] for each in numbers)
    alike = np.linalg.norm(segments[0].colours[first, None] - segments[1].colours[last], axis=2) < SAME_PAINT
    return first[alike.any(1)], last[alike.any(0)]


def _offer(
    matches: tuple[Match, Match], segments: tuple[Segments, Segments], numbers: tuple[Indices, Indices]
) -> Offer | None:
    areas = [segments[side].areas[numbers[side]].sum() for side in (0, 1)]
    faced = [np.isin(segments[side].of_contours, numbers[side]) for side in (0, 1)]
    if min(areas) < max(0.6 * max(areas), SMALLEST * segments[0].areas[1:].sum()) or min(map(np.sum, faced)) < 12:
        return None
    if np.mean([matches[side].fit[faced[side]].mean() for side in (0, 1)]) > FITS:
        return None
    # Only the nearest looks count, since the others depend on what lies behind a part.
    first, last = (match.sheet.contours.pick(own) for match, own in zip(matches, faced, strict=True))
    first, last = (replace(each, looks=each.looks[:, :NEAR_LOOKS]) for each in (first, last))
    placing = best_placing(first, last)
    # A limb has an end that stays about where the body takes it. Only what keeps its shape may have flown free.
    carried = matches[0].sheet.spots.pick(faced[0]).on(matches[0].vertices)
    gaps = lengths(placing(first.points) - carried) / matches[0].other.drawing.figure_size
    slip = SLIP * gaps.min()
    # What the sheet already takes to about the right place has nothing to gain from a cut.
    misfit = placing.misfit + slip * (placing.misfit > RIGID) if gaps.max() > LEAST_WAY else np.inf
    # Of two that fit alike, the nearer is meant, and the larger explains more.
    return Offer(numbers, placing._replace(misfit=misfit), placing.misfit + slip - 0.2 * np.log(min(areas)))


def _coming_along(
    matches: tuple[Match, Match], segments: tuple[Segments, Segments], offer: Offer
) -> tuple[Indices, Indices]:
    """The offer without what does not come along, such as background that the part uncovers."""

    def along(side: int, placing: Placing) -> Indices:
        numbers, there = offer.numbers[side], matches[side].other.drawing
        under = there.read(there.segments, placing(np.nan_to_num(segments[side].points[numbers])))
        unlike = np.linalg.norm(segments[side].colours[numbers] - segments[1 - side].colours[under], axis=1)
        return np.asarray(numbers[unlike < SAME_PAINT])

    return along(0, offer.placing), along(1, offer.placing.inverse())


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
    lost &= np.isfinite(inside[:, 0]) & (np.arange(count) > 0)
    theirs = match.other.drawing
    under = theirs.read(theirs.segments, sheet.locate(points[lost[numbers]]).on(match.vertices))
    sizes = np.bincount(theirs.segments.ravel())
    shares = np.zeros((count, len(sizes)), np.float32)
    np.add.at(shares, (numbers[lost[numbers]], under), (under > 0) / sizes[under])
    # A fleck that is covered whole is not its counterpart.
    shares *= sizes > 0.6 * areas[:, None]
    return Segments(areas, colours, inside, facing, traced, lost, shares.argmax(1))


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
