"""Poses and the bones they move.

The figure is drawn in its own units, about 1000 tall, with the hips at the origin. She faces screen right in
three-quarter view, so her near side is on the left of the picture.
"""

from dataclasses import astuple, dataclass
from typing import NamedTuple

from .curves import Frame

UPPER_ARM, FOREARM = 116.0, 110.0
THIGH, SHIN = 214.0, 222.0
WAIST = -82.0
UNITS_PER_CANVAS = 1200.0


@dataclass(frozen=True)
class Pose:
    """Angles are in degrees. A positive one moves the part forward (to screen right) unless noted."""

    x: float = 0.5  # The hips, in fractions of the canvas.
    y: float = 0.52
    scale: float = 1.0  # At 1 she stands about 0.87 of the canvas height.
    turn: float = 0.0  # The whole body about the hips, clockwise.
    lean: float = 0.0  # The chest about the waist.
    head: float = 0.0
    near_shoulder: float = -21.0
    near_elbow: float = 6.0
    near_wrist: float = -22.0
    near_grip: float = 0.3  # 0 is a spread hand, 1 a fist.
    far_shoulder: float = 18.0
    far_elbow: float = 3.0
    far_wrist: float = 12.0
    far_grip: float = 0.3
    near_hip: float = -4.0
    near_knee: float = 3.0  # Knees fold backward.
    near_foot: float = 0.0  # Toes down from level, whatever the leg does, so that planting a foot is easy.
    far_hip: float = 3.0
    far_knee: float = 3.0
    far_foot: float = 0.0
    hair: float = 0.0  # Hair and cloth trail backward.
    skirt: float = 0.0
    eyes: float = 1.0  # 0 is shut, 1 open.
    joy: float = 0.0  # At 1, shut eyes arch upward in a laugh.
    mouth: float = 0.0  # 0 is a closed smile, 1 wide open.

    def towards(self, other: "Pose", t: float) -> "Pose":
        """The pose a fraction `t` of the way to `other`. Values the two share are kept exactly."""
        if t == 1:
            return other
        return Pose(*(a + (b - a) * t for a, b in zip(astuple(self), astuple(other), strict=True)))


class Limb(NamedTuple):
    """Shoulder, elbow and wrist, or hip, knee and ankle. Each bone runs down its frame's y axis."""

    upper: Frame
    lower: Frame
    end: Frame


class Skeleton(NamedTuple):
    """Bones in figure units."""

    chest: Frame
    neck: Frame
    head: Frame
    near_arm: Limb
    far_arm: Limb
    near_leg: Limb
    far_leg: Limb

    def joints(self) -> dict[str, Frame]:
        joints = {"hips": Frame(), "waist": self.chest, "neck": self.neck, "head": self.head}
        for side, arm, leg in (("near", self.near_arm, self.near_leg), ("far", self.far_arm, self.far_leg)):
            for name, frame in zip(("shoulder", "elbow", "wrist", "hip", "knee", "ankle"), (*arm, *leg), strict=True):
                joints[f"{side}_{name}"] = frame
        return joints


def _arm(socket: Frame, shoulder: float, elbow: float, wrist: float) -> Limb:
    upper = socket.child(0, 0, -shoulder)
    lower = upper.child(0, UPPER_ARM, -elbow)
    return Limb(upper, lower, lower.child(0, FOREARM, -wrist))


def _leg(x: float, hip: float, knee: float, foot: float) -> Limb:
    upper = Frame(x, 0, -hip)
    lower = upper.child(0, THIGH, knee)
    return Limb(upper, lower, lower.child(0, SHIN, foot - lower.angle))


def build_skeleton(pose: Pose) -> Skeleton:
    chest = Frame(0, WAIST, pose.lean)
    neck = chest.child(0, -172, pose.head)
    return Skeleton(
        chest=chest,
        neck=neck,
        head=neck.child(0, -101, scale=1.08),
        near_arm=_arm(chest.child(-54, -121), pose.near_shoulder, pose.near_elbow, pose.near_wrist),
        far_arm=_arm(chest.child(48, -121), pose.far_shoulder, pose.far_elbow, pose.far_wrist),
        near_leg=_leg(-29, pose.near_hip, pose.near_knee, pose.near_foot),
        far_leg=_leg(31, pose.far_hip, pose.far_knee, pose.far_foot),
    )


def placement(pose: Pose, size: tuple[int, int]) -> Frame:
    """Takes figure units to canvas pixels."""
    width, height = size
    return Frame(pose.x * width, pose.y * height, pose.turn, pose.scale * height / UNITS_PER_CANVAS)
