"""Named poses, and the key pairs of the sample project."""

from dataclasses import replace

from .skeleton import Pose

_STAND = Pose(lean=-2, head=5, near_hip=-5, near_knee=1, far_hip=2, far_knee=2, hair=4)
_FISTS = Pose(near_grip=1, far_grip=1, near_wrist=0, far_wrist=0)
_LAUGH = {"eyes": 0.0, "joy": 1.0, "mouth": 1.0}


def _arms(near: tuple[float, float, float], far: tuple[float, float, float]) -> dict[str, float]:
    """(shoulder, elbow, wrist) for each arm."""
    return _sides(("shoulder", "elbow", "wrist"), near, far)


def _legs(near: tuple[float, float, float], far: tuple[float, float, float]) -> dict[str, float]:
    """(hip, knee, foot) for each leg."""
    return _sides(("hip", "knee", "foot"), near, far)


def _sides(joints: tuple[str, ...], near: tuple[float, ...], far: tuple[float, ...]) -> dict[str, float]:
    names = [f"{side}_{joint}" for side in ("near", "far") for joint in joints]
    return dict(zip(names, near + far, strict=True))


POSES: dict[str, Pose] = {
    "stand": _STAND,
    "wave": replace(_STAND, lean=-4, head=-5, far_grip=0, mouth=0.8, **_arms((-22, 2, -26), (74, 82, 6))),
    "run": replace(
        _FISTS,
        turn=12,
        lean=4,
        head=-10,
        hair=42,
        skirt=14,
        mouth=0.5,
        **_arms((-58, 72, 0), (52, 102, 8)),
        **_legs((-22, 52, 84), (68, 74, 2)),
    ),
    "jump": replace(
        _FISTS,
        y=0.5,
        turn=-4,
        lean=-3,
        head=-4,
        near_grip=0,
        hair=36,
        skirt=8,
        **_LAUGH,
        **_arms((-62, -14, -16), (122, 22, 0)),
        **_legs((2, 88, 115), (34, 92, 85)),
    ),
    "crouch": replace(
        _FISTS,
        x=0.46,
        y=0.632,
        turn=14,
        lean=14,
        head=-20,
        hair=10,
        **_arms((-34, 44, 0), (54, 104, 0)),
        **_legs((66, 90, -14), (76, 90, -14)),
    ),
    "bow": Pose(
        x=0.45,
        turn=16,
        lean=24,
        head=2,
        hair=-8,
        skirt=-10,
        eyes=0,
        **_arms((34, 12, 0), (34, -26, 0)),
        **_legs((19, 0, -16), (21, 0, -16)),
    ),
}

_WAVE = replace(_STAND, y=0.535, far_grip=0, mouth=0.8, **_legs((-6, 1, 0), (5, 2, 0)))
_HOP = Pose(scale=0.95, near_grip=0, far_grip=0, mouth=0.6)
_CHEER = replace(_FISTS, y=0.535, **_LAUGH, **_legs((-8, 1, 0), (8, 2, 0)))

# One rubber sheet in-betweens each pair, so within a pair nothing crosses, and the face and fingers hold.
SAMPLE_SPANS: tuple[tuple[str, Pose, Pose], ...] = (
    (
        "Wave",
        replace(_WAVE, lean=-5, head=-6, hair=6, **_arms((-32, 6, -24), (80, 72, 12))),
        replace(_WAVE, lean=4, head=4, hair=20, skirt=3, **_arms((-36, 0, -32), (90, 44, -10))),
    ),
    (
        "Hop",
        replace(
            _HOP,
            x=0.46,
            y=0.585,
            lean=5,
            head=2,
            hair=6,
            **_arms((-36, 10, -16), (46, 12, 14)),
            **_legs((4, 22, 0), (22, 28, 0)),
        ),
        replace(
            _HOP,
            x=0.53,
            y=0.47,
            lean=-3,
            head=-5,
            hair=26,
            skirt=4,
            **_arms((-56, -10, -24), (78, 24, 20)),
            **_legs((-4, 42, 52), (30, 48, 36)),
        ),
    ),
    (
        "Cheer",
        replace(_CHEER, lean=4, head=3, hair=8, **_arms((-48, 34, 0), (76, 74, 0))),
        replace(_CHEER, lean=-6, head=-8, hair=24, skirt=-3, **_arms((-58, 22, -8), (108, 30, 0))),
    ),
)
