"""How far a match can be trusted, and where to look when it cannot."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from interp.engine.arrays import Floats
from interp.engine.match import Match

SPREAD = 10.0  # study pixels
DOUBTFUL = 0.45
SMALLEST_DOUBT = 0.006  # as a share of the figure
MOST_DOUBTS = 4


class Doubt(NamedTuple):
    vertices: Floats  # (V,) weights that sum to 1: its middle, wherever the mesh goes
    radius: float
    strained: bool  # whether it is bent out of shape, or else only lost


def confidence(match: Match) -> dict[int, float]:
    """From 0 to 1 for each part that the key has."""
    fit, parts = match.fit, match.sheet.point_parts
    return {int(part): float(fit[parts == part].mean()) for part in np.unique(parts)}


def doubts(match: Match) -> list[Doubt]:
    """The largest patches of a key that fit the other badly."""
    sheet, mesh = match.sheet, match.sheet.mesh
    values = np.column_stack([1 - match.fit, (1 - match.found) * match.shown])
    unfit, lost = sheet.diffuse(values, np.ones(len(values)), SPREAD).T
    bad = np.flatnonzero(unfit > 1 - DOUBTFUL)
    if not len(bad):
        return []
    patches = connected_components(mesh.edges[bad][:, bad], directed=False)[1]
    areas = np.bincount(patches, mesh.masses[bad])
    found = []
    for patch in np.argsort(-areas)[:MOST_DOUBTS]:
        if areas[patch] > SMALLEST_DOUBT * mesh.areas.sum():
            weights = np.zeros(len(unfit))
            weights[bad[patches == patch]] = mesh.masses[bad[patches == patch]] / areas[patch]
            found.append(
                Doubt(weights, float(np.sqrt(areas[patch] / 2)), bool(weights @ lost < 0.75 * weights @ unfit))
            )
    return found
