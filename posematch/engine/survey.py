"""What a shape model says of a whole library: where poses are missing, and which look mislabelled."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from posematch.engine.shape_model import fit_onto
from posematch.engine.skeletons import Flags, Floats, Shapes, Skeleton, centred, side_of

_FEWEST_TO_JUDGE = 8
_ODD = 5.0  # robust standard deviations
_MOST_GAPS = 6


class Doubt(NamedTuple):
    pose: int
    reason: str


def gaps(places: Floats) -> Floats:
    """(gaps, 2): the middles of the largest empty circles on a map of (poses, 2), within the poses' own range."""
    low, high = places.min(0), places.max(0)
    grid = np.stack(np.meshgrid(*np.linspace(low, high, 25).T), -1).reshape(-1, 2)
    # The corners of the range are empty in any library, and no real pose need lie there.
    grid = grid[(((2 * grid - low - high) / np.maximum(high - low, 1e-9)) ** 2).sum(1) <= 1]
    room = np.asarray(KDTree(places).query(grid)[0])
    found: list[Floats] = []
    while len(found) < _MOST_GAPS and room.max() > 0.1 * np.linalg.norm(high - low):
        found.append(grid[room.argmax()])
        room = np.minimum(room, np.linalg.norm(grid - found[-1], axis=1))
    return np.reshape(found, (-1, 2))


def _misfits(shapes: Shapes, others: Shapes) -> Floats:
    """For each of `shapes`, the squared Procrustes distance to the nearest of `others` but its own original."""
    own, rest = (each / np.linalg.norm(each, axis=1, keepdims=True) for each in (shapes, others))
    likeness = np.abs(own.astype(np.complex64) @ rest.conj().T.astype(np.complex64))
    np.fill_diagonal(likeness, 0)
    return np.asarray(1 - likeness.max(1) ** 2, float)


def doubts(skeleton: Skeleton, aligned: Shapes, placed: Flags) -> list[Doubt]:
    """Poses that are far likelier with a pair of limbs swapped, or that have a bone much longer than it ever is.

    A rare pose is not a wrong one, so being far from the others is no reason by itself.
    """
    if len(aligned) < _FEWEST_TO_JUDGE:
        return []
    aligned = centred(aligned, np.ones(aligned.shape))
    found: dict[int, str] = {}
    misfits = _misfits(aligned, aligned)
    lefts = [limb for limb in skeleton.limbs if side_of(skeleton.names[limb[-1]]) == "left"]
    # The other stride of a run also looks like swapped legs, but there the hips still agree with the shoulders.
    across = np.array([aligned[:, limb[0]] - aligned[:, skeleton.twins[limb[0]]] for limb in lefts])
    for number, limb in enumerate(lefts):
        crossed = (across[number].conj() * (across.sum(0) - across[number])).real <= 0
        order, both = np.arange(aligned.shape[1]), [*limb, *skeleton.twins[limb]]
        order[both] = skeleton.twins[both]
        better = crossed & (2 * _misfits(aligned[:, order], aligned) < misfits)
        ends = skeleton.names[limb[-1]].replace("left", "").replace("_", " ").strip()
        part = {"wrist": "arms", "ankle": "legs", "big toe": "legs"}.get(ends, f"“{ends}” limbs")
        found |= dict.fromkeys(np.flatnonzero(better & placed[:, both].all(1)).tolist(), f"The {part} look swapped.")

    if skeleton.bones:
        starts, ends_ = np.array(skeleton.bones).T
        lengths = np.abs(aligned[:, ends_] - aligned[:, starts]) + 1e-9
        usual = np.percentile(lengths, 75, axis=0)
        lengths /= np.median(lengths / usual, axis=1, keepdims=True)
        excess = (lengths - usual) / np.maximum(2 * (usual - np.median(lengths, 0)), 0.25 * np.median(usual))
        excess *= placed[:, starts] & placed[:, ends_]
        for pose in np.flatnonzero(excess.max(1) > _ODD).tolist():
            a, b = (skeleton.names[point].replace("_", " ") for point in skeleton.bones[excess[pose].argmax()])
            found.setdefault(pose, f"It is unusually far from the {a} to the {b}.")
    else:
        strays = np.abs(fit_onto(aligned, aligned.mean(0), placed) - aligned.mean(0)) * placed
        for pose in np.flatnonzero(strays.max(1) > _ODD * np.median(strays.max(1))).tolist():
            found[pose] = f"Point “{skeleton.points[strays[pose].argmax()]}” is far from its usual place."
    return [Doubt(pose, reason) for pose, reason in sorted(found.items())]
