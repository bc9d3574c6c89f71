"""From two whole sheets to two matched ones, with their parts cut and their stiffness painted."""

from collections.abc import Callable, Hashable, Iterator, MutableMapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from interp.engine.arrays import Floats, both_keys, lengths
from interp.engine.foreground import find_figures, has_rich_background
from interp.engine.match import Match
from interp.engine.matching import Matcher, match_keys
from interp.engine.parting import find_parts, paint_missed
from interp.engine.parts import Part, cut_parts
from interp.engine.regions import Shape, select
from interp.engine.settling import around_marks, around_parts
from interp.engine.sheet import BODY, Sheet

LEAST_GAIN, LEAST_FIT, STRAY_FIT = 0.27, 0.6, 0.45
NEARLY, ONE_SIDED = 0.2, 0.12  # by how much a second try, and the worse of the two keys, may miss those
MOST_MISSED = 0.9  # of the paint that lands on another colour without the cut
STIFF, SOFT = 400.0, 0.02


@dataclass(frozen=True)
class Stiffness:
    """A brush stroke on one key. It is carried to the other by the match."""

    side: int
    points: Shape
    radius: float
    amount: float  # 1 is stiff, -1 is soft, and 0 rubs out earlier strokes


class Rig(NamedTuple):
    matches: tuple[Match, Match]
    parts: Sequence[Part]

    @property
    def sheets(self) -> tuple[Sheet, Sheet]:
        return self.matches[0].sheet, self.matches[1].sheet


Stages = MutableMapping[Hashable, Rig]


def rig(
    sheets: tuple[Sheet, Sheet],
    matcher: Matcher,
    pins: Floats,
    parts: Sequence[Part] | None,
    stiffness: Sequence[Stiffness],
    stages: Stages,
) -> Rig:
    """Match the whole sheets, then again around the parts, then again around the pins and stiffness.

    `stages` keeps the first two for these sheets, so that a correction starts from the stage before its own.
    """
    if matcher == Matcher.OUTLINE:
        return Rig(match_keys(sheets, matcher, pins), ())

    def stage(name: Hashable, make: Callable[[], Rig]) -> Rig:
        stages[name] = made = stages.get(name) or make()
        return made

    whole = stage("whole", lambda: Rig(match_keys(sheets), ()))
    cut = stage(repr(parts), lambda: _with_found_parts(whole) if parts is None else _with_parts(whole, parts))
    if not (len(pins) or stiffness):
        return cut
    painted = _paint(cut, 0, stiffness), _paint(cut, 1, stiffness)
    settled = both_keys(
        lambda k: around_marks(cut.matches[k], pins[:, ::-1] if k else pins, np.not_equal(painted[k].painted, 1))
    )
    return Rig(match_keys(painted, matcher, pins, settled), cut.parts)


def _with_parts(whole: Rig, parts: Sequence[Part]) -> Rig:
    if not parts:
        return whole
    regions = both_keys(
        lambda side: [select(whole.sheets[side].drawing, part.shapes[side], traced=part.traced) for part in parts]
    )
    cut = cut_parts(whole.sheets, regions, [part.depth for part in parts], [m.vertices for m in whole.matches])
    settled = both_keys(lambda side: around_parts(whole.matches[side], cut[side], cut[1 - side]))
    return Rig(match_keys(cut, settled=settled), parts)


def _with_found_parts(whole: Rig) -> Rig:
    def guesses() -> Iterator[list[Part]]:
        yield find_parts(whole.matches)
        if all(map(has_rich_background, whole.matches)):
            yield from find_figures(whole.matches)

    cuts = (_with_those_that_help(whole, likely) for likely in guesses() if likely)
    return next((cut for cut in cuts if cut.parts), whole)


def _with_those_that_help(whole: Rig, likely: list[Part]) -> Rig:
    tried = _with_parts(whole, likely)
    margins = [_margin(whole, tried, number + 1) for number in range(len(likely))]
    kept = [_trimmed(part, tried) for part, margin in zip(likely, margins, strict=True) if margin > 0]
    if not kept and len(likely) > 1 and max(margins) > -NEARLY:
        # A wrong part spoils its neighbour's fit, so the best has a try of its own.
        kept = [likely[int(np.argmax(margins))]]
    rigs = [tried] if kept == likely else [tried, _with_parts(whole, kept)]
    sound = [
        each for each in rigs if each.parts and all(_margin(whole, each, n + 1) > 0 for n in range(len(each.parts)))
    ]
    if not sound:
        return whole
    # Lines can fit while a piece of paint has been left behind, which would show as a hole.
    missed, best = min(((_missed(each), each) for each in sound), key=lambda scored: scored[0])
    return best if missed < max(MOST_MISSED * _missed(whole), 0.005) else whole


def _missed(rigged: Rig) -> float:
    return float(np.concatenate(both_keys(lambda side: paint_missed(rigged.matches[side])[-1])).mean())


def _trimmed(part: Part, cut: Rig) -> Part:
    """Without the segments that do not fit even now, such as the other hand that happened to touch this one."""

    def fitting(side: int) -> list[Shape]:
        sheet, clicks = cut.sheets[side], part.shapes[side]
        segments, fit = sheet.drawing.segments, cut.matches[side].fit
        faced = sheet.contours.facing(sheet.drawing)
        own = (fit[faced == sheet.drawing.read(segments, np.array(click))] for click in clicks)
        return [click for click, each in zip(clicks, own, strict=True) if len(each) < 12 or each.mean() > STRAY_FIT]

    return part if part.traced else replace(part, shapes=(fitting(0), fitting(1)))


def _margin(whole: Rig, cut: Rig, number: int) -> float:
    """Positive if a part fits well in both keys, clearly better than it did uncut, and not by leaving its limb behind."""
    scores = []
    for side, sheet in enumerate(cut.sheets):
        own, points = sheet.point_parts == number, sheet.contours.points
        if not own.any() or own.all():
            return -np.inf
        before, after = whole.matches[side].fit, cut.matches[side].fit
        centre = sheet.joint_of(number)
        beside = lengths(points[~own, None] - (points[own][::3] if centre is None else centre)).min(1)
        # Of the gain around it, each part is given what lies nearest.
        parted = np.flatnonzero(sheet.point_parts != BODY)
        near = sheet.point_parts[parted[KDTree(points[parted]).query(points)[1]]] == number
        scores.append(
            (after[own].mean(), after[~own][np.argsort(beside)[:40]].mean(), (after - before)[near].sum() / own.sum())
        )
    least = np.array([LEAST_FIT, LEAST_FIT, LEAST_GAIN])
    return float((np.minimum(np.mean(scores, 0), np.min(scores, 0) + ONE_SIDED) - least).min())


def _paint(rigged: Rig, side: int, strokes: Sequence[Stiffness]) -> Sheet:
    sheet = rigged.sheets[side]
    middles = sheet.mesh.vertices[sheet.mesh.triangles].mean(1)
    amounts = np.zeros(len(middles))
    for stroke in strokes:
        points = np.array(stroke.points, float)
        if stroke.side != side:
            points = rigged.sheets[stroke.side].locate(points).on(rigged.matches[stroke.side].vertices)
        amounts[lengths(middles[:, None] - points).min(1) < stroke.radius] = stroke.amount
    return replace(sheet, painted=np.where(amounts > 0, STIFF, SOFT) ** np.abs(amounts))
