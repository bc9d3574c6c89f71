"""Match two keys in both directions."""

from dataclasses import replace
from enum import StrEnum

import numpy as np

from interp.engine.arrays import Floats, Mask, as_complex, as_points, both_keys, lengths
from interp.engine.elastic import fit_elastic
from interp.engine.match import Match
from interp.engine.mesh import Spots
from interp.engine.outline import NO_PINS, fit_outline
from interp.engine.placing import place_islands, place_part
from interp.engine.settling import Settled
from interp.engine.sheet import Sheet
from interp.engine.stillness import still_vertices
from interp.engine.system import HARD, System

LOST = 0.4  # the share of an island's contour points under which it has not found a partner
BESIDE = 25.0  # study pixels
AGREEING = 20.0  # study pixels over which the two directions are averaged
EVENING = 16  # rounds of smoothing
QUARREL = 100.0  # study pixels: directions this far apart have paired different limbs, and their mean is neither


class Matcher(StrEnum):
    CONTOURS = "contours"
    OUTLINE = "outline"


def match_keys(
    sheets: tuple[Sheet, Sheet],
    matcher: Matcher = Matcher.CONTOURS,
    pins: Floats = NO_PINS,
    settled: tuple[Settled, Settled] | None = None,
) -> tuple[Match, Match]:
    """Match each key's mesh to the other key. `pins` is (P, 2, 2): a point of the first key and one of the last.

    What an earlier match has `settled` stays as it is.
    """
    ways = pins, pins[:, ::-1]
    if matcher == Matcher.OUTLINE:

        def by_outline(side: int) -> Match:
            steps = fit_outline(sheets[side], sheets[1 - side], ways[side])
            nothing = np.zeros(steps.shape[1])
            return Match(sheets[side], sheets[1 - side], steps, nothing > 0, nothing)

        return both_keys(by_outline)

    earlier = settled or (Settled.nothing(sheets[0]), Settled.nothing(sheets[1]))
    still = both_keys(lambda side: _held(sheets[side], sheets[1 - side], ways[side]))
    afresh = [
        ~np.isin(sheet.mesh.islands, sheet.mesh.islands[each.kept]) for sheet, each in zip(sheets, earlier, strict=True)
    ]
    placings = place_islands(sheets, still, pins) if afresh[0].any() or afresh[1].any() else None

    def by_contours(side: int) -> tuple[Match, Mask]:
        sheet, other, kept = sheets[side], sheets[1 - side], earlier[side].kept
        start, headings = earlier[side].vertices.copy(), earlier[side].headings.copy()
        held = still[side] & (afresh[side] | earlier[side].still | (len(sheet.pieces) > 1))
        if placings:
            turn, shift, _ = np.array(placings[side])[sheet.mesh.islands[afresh[side]]].T
            start[afresh[side]] = as_points(turn * as_complex(sheet.mesh.vertices[afresh[side]]) + shift)
            headings[afresh[side]] = np.angle(turn)
            held[afresh[side]] &= turn == 1
        for piece in sheet.pieces:
            own = sheet.mesh.triangles[piece.triangles].ravel()
            if not kept[own].any() and (placing := place_part(sheet, other, piece.number, ways[side])):
                start[own], headings[own] = placing(sheet.mesh.vertices[own]), np.angle(placing.turn)
        start[held] = sheet.mesh.vertices[held]
        match = Match(sheet, other, fit_elastic(sheet, other, start, held, kept, ways[side]), held, headings)
        strays = _strays(sheet, match.found, ways[side]) & ~kept
        match.steps[-1, strays], headings[strays] = _carried_along(sheet, match.vertices, strays), 0
        return replace(match) if strays.any() else match, held | kept | strays

    apart = both_keys(by_contours)
    return both_keys(lambda side: _agreed(*apart[side], apart[1 - side][0], ways[side]))


def _agreed(match: Match, fixed: Mask, back: Match, pins: Floats) -> Match:
    """One motion for both keys: each direction gives way to the other wherever that one fits better."""
    sheet, other = match.sheet, match.other
    shared = np.isin(other.point_parts, sheet.parts) & back.shown
    theirs = sheet.locate(other.spots.on(back.vertices)[shared], other.point_parts[shared])
    gaps = other.contours.points[shared] - theirs.on(match.vertices)
    own, told = (each.sheet.spots.on(each.fit_around[:, None])[:, 0] ** 2 for each in (match, back))
    told = told[shared] * np.exp(-((lengths(gaps) / (QUARREL * other.drawing.unit)) ** 2))
    _, weights, springs = sheet.weigh(np.r_[own, told], AGREEING)
    spots = Spots.join([sheet.spots, theirs, sheet.locate(pins[:, 0])]), np.r_[weights, np.full(len(pins), HARD)]
    system = System(sheet.mesh).factor(sheet.mesh.areas * sheet.painted, springs + HARD * fixed, spots)
    # Where neither fits, the mesh has been pulled at by wrong lines, and would wobble. Its strain is evened out.
    turn, shear = (sheet.mesh.smooth(strain, EVENING) - strain for strain in sheet.mesh.strain(match.vertices))
    forces = sheet.mesh.forces(
        turn, shear, sheet.mesh.areas * (1 - match.fit_around[sheet.mesh.triangles].mean(1) ** 2)
    )
    shift = system.solve(forces + theirs.spread(weights[len(own) :, None] * gaps, len(springs))) * ~fixed[:, None]
    return replace(match, steps=np.concatenate([match.steps[:-1], [match.vertices + shift]]))


def _held(sheet: Sheet, other: Sheet, pins: Floats) -> Mask:
    still = still_vertices(sheet, other)
    # The artist's word counts for more than unchanged pixels, as far around a pin as the pin moves.
    for here, there in pins:
        reach = 3 * np.linalg.norm(there - here) + 30 * sheet.drawing.unit
        still &= np.linalg.norm(sheet.mesh.vertices - here, axis=1) > reach
    return still


def _strays(sheet: Sheet, found: Floats, pins: Floats) -> Mask:
    """(V,) small islands that the other key does not have, such as a sweat drop or a note in the margin."""
    islands = sheet.mesh.islands
    areas = np.bincount(islands, sheet.mesh.masses)
    share = np.bincount(sheet.islands, found, len(areas)) / np.maximum(
        np.bincount(sheet.islands, minlength=len(areas)), 1
    )
    stray = (share < LOST) & (areas < 0.5 * areas.max())
    stray[islands[sheet.locate(pins[:, 0]).corners]] = False
    return np.asarray(stray[islands])


def _carried_along(sheet: Sheet, matched: Floats, strays: Mask) -> Floats:
    """A stray keeps its shape. It goes with the figure if it is close beside it, and otherwise stays."""
    rest, islands = sheet.mesh.vertices, sheet.mesh.islands
    carried = rest.copy()
    for island in np.unique(islands[strays]):
        gaps = lengths(rest[islands == island, None] - rest[~strays]).min(0)
        if gaps.min() < BESIDE * sheet.drawing.unit:
            carried[islands == island] += (matched - rest)[~strays][gaps.argmin()]
    return np.asarray(carried[strays])
