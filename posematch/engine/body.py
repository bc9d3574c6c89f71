"""A family of skeletons as bones: which of them lengthen together between builds, and how freely each swings.

Lengths are in body heights. The human figures are rounded from a fit to projected motion capture.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from scipy.sparse.csgraph import minimum_spanning_tree

from posematch.engine.mannequin import examples_of
from posematch.engine.skeletons import (
    ARMS,
    EVERY_POINT,
    FACE,
    JOINTS,
    LEGS,
    Flags,
    Floats,
    Indices,
    PoseError,
    Shapes,
    Skeleton,
    centred,
    side_of,
    twin_of,
)

_FORESHORTENED = 0.87  # A bone's usual share of its true length, on paper.
_MOST_GROUPS = 16


class _Kind(NamedTuple):
    length: float
    swing: float  # How far its end strays between poses that are alike, as a share of its length.
    firmness: float  # The cost of swinging far beyond that, for each length.
    height: float  # Its part in the figure's height.


_KINDS = {
    "spine": _Kind(0.29, 0.02, 35, 1),
    "shoulders": _Kind(0.2, 0.05, 35, 0.05),
    "hips": _Kind(0.11, 0.05, 35, 0.05),
    "neck": _Kind(0.13, 0.03, 18, 1),
    "upper arm": _Kind(0.17, 0.08, 13, 0.3),
    "forearm": _Kind(0.15, 0.13, 13, 0.3),
    "thigh": _Kind(0.24, 0.055, 13, 1),
    "shin": _Kind(0.24, 0.1, 13, 1),
    "face": _Kind(0.05, 0.22, 18, 1.5),
    "foot": _Kind(0.09, 0.4, 8, 0.01),
}
# What lengthens together from one character to another, and the spread of its logarithm.
_BUILDS = (
    (tuple(_KINDS), 0.65),
    (("upper arm", "forearm"), 0.5),
    (("thigh", "shin", "foot"), 1.0),
    (("spine",), 0.25),
    (("shoulders", "hips"), 0.35),
    (("neck", "face"), 1.0),
    *(((kind,), 0.3) for kind in ("shoulders", "hips")),
    *(((kind,), 0.2) for kind in ("neck", "face", "foot")),
    *(((kind,), 0.08) for kind in _KINDS),
)


@dataclass(frozen=True)
class Body:
    skeleton: Skeleton
    bones: Floats  # (bones, points): each bone as a sum of points
    groups: Indices  # (bones,)
    kinds: Floats  # (bones, 4), as `_Kind`
    builds: Floats  # (groups, groups): the covariance of the logarithms of their lengths
    main: Indices  # The points whose directions from each other are compared.

    @cached_property
    def moves(self) -> Floats:
        """(points, bones): how each point follows each bone."""
        return np.asarray(np.linalg.pinv(self.bones), float)

    @cached_property
    def _moments(self) -> Floats:
        examples = examples_of(self.skeleton)
        examples = centred(examples, np.ones(examples.shape))
        examples = examples / self._size(examples @ self.bones.T, np.ones(len(self.bones)))[:, None]
        loose = self.moves * (0.2 * self.kinds[:, 0]) ** 2 @ self.moves.T + 0.015**2 * np.eye(len(self.moves))
        return np.asarray((examples.conj().T @ examples).real / len(examples) + loose + 1e3)

    def _size(self, bones: Shapes, trust: Floats) -> Floats:
        ratios, known = self._ratios(bones, trust)
        shares = known * self._by_group(self.kinds[:, 0] * self.kinds[:, 3]) / self._by_group(self.kinds[:, 3] > 0)
        return np.asarray(np.maximum((ratios * shares).sum(-1) / shares.sum(-1), 1e-12))

    @cached_property
    def _members(self) -> Floats:
        return np.asarray(np.eye(len(self.builds))[self.groups])

    def _by_group(self, values: Floats | Flags) -> Floats:
        return np.asarray(values @ self._members)

    def _ratios(self, bones: Shapes, trust: Floats) -> tuple[Floats, Floats]:
        """Each group's length over the usual one, and how much of the group was placed, from 0 to 1."""
        trust = trust * (self.kinds[:, 3] > 0)
        squares = (bones.real**2 + bones.imag**2) / (_FORESHORTENED * self.kinds[:, 0]) ** 2
        ratios = np.sqrt(self._by_group(squares * trust) / self._by_group(trust))
        return np.asarray(ratios, float), np.minimum(self._by_group(trust), 1)

    def standardise(self, shapes: Shapes, placed: Flags) -> tuple[Shapes, Floats]:
        """(poses, points) one unit tall with skipped points estimated, and (poses, bones) their likely true lengths."""
        shapes = centred(shapes, placed) * placed
        patterns, kinds = distinct(placed)
        for kind, known in enumerate(patterns):
            rows = np.flatnonzero(kinds == kind)
            gain = np.linalg.solve(self._moments[np.ix_(known, known)], self._moments[np.ix_(known, ~known)])
            shapes[np.ix_(rows, ~known)] = shapes[np.ix_(rows, known)] @ gain
        trust = ((patterns @ np.abs(self.bones.T) / np.abs(self.bones).sum(1)) ** 6 + 1e-4)[kinds]
        bones = shapes @ self.bones.T
        size = self._size(bones, trust)[:, None]
        ratios, known = self._ratios(bones / size, trust)
        own = 0.75 * known  # The rest is the usual length, since a bone may only look short.
        lengths = (own * ratios + 1 - own)[:, self.groups] * self.kinds[:, 0]
        return (shapes - shapes.mean(1, keepdims=True)) / size, lengths

    def in_usual_build(self, shapes: Shapes, lengths: Floats) -> Shapes:
        return np.asarray((shapes @ self.bones.T * (self.kinds[:, 0] / lengths)) @ self.moves.T)

    @cached_property
    def parts(self) -> dict[str, list[int]]:
        """The points of each part that a search can weight."""
        names = self.skeleton.names
        if self.skeleton is not EVERY_POINT:
            limbs = {self.skeleton.points[limb[-1]]: limb for limb in self.skeleton.limbs}
            outer = {point for limb in limbs.values() for point in limb[1:]}
            return {"Body": [point for point in range(len(names)) if point not in outer]} | limbs
        feet = {side: [name for name in names[-6:] if side_of(name) == side] for side in LEGS}
        parts = {
            "Head": (*FACE, "head_top", "neck"),
            "Trunk": ("neck", "waist", "mid_hip", *(limb[0] for limb in (*ARMS.values(), *LEGS.values()))),
            **{f"{side.title()} arm": arm for side, arm in ARMS.items()},
            **{f"{side.title()} leg": (*leg, *feet[side]) for side, leg in LEGS.items()},
        }
        return {part: [names.index(name) for name in points] for part, points in parts.items()}

    def point_weights(self, parts: Mapping[str, float]) -> Floats:
        """From 0 to 1. A part that is not named has weight 1, and a shared joint takes the larger."""
        if unknown := set(parts) - set(self.parts):
            raise PoseError(f"This skeleton has no part called “{min(unknown)}”.")
        weights = np.zeros(len(self.skeleton.points))
        for part, points in self.parts.items():
            weights[points] = np.maximum(weights[points], parts.get(part, 1))
        return np.asarray(weights / max(weights.max(), 1e-9))


def distinct(rows: Flags) -> tuple[Flags, Indices]:
    """The different rows, and which each row is. Ten times as fast as `np.unique` along an axis."""
    if (rows == rows[:1]).all():
        return rows[:1], np.zeros(len(rows), np.intp)
    packed = np.ascontiguousarray(np.packbits(rows, axis=1))
    _, firsts, kinds = np.unique(packed.view(f"V{packed.shape[1]}")[:, 0], return_index=True, return_inverse=True)
    return rows[firsts], kinds


@lru_cache(maxsize=1)
def _human() -> Body:
    at = dict(zip(EVERY_POINT.names, np.eye(len(EVERY_POINT.names)), strict=True))
    chest, seat = ((at[f"left_{joint}"] + at[f"right_{joint}"]) / 2 for joint in ("shoulder", "hip"))
    head = np.mean([at[name] for name in FACE], 0)
    bones = [("spine", chest - seat), ("neck", head - chest), *(("face", at[name] - head) for name in FACE)]
    bones += [(f"{joint}s", at[f"left_{joint}"] - at[f"right_{joint}"]) for joint in ("shoulder", "hip")]
    for limbs, kinds in ((ARMS, ("upper arm", "forearm")), (LEGS, ("thigh", "shin"))):
        bones += [(kind, at[limb[n + 1]] - at[limb[n]]) for limb in limbs.values() for n, kind in enumerate(kinds)]
    bones += [("foot", at[name] - at[f"{side_of(name)}_ankle"]) for name in EVERY_POINT.names[-6:]]
    table = [_KINDS[kind] for kind, _ in bones]
    bones.append(("face", at["head_top"] - head))
    table.append(_KINDS["face"]._replace(length=0.08))
    # People put these in slightly different places, which says little about the pose.
    for name, middle in (("neck", chest), ("mid_hip", seat), ("waist", 0.6 * seat + 0.4 * chest)):
        bones.append(("spine", at[name] - middle))
        table.append(_Kind(0.03, 1, 1, 0))
    factors = np.array([[spread * (kind in kinds) for kind in _KINDS] for kinds, spread in _BUILDS])
    groups = np.array([list(_KINDS).index(kind) for kind, _ in bones])
    main = np.array([EVERY_POINT.names.index(name) for name in JOINTS])
    return Body(EVERY_POINT, np.array([bone for _, bone in bones]), groups, np.array(table), factors.T @ factors, main)


@lru_cache(maxsize=32)
def body_of(skeleton: Skeleton) -> Body:
    if skeleton.is_human:
        return _human()
    guide = examples_of(skeleton)[0]
    apart = np.abs(guide[:, None] - guide) / (3.3 * guide.std())
    costs = apart + 10  # The skeleton's own bones come first, and loose points are tied to their nearest.
    for a, b in skeleton.bones:
        costs[a, b] = costs[b, a] = apart[a, b] + 1
    starts, ends = minimum_spanning_tree(costs).nonzero()
    names = skeleton.names
    pairs = [(names[a], names[b]) for a, b in zip(starts, ends, strict=True)]
    groups = np.unique(
        [" ".join(min(sorted(pair), sorted(map(twin_of, pair)))) for pair in pairs], return_inverse=True
    )[1]
    if not skeleton.bones or groups.max() >= _MOST_GROUPS:
        groups *= 0
    table = np.array([_Kind(max(length, 0.03), 0.1, 13, 1) for length in apart[starts, ends]])
    points, builds = np.eye(len(guide)), 0.65**2 + 0.3**2 * np.eye(groups.max() + 1)
    main = np.unique(np.linspace(0, len(guide) - 1, len(JOINTS)).astype(np.intp))
    return Body(skeleton, points[ends] - points[starts], groups, table, builds, main)
