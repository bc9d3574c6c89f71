"""How far a match can be trusted, and where to look when it cannot."""

from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from interp.engine.arrays import Floats
from interp.engine.matching import Match
from interp.engine.sheet import Sheet

STRAIN = 0.45  # the shear, as a share of the size, that leaves a third of the trust
COVERED = 0.7  # the trust in a line that cannot be checked, since a part covers it in the other key
SPREAD = 10.0  # study pixels
DOUBTFUL = 0.45
SMALLEST_DOUBT = 0.006  # as a share of the figure
MOST_DOUBTS = 4


class Doubt(NamedTuple):
    vertices: Floats  # (V,) weights that sum to 1: its middle, wherever the mesh goes
    radius: float
    strained: bool  # whether it is bent out of shape, or else only lost


def fit_of(sheet: Sheet, match: Match) -> Floats:
    """(N,) from 0 to 1: whether each contour point found a partner, and without being bent out of shape."""
    turn, shear = (np.abs(strain)[sheet.spots.triangles] for strain in sheet.mesh.strain(match.vertices))
    return np.asarray(np.where(match.shown, match.found, COVERED) * np.exp(-((shear / (STRAIN * turn + 1e-9)) ** 2)))


def confidence(sheet: Sheet, match: Match) -> dict[int, float]:
    """From 0 to 1 for each part that the key has."""
    fit, parts = fit_of(sheet, match), sheet.point_parts
    return {int(part): float(fit[parts == part].mean()) for part in np.unique(parts)}


def doubts(sheet: Sheet, match: Match) -> list[Doubt]:
    """The largest patches of a key that fit the other badly."""
    mesh, values = sheet.mesh, np.column_stack([1 - fit_of(sheet, match), (1 - match.found) * match.shown])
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
