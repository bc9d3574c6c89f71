"""Lay each figure roughly over its counterpart, since CPD only finds what is near and turned by little."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from interp.engine.arrays import Floats, Indices, Mask, as_complex, as_points
from interp.engine.contours import LEVELS, Contours
from interp.engine.cpd import Posterior
from interp.engine.likeness import attract, misfit, overlay
from interp.engine.outline import NO_PINS
from interp.engine.sheet import BODY, Sheet

TURNS = np.radians([0, 40, -40, 80, -80, 120, -120, 160, -160])
# A figure is taken to have turned, or to have gone its own way, only where that fits clearly better.
TURNING_DOUBT = 0.12  # for each radian
OWN_WAY_DOUBT = 0.15
SPINNING_DOUBT = 0.15
# A pin settles a turn that the drawing leaves open. One on a swinging hand must not turn the whole figure.
PIN_HEED = 0.25
POOR_FIT = 1.8
FEWEST_POINTS = 16
MOST_FIGURES = 8

Draw = Callable[[Contours, Contours, float], Posterior]


class Placing(NamedTuple):
    """The map z -> turn * z + shift, and how badly it fits, as -log of the share of points that find a partner."""

    turn: complex
    shift: complex
    misfit: float = 1.0

    def __call__(self, points: Floats) -> Floats:
        return as_points(self.turn * as_complex(points) + self.shift)

    def of(self, contours: Contours) -> Contours:
        return contours.moved(self(contours.points), np.array(self.turn))

    def inverse(self) -> "Placing":
        return Placing(1 / self.turn, -self.shift / self.turn, self.misfit)


STAY = Placing(1 + 0j, 0j)


def place_islands(sheets: tuple[Sheet, Sheet], still: tuple[Mask, Mask], pins: Floats) -> list[list[Placing]]:
    """A placing for each island of each key. `pins` is (P, 2, 2): a point of the first key and one of the last."""
    held = [np.isin(np.arange(s.mesh.islands.max() + 1), s.mesh.islands[h]) for s, h in zip(sheets, still, strict=True)]
    members = [[np.flatnonzero(s.islands == k) for k in range(len(h))] for s, h in zip(sheets, held, strict=True)]
    whole = best_placing(sheets[0].contours, sheets[1].contours, pins, anchored=bool(held[0].any()))
    if len(held[0]) == len(held[1]) == 1:
        return [[whole], [whole.inverse()]]

    placings = [
        [STAY if is_held else placing for is_held in side]
        for side, placing in zip(held, (whole, whole.inverse()), strict=True)
    ]
    pinned = [s.mesh.islands[s.locate(pins[:, side]).corners[:, 0]] for side, s in enumerate(sheets)]
    offers = []
    for a, b in _couples(sheets, members):
        first, last = sheets[0].contours.pick(members[0][a]), sheets[1].contours.pick(members[1][b])
        joining = pins[(pinned[0] == a) & (pinned[1] == b)]
        if not len(joining) and (a in pinned[0] or b in pinned[1]):
            continue
        own = best_placing(first, last, joining, anchored=bool(held[0][a]))
        along = _judged(placings[0][a], _few(first), _few(last), _radius(_few(last)))
        travel = np.linalg.norm(along(first.points).mean(0) - last.points.mean(0)) / _radius(sheets[0].contours)
        if len(joining):
            offers.append((-1.0, a, b, own))
        elif own.misfit + OWN_WAY_DOUBT < min(along.misfit, POOR_FIT):
            # Of two likenesses of one prop, the nearer is meant.
            offers.append((own.misfit + 0.1 * travel, a, b, own))
        elif along.misfit < POOR_FIT:
            offers.append((along.misfit, a, b, along))
    taken: set[tuple[int, int]] = set()
    for _, a, b, placing in sorted(offers, key=lambda offer: offer[0]):
        if not taken & {(0, a), (1, b)}:
            taken |= {(0, a), (1, b)}
            placings[0][a], placings[1][b] = placing, placing.inverse()
    return placings


def place_part(sheet: Sheet, other: Sheet, number: int, pins: Floats) -> Placing | None:
    """A placing for a part that both keys have."""
    mine, theirs = (side.contours.pick(side.point_parts == number) for side in (sheet, other))
    if number == BODY or min(len(mine.points), len(theirs.points)) < 4:
        return None
    own = sheet.drawing.read(sheet.owners, pins[:, 0]) == number
    # Its joint goes to its joint, which tells one end of a plain limb from the other.
    joints = [side.joint_of(number) for side in (sheet, other)]
    joined = [] if joints[0] is None or joints[1] is None else [np.array([joints])]
    return best_placing(mine, theirs, np.concatenate([pins[own], *joined]), heed=8 * PIN_HEED)


def _couples(sheets: tuple[Sheet, Sheet], members: list[list[Indices]]) -> list[tuple[int, int]]:
    """Islands of the two keys that are near enough in size to be one figure."""
    areas = [np.bincount(sheet.mesh.islands, sheet.mesh.masses) for sheet in sheets]
    firsts, lasts = (
        [int(k) for k in np.argsort(-area)[:MOST_FIGURES] if len(points[k]) >= FEWEST_POINTS]
        for area, points in zip(areas, members, strict=True)
    )
    return [(a, b) for a in firsts for b in lasts if 0.6 < areas[0][a] / areas[1][b] < 1 / 0.6]


def _few(contours: Contours) -> Contours:
    return contours.pick(slice(LEVELS[0]))


def _radius(contours: Contours) -> float:
    return float(np.sqrt(contours.points.var(0).sum())) + 1e-6


def best_placing(
    first: Contours, last: Contours, pins: Floats = NO_PINS, *, anchored: bool = False, heed: float = PIN_HEED
) -> Placing:
    """The turn, scale and shift that lay `first` over `last`. If `anchored`, some contours did not move."""
    centres = [complex(*contours.points.mean(0)) for contours in (first, last)]
    scale = float(np.clip(_radius(last) / _radius(first), 0.2, 5))
    first, last = _few(first), _few(last)
    radius = _radius(last)
    stay = _judged(STAY, first, last, radius)

    def settled(placing: Placing, widths: tuple[float, ...], draw: Draw) -> Placing:
        return _judged(
            _settle(placing, first, last, pins, [radius * each for each in widths], draw), first, last, radius
        )

    def doubted(placing: Placing) -> float:
        missed = np.linalg.norm(placing(pins[:, 0]) - pins[:, 1], axis=1).sum() / max(len(pins), 1) / radius
        return float(placing.misfit + TURNING_DOUBT * abs(np.angle(placing.turn)) + heed * missed)

    starts = (Placing(turn, centres[1] - turn * centres[0]) for turn in scale * np.exp(1j * TURNS))
    tries = [settled(start, (0.5, 0.35, 0.25), overlay) for start in starts]
    finalists = [tries[0], *sorted(tries[1:], key=doubted)[:2]]
    best = min((settled(placing, (0.25, 0.18, 0.12, 0.1), attract) for placing in finalists), key=doubted)
    # A ball that spins on the spot keeps its outline, which is no reason to hold it.
    if anchored and not (abs(np.angle(best.turn)) > 0.15 and best.misfit + SPINNING_DOUBT < stay.misfit):
        return stay
    return min(stay, best, key=doubted)


def _settle(
    placing: Placing, first: Contours, last: Contours, pins: Floats, sigmas: list[float], draw: Draw
) -> Placing:
    """Rigid CPD."""
    count = len(first.points)
    sources, goals = (as_complex(np.concatenate([first.points, pins[:, side]])) for side in (0, 1))
    weights = np.full(len(sources), 0.01 * count)
    for sigma in sigmas:
        pull = draw(placing.of(first), last, sigma)
        goals[:count], weights[:count] = as_complex(pull.goal), pull.mass + 1e-6
        total = weights.sum(dtype=complex)
        source, goal = (sources * weights).sum() / total, (goals * weights).sum() / total
        turn = abs(placing.turn) * np.exp(1j * np.angle(weights @ ((goals - goal) * (sources - source).conj())))
        placing = Placing(turn, goal - turn * source)
    return placing


def _judged(placing: Placing, first: Contours, last: Contours, radius: float) -> Placing:
    found = 1 - misfit(placing.of(first), last, 0.12 * radius, outlier=0.15)
    return placing._replace(misfit=-float(np.log(found + 1e-3)))
