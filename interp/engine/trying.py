"""Cut parts and match again around them. Of the parts that were found, keep those that help."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from interp.engine.arrays import both_keys, lengths
from interp.engine.foreground import find_figures, has_rich_background
from interp.engine.match import Match
from interp.engine.matching import match_keys
from interp.engine.parting import find_parts, paint_missed
from interp.engine.parts import Part, cut_parts
from interp.engine.regions import Shape, select
from interp.engine.settling import around_parts
from interp.engine.sheet import BODY, Sheet

LEAST_GAIN, LEAST_FIT, STRAY_FIT = 0.27, 0.6, 0.45
ONE_SIDED = 0.12  # by how much the worse of the two keys may miss those
MOST_MISSED = 0.9  # of the paint that lands on another colour without the cut


class Rig(NamedTuple):
    matches: tuple[Match, Match]
    parts: Sequence[Part]

    @property
    def sheets(self) -> tuple[Sheet, Sheet]:
        return self.matches[0].sheet, self.matches[1].sheet


def with_parts(whole: Rig, parts: Sequence[Part]) -> Rig:
    if not parts:
        return whole
    regions = both_keys(
        lambda side: [select(whole.sheets[side].drawing, part.shapes[side], traced=part.traced) for part in parts]
    )
    cut = cut_parts(whole.sheets, regions, [part.depth for part in parts], [m.vertices for m in whole.matches])
    settled = both_keys(lambda side: around_parts(whole.matches[side], cut[side], cut[1 - side]))
    return Rig(match_keys(cut, settled=settled), parts)


def with_found_parts(whole: Rig) -> Rig:
    def guesses() -> Iterator[list[Part]]:
        yield find_parts(whole.matches)
        if all(map(has_rich_background, whole.matches)):
            yield from find_figures(whole.matches)

    cuts = (_with_those_that_help(whole, likely) for likely in guesses() if likely)
    return next((cut for cut in cuts if cut.parts), whole)


def _with_those_that_help(whole: Rig, likely: list[Part]) -> Rig:
    tried = with_parts(whole, likely)
    kept = [_trimmed(part, tried) for number, part in enumerate(likely, 1) if _helps(whole, tried, number)]
    rigs = [tried] if kept == likely else [tried, with_parts(whole, kept)]
    sound = [each for each in rigs if each.parts and all(_helps(whole, each, n + 1) for n in range(len(each.parts)))]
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


def _helps(whole: Rig, cut: Rig, number: int) -> bool:
    """Whether a part fits well in both keys, clearly better than it did uncut, and not by leaving its limb behind."""
    scores = []
    for side, sheet in enumerate(cut.sheets):
        own, points = sheet.point_parts == number, sheet.contours.points
        if not own.any() or own.all():
            return False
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
    return bool((np.minimum(np.mean(scores, 0), np.min(scores, 0) + ONE_SIDED) > least).all())
