"""Match two keys in both directions."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from interp.engine.arrays import Floats, Mask, as_complex, as_points, both_keys, lengths
from interp.engine.elastic import fit_elastic
from interp.engine.likeness import overlay
from interp.engine.outline import NO_PINS, fit_outline
from interp.engine.placing import place_islands, place_part
from interp.engine.sheet import Sheet
from interp.engine.stillness import still_vertices

LOST = 0.4  # the share of an island's contour points under which it has not found a partner
BESIDE = 25.0  # study pixels


class Matcher(StrEnum):
    CONTOURS = "contours"
    OUTLINE = "outline"


@dataclass(frozen=True, eq=False)
class Match:
    """Where one key's mesh lies on the other key."""

    steps: Floats  # (S, V, 2) the vertices as CPD converged; the last is the match
    still: Mask  # (V,) held where they are
    headings: Floats  # (V,) roughly how far each turned, in radians, which settles the way round a half turn
    found: Floats  # (N,) from 0 to 1: how well each contour point found a partner
    shown: Mask  # (N,) false where a part covers it in the other key

    @property
    def vertices(self) -> Floats:
        return np.asarray(self.steps[-1])


def match_keys(
    sheets: tuple[Sheet, Sheet], matcher: Matcher = Matcher.CONTOURS, pins: Floats = NO_PINS
) -> tuple[Match, Match]:
    """Match each key's mesh to the other key. `pins` is (P, 2, 2): a point of the first key and one of the last."""
    ways = pins, pins[:, ::-1]
    if matcher == Matcher.OUTLINE:

        def by_outline(side: int) -> Match:
            steps = fit_outline(sheets[side], sheets[1 - side], ways[side])
            nothing, found = np.zeros(steps.shape[1]), _found(sheets[side], sheets[1 - side], steps[-1])
            return Match(steps, nothing > 0, nothing, found, found >= 0)

        return both_keys(by_outline)

    still = both_keys(lambda side: _held(sheets[side], sheets[1 - side], ways[side]))
    placings = place_islands(sheets, still, pins)

    def by_contours(side: int) -> Match:
        sheet, other = sheets[side], sheets[1 - side]
        turn, shift, _ = np.array(placings[side])[sheet.mesh.islands].T
        start, headings = as_points(turn * as_complex(sheet.mesh.vertices) + shift), np.angle(turn)
        held = still[side] & (turn == 1)
        for piece in sheet.pieces:
            if placing := place_part(sheet, other, piece.number, ways[side]):
                own = sheet.mesh.triangles[piece.triangles].ravel()
                start[own], headings[own] = placing(sheet.mesh.vertices[own]), np.angle(placing.turn)
        steps = fit_elastic(sheet, other, start, held, ways[side])
        found = _found(sheet, other, steps[-1])
        strays = _strays(sheet, found, ways[side])
        steps[-1, strays], headings[strays] = _carried_along(sheet, steps[-1], strays), 0
        covered = other.covers(sheet.spots.on(steps[-1]), sheet.point_parts)
        return Match(steps, held, headings, found, ~covered)

    return both_keys(by_contours)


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


def _found(sheet: Sheet, other: Sheet, vertices: Floats) -> Floats:
    return np.minimum(overlay(sheet.posed(vertices), other.contours, 2.5 * other.drawing.unit).mass, 1)
