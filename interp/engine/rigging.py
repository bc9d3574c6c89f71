"""From two whole sheets to two matched ones, with their parts cut and their stiffness painted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from interp.engine.arrays import Floats, lengths
from interp.engine.matching import Match, Matcher, match_keys
from interp.engine.parts import Part, cut_parts
from interp.engine.regions import Shape, select
from interp.engine.sheet import Sheet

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

    return with_parts(parts or ())


def _paint(sheet: Sheet, side: int, strokes: Sequence[Stiffness], whole: Rig) -> Sheet:
    middles = sheet.mesh.vertices[sheet.mesh.triangles].mean(1)
    amounts = np.zeros(len(middles))
    for stroke in strokes:
        points = np.array(stroke.points, float)
        if stroke.side != side:
            points = whole.sheets[stroke.side].locate(points).on(whole.matches[stroke.side].vertices)
        amounts[lengths(middles[:, None] - points).min(1) < stroke.radius] = stroke.amount
    return replace(sheet, painted=np.where(amounts > 0, STIFF, SOFT) ** np.abs(amounts))
