"""Step 3: CPD whose points move coherently along the mesh, not through the space between limbs."""

import numpy as np
from scipy.spatial import KDTree

from interp.engine.arrays import Floats, Mask, lengths
from interp.engine.contours import Contours
from interp.engine.likeness import attract
from interp.engine.mesh import Mesh, Spots
from interp.engine.sheet import HIDDEN_STEP, Sheet
from interp.engine.system import HARD, System

STEPS = 26
# Both in study pixels, at the first step and the last: CPD's sigma, and how far a pull spreads along the mesh.
SIGMA = (130.0, 2.5)
SPREAD = (60.0, 15.0)
FINE_BELOW = 7.0  # the sigma under which all contour points are used
HIDING_BELOW = 30.0
ROUNDS = 3
# Drawings squash and stretch, so a triangle is content with this much of the scale and shear around it.
LOCAL_SCALE, LOCAL_SHEAR = 0.5, 0.4


def fit_elastic(sheet: Sheet, other: Sheet, start: Floats, still: Mask, pins: Floats) -> Floats:
    """Carry `sheet`'s vertices from `start` onto `other`'s drawing, and return them at every step, (S, V, 2).

    `still` vertices do not move, and each of the (P, 2, 2) `pins` takes its first point to its second.
    """
    mesh, system = sheet.mesh, System(sheet.mesh)
    pinned = sheet.locate(pins[:, 0])
    stiffness = mesh.areas * np.sqrt(sheet.firmness)
    if len(pins):
        # A pin takes the drawing around it along, and does not pull out a spike.
        away = lengths(mesh.vertices[mesh.triangles].mean(1)[:, None] - pins[:, 0]).min(1) / sheet.drawing.unit
        stiffness *= 1 + 20 / (1 + (away / 12) ** 2)
    vertices = np.where(still[:, None], mesh.vertices, start)
    history = [vertices]
    for sigma, spread in zip(np.geomspace(*SIGMA, STEPS), np.geomspace(*SPREAD, STEPS), strict=True):
        level = 2 if sigma < FINE_BELOW else 1
        moving, fixed = sheet.posed(vertices, level), other.contours.level(level)
        trust = np.ones(len(moving.points))
        if sigma < HIDING_BELOW and len(sheet.pieces) + len(other.pieces) > 2:
            # A line that a part covers in one key has no partner, and must not settle for a neighbour's.
            trust -= other.covers(moving.points, sheet.point_parts[: len(trust)])
            fixed = _without_hidden(fixed, sheet, other, vertices)
        pull = attract(moving, fixed, sigma * other.drawing.unit)
        spots, weights, springs = sheet.weigh(trust * pull.mass, spread)
        spots, weights = Spots.join([spots, pinned]), np.r_[weights, np.full(len(pins), HARD)]
        # A weak spring to where it is keeps an island that matches nothing from drifting.
        springs = np.where(still, HARD, springs)
        pulls = spots.spread(weights[:, None] * np.concatenate([pull.goal, pins[:, 1]]), len(vertices))
        pulls += springs[:, None] * vertices
        system.factor(stiffness, springs, (spots, weights))
        for _ in range(ROUNDS):
            vertices = system.solve(pulls + mesh.forces(*_relaxed(mesh, vertices), stiffness))
        vertices[still] = mesh.vertices[still]
        history.append(vertices)
    return np.array(history)


def _without_hidden(fixed: Contours, sheet: Sheet, other: Sheet, vertices: Floats) -> Contours:
    parts, seen = other.point_parts[: len(fixed.points)], np.ones(len(fixed.points), bool)
    for part in np.unique(sheet.parts[sheet.hidden.triangles]):
        beneath = KDTree(sheet.hidden.on(vertices)[sheet.parts[sheet.hidden.triangles] == part])
        seen[parts == part] = beneath.query(fixed.points[parts == part])[0] > 0.7 * HIDDEN_STEP * other.drawing.unit
    return fixed.pick(seen) if seen.any() else fixed


def _relaxed(mesh: Mesh, vertices: Floats) -> tuple[Floats, Floats]:
    """The strain that each triangle would like."""
    turn, shear = (mesh.smooth(strain, 2) for strain in mesh.strain(vertices))
    size, island = np.abs(turn) + 1e-9, mesh.islands[mesh.triangles[:, 0]]
    overall = (np.bincount(island, mesh.areas * size) / np.bincount(island, mesh.areas))[island]
    return turn / size * overall * np.clip(size / overall, 0.5, 2) ** LOCAL_SCALE, LOCAL_SHEAR * shear
