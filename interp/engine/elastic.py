"""Step 3: CPD whose points move coherently along the mesh, not through the space between limbs."""

import numpy as np

from interp.engine.arrays import Floats, Mask
from interp.engine.likeness import attract
from interp.engine.mesh import Spots
from interp.engine.sheet import Sheet
from interp.engine.system import HARD, System

STEPS = 26
# Both in study pixels, at the first step and the last: CPD's sigma, and how far a pull spreads along the mesh.
SIGMA = (130.0, 2.5)
SPREAD = (60.0, 14.0)
FINE_BELOW = 7.0
ROUNDS = 3
LOCAL_SCALE = 0.5
LOCAL_SHEAR = 0.4
SMOOTH = 2


def fit_elastic(sheet: Sheet, other: Sheet, start: Floats, still: Mask, pins: Floats) -> Floats:
    """Carry `sheet`'s vertices from `start` onto `other`'s drawing, and return them at every step, (S, V, 2).

    `still` vertices do not move, and each of the (P, 2, 2) `pins` takes its first point to its second.
    """
    mesh, system = sheet.mesh, System(sheet.mesh)
    pinned = mesh.locate(pins[:, 0])
    count = len(mesh.vertices)
    vertices = np.where(still[:, None], mesh.vertices, start)
    history = [vertices]
    for sigma, spread in zip(np.geomspace(*SIGMA, STEPS), np.geomspace(*SPREAD, STEPS), strict=True):
        level = 2 if sigma < FINE_BELOW else 1
        moving, fixed = sheet.posed(vertices, level), other.contours.level(level)
        spots = sheet.spots.pick(slice(len(moving.points)))
        pull = attract(moving, fixed, sigma * other.drawing.unit)

        density = (spread * sheet.drawing.unit) ** -2
        rows = Spots.join([spots, pinned])
        weights = np.r_[pull.mass * density * mesh.areas.sum() / len(pull.mass), np.full(len(pins), HARD)]
        goals = np.concatenate([pull.goal, pins[:, 1]])
        # A weak spring to where it is keeps an island that matches nothing from drifting.
        springs = np.where(still, HARD, 0.01 * density * mesh.masses)
        pulls = np.column_stack([rows.spread(weights * goal, count) for goal in goals.T])
        pulls += springs[:, None] * np.where(still[:, None], mesh.vertices, vertices)
        stiffness = mesh.areas
        system.factor(stiffness, springs, (rows, weights))
        for _ in range(ROUNDS):
            vertices = system.solve(pulls + mesh.forces(*_relaxed(sheet, vertices), stiffness))
        vertices[still] = mesh.vertices[still]
        history.append(vertices)
    return np.array(history)


def _relaxed(sheet: Sheet, vertices: Floats) -> tuple[Floats, Floats]:
    """The strain that each triangle would like: its own rotation, and some of the scale around it."""
    mesh = sheet.mesh
    turn, shear = mesh.strain(vertices)
    around = mesh.smooth(turn, SMOOTH)
    island = mesh.islands[mesh.triangles[:, 0]]
    overall = (np.bincount(island, mesh.areas * np.abs(around)) / np.bincount(island, mesh.areas))[island] + 1e-9
    scale = overall * np.clip(np.abs(around) / overall, 0.5, 2) ** LOCAL_SCALE
    return scale * around / (np.abs(around) + 1e-12), LOCAL_SHEAR * mesh.smooth(shear, SMOOTH)
