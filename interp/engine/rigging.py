"""From two whole sheets to two matched ones, with their parts cut and their stiffness painted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from interp.engine.arrays import Floats, both_keys, lengths
from interp.engine.confidence import fit_of
from interp.engine.matching import Match, Matcher, match_keys
from interp.engine.parting import find_parts, paint_missed
from interp.engine.parts import Part, cut_parts
from interp.engine.regions import Shape, select
from interp.engine.sheet import Sheet

LEAST_GAIN, LEAST_FIT, STRAY_FIT = 0.3, 0.6, 0.45
MOST_MISSED = 0.65  # of the paint that lands on another colour without the cut
STIFF, SOFT = 400.0, 0.02


@dataclass(frozen=True)
class Stiffness:
    """A brush stroke on one key. It is carried to the other by the match."""

    side: int
    points: Shape
    radius: float
    amount: float  # 1 is stiff, -1 is soft, and 0 rubs out earlier strokes


class Rig(NamedTuple):
    sheets: tuple[Sheet, Sheet]
    matches: tuple[Match, Match]
    parts: Sequence[Part]


def rig(
    sheets: tuple[Sheet, Sheet],
    matcher: Matcher,
    pins: Floats,
    parts: Sequence[Part] | None,
    stiffness: Sequence[Stiffness],
) -> Rig:
    whole = Rig(sheets, match_keys(sheets, matcher, pins), ())
    if matcher == Matcher.OUTLINE:
        return whole

    def with_parts(chosen: Sequence[Part]) -> Rig:
        cut = sheets
        if chosen:
            regions = [
                [select(sheet.drawing, part.shapes[side]) for part in chosen] for side, sheet in enumerate(sheets)
            ]
            cut = cut_parts(sheets, regions, [part.depth for part in chosen], [m.vertices for m in whole.matches])
        if stiffness:
            cut = _paint(cut[0], 0, stiffness, whole), _paint(cut[1], 1, stiffness, whole)
        return whole if cut is sheets else Rig(cut, match_keys(cut, matcher, pins), chosen)

    if parts is not None:
        return with_parts(parts)
    likely = find_parts(sheets, whole.matches)
    if not likely:
        return with_parts(())
    tried = with_parts(likely)
    kept = [_trimmed(part, tried) for number, part in enumerate(likely, 1) if _helps(whole, tried, number)]
    rigs = [tried] if kept == likely else [tried, with_parts(kept)]
    sound = [each for each in rigs if each.parts and all(_helps(whole, each, n + 1) for n in range(len(each.parts)))]
    # Lines can fit while a piece of paint has been left behind, which would show as a hole.
    best = min(sound, key=_missed, default=whole)
    return best if sound and _missed(best) < max(MOST_MISSED * _missed(whole), 0.005) else with_parts(())


def _missed(rigged: Rig) -> float:
    sheets, matches, _ = rigged
    offs = both_keys(lambda side: paint_missed(sheets[side], sheets[1 - side], matches[side])[-1])
    return float(np.concatenate(offs).mean())


def _trimmed(part: Part, cut: Rig) -> Part:
    """Without the segments that do not fit even now, such as the other hand that happened to touch this one."""

    def fitting(side: int) -> list[Shape]:
        sheet, clicks = cut.sheets[side], part.shapes[side]
        segments, fit = sheet.drawing.segments, fit_of(sheet, cut.matches[side])
        faced = sheet.contours.facing(sheet.drawing)
        own = (fit[faced == sheet.drawing.read(segments, np.array(click))] for click in clicks)
        return [click for click, each in zip(clicks, own, strict=True) if len(each) < 12 or each.mean() > STRAY_FIT]

    return replace(part, shapes=(fitting(0), fitting(1)))


def _helps(whole: Rig, cut: Rig, number: int) -> bool:
    """Whether a part fits well in both keys, clearly better than it did uncut, and not by leaving its limb behind."""
    gains = []
    for side, sheet in enumerate(cut.sheets):
        own, points = sheet.point_parts == number, sheet.contours.points
        if not own.any() or own.all():
            return False
        before, after = (fit_of(each.sheets[side], each.matches[side]) for each in (whole, cut))
        centre = sheet.joint_of(number)
        beside = lengths(points[~own, None] - (points[own][::3] if centre is None else centre)).min(1)
        around = after[~own][np.argsort(beside)[:40]].mean()
        if min(after[own].mean(), around) < LEAST_FIT:
            return False
        gains.append((after - before).sum() / own.sum())
    return bool(min(gains) > 0 and np.mean(gains) > LEAST_GAIN)


def _paint(sheet: Sheet, side: int, strokes: Sequence[Stiffness], whole: Rig) -> Sheet:
    middles = sheet.mesh.vertices[sheet.mesh.triangles].mean(1)
    amounts = np.zeros(len(middles))
    for stroke in strokes:
        points = np.array(stroke.points, float)
        if stroke.side != side:
            points = whole.sheets[stroke.side].locate(points).on(whole.matches[stroke.side].vertices)
        amounts[lengths(middles[:, None] - points).min(1) < stroke.radius] = stroke.amount
    return replace(sheet, painted=np.where(amounts > 0, STIFF, SOFT) ** np.abs(amounts))
