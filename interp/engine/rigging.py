"""From two whole sheets to two matched ones, with their parts cut and their stiffness painted."""

from collections.abc import Callable, Hashable, MutableMapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from interp.engine.arrays import Floats, both_keys, lengths
from interp.engine.match import Match
from interp.engine.matching import Matcher, match_keys
from interp.engine.parts import Part
from interp.engine.regions import Shape
from interp.engine.settling import around_marks
from interp.engine.sheet import Sheet
from interp.engine.trying import Rig, with_found_parts, with_parts

STIFF, SOFT = 400.0, 0.02
GUIDE_SLACK = 0.06  # as a share of the figure's length


@dataclass(frozen=True)
class Stiffness:
    """A brush stroke on one key. It is carried to the other by the match."""

    side: int
    points: Shape
    radius: float
    amount: float  # 1 is stiff, -1 is soft, and 0 rubs out earlier strokes


Stages = MutableMapping[Hashable, Rig]


def rig(
    sheets: tuple[Sheet, Sheet],
    matcher: Matcher,
    pins: Floats,
    parts: Sequence[Part] | None,
    stiffness: Sequence[Stiffness],
    stages: Stages,
    guides: Floats,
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
    cut = stage(repr(parts), lambda: with_found_parts(whole) if parts is None else with_parts(whole, parts))
    pins = np.concatenate([pins, _unmet(cut.matches[0], guides, pins)])
    if not (len(pins) or stiffness):
        return cut
    painted = _paint(cut, 0, stiffness), _paint(cut, 1, stiffness)
    settled = both_keys(
        lambda k: around_marks(cut.matches[k], pins[:, ::-1] if k else pins, np.not_equal(painted[k].painted, 1))
    )
    return Rig(match_keys(painted, matcher, pins, settled), cut.parts)


def _unmet(match: Match, guides: Floats, pins: Floats) -> Floats:
    """Guides are placed by eye, so they count as pins only where the match is clearly wrong and has no pin."""
    slack = GUIDE_SLACK * match.other.drawing.figure_size
    missed = lengths(match.sheet.locate(guides[:, 0]).on(match.vertices) - guides[:, 1]) > slack
    pinned = (lengths(guides[:, None] - pins) < 2 * slack).any((1, 2))
    return np.asarray(guides[missed & ~pinned])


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
