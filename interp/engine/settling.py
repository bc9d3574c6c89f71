"""Work out what a correction touches, so that the rest of the match can stay as it was."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components, dijkstra

from interp.engine.arrays import Floats, Mask, lengths
from interp.engine.masks import grown
from interp.engine.match import Match
from interp.engine.sheet import BODY, Sheet

NEAR = 60.0  # study pixels along the mesh
PIN_REACH = 2.5  # in lengths of the way that a pin moves its point
UNFIT = 0.5
LEAST_KEPT = 0.25  # the share of an island under which it is placed afresh, free to turn or change partner


class Settled(NamedTuple):
    """An earlier match, vertex by vertex."""

    vertices: Floats
    headings: Floats
    still: Mask
    kept: Mask  # out of the correction's reach

    @staticmethod
    def nothing(sheet: Sheet) -> "Settled":
        none = np.zeros(len(sheet.mesh.vertices), bool)
        return Settled(sheet.mesh.vertices, np.zeros(len(none)), none, none)


def around_parts(whole: Match, sheet: Sheet, other: Sheet) -> Settled:
    """For two sheets that have just been cut, from the match of the uncut ones."""
    same = whole.sheet.mesh.locate(sheet.mesh.vertices)
    twin = same.corners[np.arange(len(same.corners)), same.weights.argmax(1)]
    there, touched = whole.vertices[twin], np.zeros(len(twin), bool)
    for key, points in ((sheet, sheet.mesh.vertices), (other, there)):
        for piece in key.pieces:
            if piece.number != BODY:
                touched |= key.drawing.read(grown(piece.whole, 6), points) > 0
    touched[sheet.mesh.triangles[sheet.parts != BODY]] = True
    kept = _kept(sheet, touched * NEAR, whole.fit_around[twin])
    return Settled(there, whole.headings[twin], whole.still[twin], kept)


def around_marks(match: Match, pins: Floats, painted: Mask) -> Settled:
    """For (P, 2, 2) pins, and stiffness that is `painted` on some triangles."""
    sheet, mesh = match.sheet, match.sheet.mesh
    reach = np.zeros(len(mesh.vertices))
    reach[mesh.triangles[painted]] = NEAR
    pinned = sheet.locate(pins[:, 0])
    ways = NEAR + PIN_REACH * lengths(pinned.on(match.vertices) - pins[:, 1]) / match.other.drawing.unit
    np.maximum.at(reach, pinned.corners, ways[:, None])
    # What had taken the pin's place on the other key must look again too.
    rivals = lengths(match.vertices - pins[:, None, 1]) < NEAR / 4 * match.other.drawing.unit
    reach = np.maximum(reach, (rivals * ways[:, None]).max(0, initial=0))
    return Settled(match.vertices, match.headings, match.still, _kept(sheet, reach, match.fit_around))


def _kept(sheet: Sheet, reach: Floats, fit: Floats) -> Mask:
    """(V,) what is beyond every vertex's `reach`, and not in a badly fitting stretch that runs on from there."""
    mesh, touched = sheet.mesh, np.zeros(len(reach), bool)
    for way in np.unique(reach[reach > 0]):
        sources = np.flatnonzero(reach == way)
        touched |= np.isfinite(dijkstra(mesh.edges, indices=sources, limit=way * sheet.drawing.unit, min_only=True))
    loose = np.flatnonzero(touched | (fit < UNFIT))
    if len(loose):
        stretches = connected_components(mesh.edges[loose][:, loose], directed=False)[1]
        touched[loose] = np.isin(stretches, stretches[touched[loose]])
    shares = np.bincount(mesh.islands, mesh.masses * ~touched) / np.bincount(mesh.islands, mesh.masses)
    return np.asarray(~touched & (shares > LEAST_KEPT)[mesh.islands])
