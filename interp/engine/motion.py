"""The motion between two keys: everything that the page, the export and the command draw from."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from interp.engine.arrays import Floats, Pixels, both_keys
from interp.engine.flowing import swerve
from interp.engine.likeness import misfit
from interp.engine.matching import Matcher
from interp.engine.meeting import meet
from interp.engine.mesh import Spots
from interp.engine.outline import NO_PINS
from interp.engine.parts import Part
from interp.engine.puppet import Puppet
from interp.engine.rigging import Stages, Stiffness, rig
from interp.engine.sheet import Sheet
from interp.engine.timing import carried

# None falls on a half, a third or a quarter, where in-betweens usually are.
CHANGEOVERS = (0.08, 0.24, 0.42, 0.58, 0.76, 0.92)
GUESSWORK = 4.0  # how much it counts against a key that its parts cover paint which has to be guessed


@dataclass(frozen=True)
class Anchor:
    """A point of a key, and where the animator put it on some in-betweens."""

    side: int
    point: tuple[float, float]
    places: tuple[tuple[float, float, float], ...]  # (t, x, y), by ascending t
    reach: float = 0.4  # how far along the drawing it pulls, as a share of the figure's size
    beneath: bool = False  # whether it is on what a part covers there in the key
    segment: tuple[float, float] | None = None  # a point in the one colour segment whose outline it moves


class Course(NamedTuple):
    """What shapes the path between the keys, besides the match and the anchors."""

    # For a part's number: the span's times, ascending, and the part's own time at each.
    charts: Mapping[int, tuple[Sequence[float], Sequence[float]]] = MappingProxyType({})
    # For the first key or the last: `handover` there.
    handovers: Mapping[int, tuple[Floats, Floats]] = MappingProxyType({})


DIRECT = Course()


class Pose(NamedTuple):
    t: float
    side: int  # the key that it is drawn from
    vertices: Floats  # (V, 2)
    anchors: Floats  # (A, 2) where each anchor is


class Motion:
    """Safe to use from several threads."""

    def __init__(
        self,
        sheets: tuple[Sheet, Sheet],
        matcher: Matcher = Matcher.CONTOURS,
        pins: Floats = NO_PINS,
        parts: Sequence[Part] | None = None,
        stiffness: Sequence[Stiffness] = (),
        stages: Stages | None = None,
        guides: Floats = NO_PINS,
    ) -> None:
        """Without `parts`, they are found automatically. `stages` is for a caller who will match these sheets again."""
        matches, self.parts = rig(sheets, matcher, pins, parts, stiffness, {} if stages is None else stages, guides)
        self.puppets = puppets = both_keys(lambda side: Puppet(matches[side], side))
        self._lock = threading.Lock()
        # Neither cache refers to `self`: a cycle would keep a dropped motion's pictures until a full collection.
        self._plain = lru_cache(256)(lambda side, t, lags=(): puppets[side].at(t, lags))
        self.changeover = t = self._quietest_changeover()
        self._spot = lru_cache(512)(partial(_find_spot, puppets, t))
        if matcher == Matcher.CONTOURS and 0 < t < 1:
            shifts = meet(matches, [self._plain(side, t) for side in (0, 1)], t)
            for puppet, shift in zip(self.puppets, shifts, strict=True):
                puppet.meet_at(t, shift)
            self._plain.cache_clear()

    @property
    def confidence(self) -> float:
        """From 0 to 1: the share of both keys' contours that found their place on the other, and in good shape."""
        return float(np.mean([puppet.match.fit.mean() for puppet in self.puppets]))

    def pose(
        self, t: float, anchors: Sequence[Anchor] = (), changeover: float | None = None, course: Course = DIRECT
    ) -> Pose:
        """The mesh at time `t`. Up to `changeover` it is the first key's, and after that the last key's."""
        change = self.changeover if changeover is None else changeover

        def side_at(when: float) -> int:
            return int(when >= 1 or (when > change and when > 0))

        side = side_at(t)
        with self._lock:
            vertices = self._on_course(side, t, course)
            if not anchors:
                return Pose(t, side, vertices, np.empty((0, 2)))
            offsets = np.zeros((len(anchors), 2))
            for offset, anchor in zip(offsets, anchors, strict=True):
                places = np.array(anchor.places)
                plain = [
                    self._spot(side_at(when), anchor.side, anchor.point, anchor.beneath).on(
                        self._on_course(side_at(when), when, course)
                    )[0]
                    for when, _, _ in anchor.places
                ]
                offset[:] = carried(places[:, 0], places[:, 1:] - plain, t)
            spots = Spots.join([self._spot(side, anchor.side, anchor.point, anchor.beneath) for anchor in anchors])
            if np.abs(offsets).max() > 0.01:
                puppet = self.puppets[side]
                reaches = np.array([anchor.reach for anchor in anchors]) * puppet.sheet.drawing.figure_size
                vertices = puppet.bend(
                    vertices, spots, reaches, [self._segment(side, anchor) for anchor in anchors], offsets
                )
        return Pose(t, side, vertices, spots.on(vertices))

    def draw(self, pose: Pose) -> Pixels:
        """The frame, (H, W, 4) straight RGBA. At either end of the span it is the key itself."""
        puppet, other = self.puppets[pose.side], self.puppets[1 - pose.side]
        if pose.t in (0, 1):
            return puppet.sheet.drawing.key
        # Lines go from one key's width to the other's, as they do when a figure comes nearer.
        wider = other.line_width / puppet.line_width if other.line_width and puppet.line_width else 1
        return puppet.draw(pose.vertices, float(wider ** abs(pose.t - pose.side)))

    def follow(self, side: int, points: Floats, pose: Pose) -> Floats:
        """Where (N, 2) points of key `side` are in a pose."""
        return Spots.join([self._spot(pose.side, side, (x, y), False) for x, y in points.tolist()]).on(pose.vertices)

    def _on_course(self, side: int, t: float, course: Course) -> Floats:
        lags = tuple((part, float(np.interp(t, *chart))) for part, chart in course.charts.items())
        vertices = self._plain(side, t, lags)
        for end, gains in course.handovers.items():
            vertices = self.puppets[side].edge.attach(vertices + swerve(end, t) * gains[side])
        return vertices

    def _segment(self, side: int, anchor: Anchor) -> int:
        """The number of the anchor's segment in key `side`, or 0."""
        if anchor.segment is None:
            return 0
        sheet, spot = self.puppets[side].sheet, self._spot(side, anchor.side, anchor.segment, False)
        return int(sheet.drawing.read(sheet.drawing.segments, spot.on(sheet.mesh.vertices))[0])

    def _quietest_changeover(self) -> float:
        """When the two keys, both carried to that time, look most alike.

        Near the middle is preferred, since each key is then bent least. But legs that are apart in one key can close
        while legs that are together cannot part, and then the first of these keys should draw nearly every frame.
        """
        hidden = [puppet.edge.exposed(puppet.match.vertices).any() for puppet in self.puppets]
        if self.puppets[0].edge.is_cut != self.puppets[1].edge.is_cut and any(hidden):
            # A figure that comes into the frame is drawn from the key that shows all of it.
            return float(hidden[1])
        sigma = 4 * sum(puppet.sheet.drawing.unit for puppet in self.puppets)
        guessed = [puppet.sheet.hidden_share for puppet in self.puppets]

        def pop(t: float) -> float:
            first, last = (puppet.sheet.posed(self._plain(puppet.side, t), 1) for puppet in self.puppets)
            guesswork = GUESSWORK * (t * guessed[0] + (1 - t) * guessed[1])
            return misfit(first, last, sigma) * (1 + 0.3 * abs(t - 0.5)) + 0.01 * abs(t - 0.51) + guesswork

        return min(CHANGEOVERS, key=pop)


def _find_spot(
    puppets: tuple[Puppet, Puppet], changeover: float, side: int, home: int, point: tuple[float, float], beneath: bool
) -> Spots:
    """A point of key `home` on the mesh of key `side`: the one that it lies over at the changeover."""
    sheet, other, points = puppets[home].sheet, puppets[side].sheet, np.array([point])
    under = [piece.number for piece in sheet.pieces if beneath and sheet.drawing.read(piece.whole, points)[0]]
    spot = sheet.locate(points, np.array(under[:1]) if under else None)
    if side == home:
        return spot
    place, there = spot.on(puppets[home].at(changeover)), puppets[side].at(changeover)
    same = np.flatnonzero(other.parts == sheet.parts[spot.triangles[0]])
    return other.mesh.locate(place, there, same if len(same) else None)
