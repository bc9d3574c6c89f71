"""Landmarks that people have put on both keys, as guides for the match."""

import numpy as np

from animestudio.pictures.models import Picture
from animestudio.services import Landmarks, landmarks_of
from interp.edits import MOST_MARKS, PinEdit

FEWEST_SHARED = 3


def guides_of(keys: tuple[Picture, Picture]) -> tuple[PinEdit, ...]:
    """Where a key has several figures, each goes with the nearest in the other."""
    firsts, lasts = map(landmarks_of, keys)

    def way(first: Landmarks, last: Landmarks) -> float:
        shared = first.keys() & last.keys()
        steps = [np.subtract(first[name], last[name]) for name in shared]
        return float(np.linalg.norm(steps, axis=1).mean()) if len(shared) >= FEWEST_SHARED else np.inf

    guides, taken = [], set[tuple[int, int]]()
    for length, a, b in sorted((way(f, g), a, b) for a, f in enumerate(firsts) for b, g in enumerate(lasts)):
        if length < np.inf and not taken & {(0, a), (1, b)}:
            taken |= {(0, a), (1, b)}
            guides += [
                PinEdit(first=point, last=lasts[b][name]) for name, point in firsts[a].items() if name in lasts[b]
            ]
    return tuple(guides[:MOST_MARKS])
