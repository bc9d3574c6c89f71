"""Step 3: CPD whose points move coherently along the mesh, not through the space between limbs."""

import numpy as np
from scipy.spatial import KDTree

from interp.engine.arrays import Floats, Mask, lengths
from interp.engine.contours import Contours
from interp.engine.likeness import attract, overlay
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


def fit_elastic(sheet: Sheet, other: Sheet, start: Floats, still: Mask, kept: Mask, pins: Floats) -> Floats:
    """Carry `sheet`'s vertices from `start` onto `other`'s drawing, and return them at every step, (S, V, 2).

    `still` and `kept` vertices do not move, and the lines that the kept ones carry are not matched again.
    Each of the (P, 2, 2) `pins` takes its first point to its second.
    """
    mesh, system = sheet.mesh, System(sheet.mesh)
    pinned = sheet.locate(pins[:, 0])
    stiffness = mesh.areas * np.sqrt(sheet.firmness)
    if len(pins):
        # A pin takes the drawing around it along, and does not pull out a spike.
        away = lengths(mesh.vertices[mesh.triangles].mean(1)[:, None] - pins[:, 0]).min(1) / sheet.drawing.unit
        stiffness *= 1 + 20 / (1 + (away / 12) ** 2)
    vertices, held, history = start, still | kept, [start]
    mine, theirs = np.asarray(~kept[sheet.spots.corners].all(1)), np.ones(len(other.contours.points), bool)
    if held.all() or not mine.any():
        return np.array(history * (STEPS + 1))
    if not mine.all():
        theirs = overlay(sheet.posed(start).pick(~mine), other.contours, 4 * other.drawing.unit).claimed < 0.5
    for sigma, spread in zip(np.geomspace(*SIGMA, STEPS), np.geomspace(*SPREAD, STEPS), strict=True):
        level = 2 if sigma < FINE_BELOW else 1
        moving, fixed = sheet.posed(vertices, level), other.contours.level(level)
        trust, wanted = 1.0 * mine[: len(moving.points)], theirs[: len(fixed.points)]
        free = np.flatnonzero(trust)
        if sigma < HIDING_BELOW and len(sheet.pieces) + len(other.pieces) > 2:
            # A line that a part covers in one key has no partner, and must not settle for a neighbour's.
            trust *= ~other.covers(moving.points, sheet.point_parts[: len(trust)])
            wanted = wanted & _seen(fixed, sheet, other, vertices)
        goals = moving.points.copy()
        if len(free) and wanted.any():
            pull = attract(moving.pick(free), fixed.pick(wanted), sigma * other.drawing.unit)
            goals[free] = pull.goal
            trust[free] *= pull.mass
        spots, weights, springs = sheet.weigh(trust, spread)
        spots, weights = Spots.join([spots, pinned]), np.r_[weights, np.full(len(pins), HARD)]
        # A weak spring to where it is keeps an island that matches nothing from drifting.
        springs = np.where(held, HARD, springs)
        pulls = spots.spread(weights[:, None] * np.concatenate([goals, pins[:, 1]]), len(vertices))
        pulls += springs[:, None] * vertices
        system.factor(stiffness, springs, (spots, weights))
        for _ in range(ROUNDS):
            vertices = system.solve(pulls + mesh.forces(*_relaxed(mesh, vertices), stiffness))
        vertices[held] = start[held]
        history.append(vertices)
    return np.array(history)


def _seen(fixed: Contours, sheet: Sheet, other: Sheet, vertices: Floats) -> Mask:
    """Which of the other key's points no part of this one covers."""
    parts, seen = other.point_parts[: len(fixed.points)], np.ones(len(fixed.points), bool)
    for part in np.unique(sheet.parts[sheet.hidden.triangles]):
        beneath = KDTree(sheet.hidden.on(vertices)[sheet.parts[sheet.hidden.triangles] == part])
        seen[parts == part] = beneath.query(fixed.points[parts == part])[0] > 0.7 * HIDDEN_STEP * other.drawing.unit
    return seen


def _relaxed(mesh: Mesh, vertices: Floats) -> tuple[Floats, Floats]:
    """The strain that each triangle would like."""
    turn, shear = (mesh.smooth(strain, 2) for strain in mesh.strain(vertices))
    size, island = np.abs(turn) + 1e-9, mesh.islands[mesh.triangles[:, 0]]
    overall = (np.bincount(island, mesh.areas * size) / np.bincount(island, mesh.areas))[island]
    return turn / size * overall * np.clip(size / overall, 0.5, 2) ** LOCAL_SCALE, LOCAL_SHEAR * shear
