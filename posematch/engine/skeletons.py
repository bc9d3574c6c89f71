"""Which points a figure has, and the built-in human layouts.

A pose is (points, 3): x and y in picture pixels, and COCO's flag. Left and right are always the figure's own.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from animestudio.refusals import RefusedError

Floats = NDArray[np.float64]
Shapes = NDArray[np.complex128]  # x + iy, so that a product is a turn and a scale
Flags = NDArray[np.bool_]
Indices = NDArray[np.intp]

SKIPPED, HIDDEN, VISIBLE = 0, 1, 2
MOST_POINTS = 150
FEWEST_PLACED = 3
FARTHEST = 1e6
HUMAN = "human"

_SIDES = {"left": "right", "right": "left"}
_SPELLINGS = {"l": "left", "r": "right", "midhip": "mid_hip", "pelvis": "mid_hip"}


class PoseError(RefusedError):
    """With a message fit to show."""


def _both(*joints: str) -> tuple[str, ...]:
    return tuple(f"{side}_{joint}" for joint in joints for side in _SIDES)


def _chain(side: str, *joints: str) -> tuple[str, ...]:
    return tuple(f"{side}_{joint}" for joint in joints)


FACE = ("nose", *_both("eye", "ear"))
JOINTS = _both("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
HUMAN_POINTS = (*FACE, *JOINTS, "head_top", "neck", "waist", "mid_hip", *_both("big_toe", "small_toe", "heel"))
ARMS = {side: _chain(side, "shoulder", "elbow", "wrist") for side in _SIDES}
LEGS = {side: _chain(side, "hip", "knee", "ankle") for side in _SIDES}
_BETWEEN = {"neck": _both("shoulder"), "mid_hip": _both("hip")}


def point_name(text: str) -> str:
    """One spelling for "Left shoulder", "L_Shoulder" and "LShoulder"."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])|^([LR])(?=[A-Z][a-z])", r"\1 ", text).lower())
    return "_".join(_SPELLINGS.get(word, word) for word in words)


def side_of(name: str) -> str:
    return next((word for word in name.split("_") if word in _SIDES), "")


def twin_of(name: str) -> str:
    return "_".join(_SIDES.get(word, word) for word in name.split("_"))


@dataclass(frozen=True)
class Skeleton:
    key: str
    name: str
    points: tuple[str, ...]
    bones: tuple[tuple[int, int], ...]
    guide: tuple[tuple[float, float], ...] = ()  # A typical pose. The built-in layouts use the mannequin's.

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(map(point_name, self.points))

    @cached_property
    def is_human(self) -> bool:
        return set(JOINTS) <= set(self.names)

    @property
    def family(self) -> str:
        """Skeletons of one family are searched together."""
        return HUMAN if self.is_human else self.key

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.names)}

    @cached_property
    def twins(self) -> Indices:
        """For each point, the one on the other side, or else itself."""
        return np.array([self._places.get(twin_of(name), place) for place, name in enumerate(self.names)])

    def convert(self, poses: Floats, other: "Skeleton") -> Floats:
        """(..., points, 3) in another layout. The neck and mid-hip lie between their two sides where not given."""
        padded = np.concatenate([poses, np.zeros((*poses.shape[:-2], 1, 3))], -2)
        converted: Floats = padded[..., [self._places.get(name, -1) for name in other.names], :]
        for name, pair in _BETWEEN.items() if self.is_human and other is not EVERY_POINT else ():
            if name in other.names and name not in self.names:
                ends = poses[..., [self._places[end] for end in pair], :]
                flag = ends[..., 2:].min(-2)
                converted[..., other.names.index(name), :] = np.concatenate(
                    [ends[..., :2].mean(-2) * (flag > 0), flag], -1
                )
        return converted

    @cached_property
    def limbs(self) -> list[list[int]]:
        """Runs of points that swing freely, each from the trunk outwards."""
        if self.is_human:
            runs = [*ARMS.values(), *((*leg, f"{side}_big_toe") for side, leg in LEGS.items())]
            return [[self.names.index(name) for name in run if name in self.names] for run in runs]
        beside = [{a + b - point for a, b in self.bones if point in (a, b)} for point in range(len(self.points))]
        limbs = []
        for run in ([point] for point, others in enumerate(beside) if len(others) == 1):
            while len(beside[run[-1]]) <= 2 and (onward := beside[run[-1]] - set(run)):
                run.append(onward.pop())
            if len(run) > 2 and len(beside[run[-1]]) > 2:
                limbs.append(run[::-1])
        return limbs


def _layout(key: str, name: str, points: Sequence[str], *runs: Sequence[str]) -> Skeleton:
    runs = (*runs, *ARMS.values(), *LEGS.values())
    bones = tuple((points.index(a), points.index(b)) for run in runs for a, b in pairwise(run))
    return Skeleton(key, name, tuple(points), bones)


_BROW = ("left_ear", "left_eye", "nose", "right_eye", "right_ear")
_YOKE, _BELT = ("left_shoulder", "neck", "right_shoulder"), ("left_hip", "mid_hip", "right_hip")
_OPENPOSE_TOP = ("nose", "neck", *ARMS["right"], *ARMS["left"])
_OPENPOSE_REST = (*LEGS["right"], *LEGS["left"], "right_eye", "left_eye", "right_ear", "left_ear")
_FEET = [_chain(side, "big_toe", "small_toe", "heel") for side in _SIDES]

FIGURE = _layout(
    "figure",
    "Figure, 19 points",
    (
        *("head_top", "nose", "neck", "waist", "mid_hip", *ARMS["right"], *ARMS["left"]),
        *(*LEGS["right"], "right_big_toe", *LEGS["left"], "left_big_toe"),
    ),
    *(("head_top", "nose", "neck", "waist", "mid_hip"), _YOKE, _BELT),
    *(_chain(side, "ankle", "big_toe") for side in _SIDES),
)
COCO = _layout(
    "coco17",
    "COCO, 17 points",
    (*FACE, *JOINTS),
    *(_BROW, ("left_shoulder", "right_shoulder", "right_hip", "left_hip", "left_shoulder"), _both("eye")),
    *(_chain(side, "ear", "shoulder") for side in _SIDES),
)
OPENPOSE = _layout(
    "openpose18",
    "OpenPose, 18 points",
    (*_OPENPOSE_TOP, *_OPENPOSE_REST),
    *(_BROW, _YOKE, ("nose", "neck"), ("left_hip", "neck", "right_hip")),
)
BODY_25 = _layout(
    "body25",
    "OpenPose, 25 points",
    (*_OPENPOSE_TOP, "mid_hip", *_OPENPOSE_REST, *_FEET[0], *_FEET[1]),
    *(_BROW, _YOKE, _BELT, ("nose", "neck", "mid_hip")),
    *(_chain(side, "heel", "ankle", "big_toe", "small_toe") for side in _SIDES),
)
EVERY_POINT = _layout(HUMAN, "People", HUMAN_POINTS)
LAYOUTS = {layout.key: layout for layout in (FIGURE, COCO, OPENPOSE, BODY_25)}


def shapes_of(poses: Floats) -> tuple[Shapes, Flags]:
    """The points as complex numbers, and which of them were placed."""
    placed = poses[..., 2] > SKIPPED
    return (poses[..., 0] + 1j * poses[..., 1]) * placed, placed


def pose_of(shape: Shapes, flags: Floats | Flags | int = VISIBLE) -> Floats:
    return np.stack([shape.real, shape.imag, np.broadcast_to(flags, shape.shape)], -1).astype(float)


def centred(shapes: Shapes, weights: Floats | Flags) -> Shapes:
    middle = (shapes * weights).sum(-1, keepdims=True) / np.maximum(weights.sum(-1, keepdims=True), 1e-9)
    return np.asarray(shapes - middle)


def has_shape(poses: Floats) -> Flags:
    """Whether each pose has enough points, far enough apart, to be compared."""
    shapes, placed = shapes_of(poses)
    spread = np.abs(centred(shapes, placed) * placed).max(-1, initial=0)
    return np.asarray((placed.sum(-1) >= FEWEST_PLACED) & (spread > 1e-6))


def check_shape(pose: Floats) -> None:
    count = int((pose[:, 2] > SKIPPED).sum())
    if count < FEWEST_PLACED:
        raise PoseError(f"A pose needs at least {FEWEST_PLACED} points, and this has {count}.")
    if not has_shape(pose):
        raise PoseError("All the points are in one place.")


def check_names(points: Sequence[str]) -> None:
    names = [point_name(point) for point in points]
    if not FEWEST_PLACED <= len(names) <= MOST_POINTS:
        raise PoseError(f"A skeleton has {FEWEST_PLACED} to {MOST_POINTS} points, and this has {len(names):,}.")
    for place, (point, name) in enumerate(zip(points, names, strict=True)):
        if not 0 < len(name) <= len(point) + 20 <= 80:
            raise PoseError(f"Point {place + 1} needs a name of 1 to 60 letters.")
        if name in names[:place]:
            raise PoseError(f"Two points are called “{point}”.")
