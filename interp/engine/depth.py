"""What lies in front where a piece comes to cross itself."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from interp.engine.arap import Tween
from interp.engine.arrays import Floats, lengths
from interp.engine.match import Match
from interp.engine.meshing import SPACING

SPREAD = 40.0  # study pixels
MOST_PAIRS = 3000


def nearness(match: Match, tween: Tween) -> Floats:
    """(F,) higher for triangles in front: those that can still be seen in the other key."""
    sheet = match.sheet
    mesh, rest, step = sheet.mesh, sheet.mesh.vertices, SPACING * sheet.drawing.unit
    seen = sheet.diffuse(match.found[:, None], np.ones(len(match.found)), SPREAD)[:, 0]
    # Between equals, what travels is more often in front than what stays.
    travel = lengths(match.vertices - rest)
    seen += 0.1 * travel / (travel.max() + 1e-9)

    pairs = np.concatenate([KDTree(tween.at(t)).query_pairs(step, output_type="ndarray") for t in (0.25, 0.5, 0.75, 1)])
    pairs = np.unique(pairs[lengths(rest[pairs[:, 0]] - rest[pairs[:, 1]]) > 2.5 * step], axis=0)
    if len(pairs):
        # Each crossing is decided as a whole, or its two sides would show through each other in patches.
        pairs = pairs[:: 1 + len(pairs) // MOST_PAIRS]
        pairs = np.concatenate([pairs, pairs[:, ::-1]])
        links = KDTree(rest[pairs].reshape(-1, 4)).query_pairs(2 * step, output_type="ndarray")
        graph = sparse.coo_array((np.ones(len(links)), (links[:, 0], links[:, 1])), shape=(len(pairs),) * 2)
        crossings = connected_components(graph, directed=False)[1]
        wins = np.sign(np.bincount(crossings, seen[pairs[:, 0]] - seen[pairs[:, 1]]))[crossings]
        seen += np.sign(np.bincount(pairs[:, 0], wins, len(rest)))
    return np.asarray(seen[mesh.triangles].sum(1))
