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


def _acting(
    arms: tuple[float, float, float, float], legs: tuple[float, float, float, float, float, float], **rest: float
) -> Pose:
    """(shoulder, elbow) for each arm and (hip, knee, foot) for each leg, the near one first."""
    return replace(Pose(), **_arms((*arms[:2], 0), (*arms[2:], 0)), **_legs(legs[:3], legs[3:]), **rest)


_PLANTED = (-6, 1, 0, 6, 2, 0)
_TIGHT = {"near_grip": 1.0, "far_grip": 1.0}

# What pose search starts with.
LIBRARY_POSES: dict[str, Pose] = {name: pose for name, pose in POSES.items() if name != "run"} | {
    "walk_1": _acting((-30, 14, 32, 24), (26, 4, -16, -20, 12, 26), hair=12),
    "walk_2": _acting((-8, 12, 10, 14), (2, 6, 0, 18, 56, 36), hair=8),
    "walk_3": _acting((28, 26, -20, 10), (-22, 12, 26, 24, 4, -16), hair=12),
    "walk_4": _acting((6, 16, 4, 10), (22, 58, 36, -2, 6, 0), hair=8),
    "run_1": POSES["run"],
    "run_2": _acting((-16, 88, 14, 92), (30, 104, 80, 12, 28, -6), turn=10, head=-8, hair=36, mouth=0.5, **_TIGHT),
    "run_3": _acting((48, 98, -48, 72), (66, 70, 0, -24, 50, 80), turn=12, head=-10, hair=42, mouth=0.5, **_TIGHT),
    "leap": _acting((-96, -8, 108, 8), (-46, 16, 100, 74, 12, -20), hair=50, skirt=16, **_LAUGH),
    "kick": _acting((-62, 40, 30, 110), (4, 4, -2, 88, 6, -56), x=0.42, lean=-14, hair=-10, mouth=0.7, **_TIGHT),
    "punch": _acting((-36, 128, 90, 2), (-26, 4, 10, 42, 40, 0), y=0.55, lean=8, hair=20, mouth=0.6, **_TIGHT),
    "point": _acting((-42, 78, 96, 2), _PLANTED, lean=-2, mouth=0.5),
    "arms_out": _acting((-88, 0, 88, 0), (-12, 0, 0, 12, 0, 0), near_grip=0, far_grip=0),
    "arms_up": _acting((-140, -14, 136, 16), _PLANTED, near_grip=0, far_grip=0, **_LAUGH),
    "hands_on_hips": _acting((-48, 88, 48, -88), (-10, 0, 0, 10, 0, 0), head=-4, **_TIGHT),
    "shrug": _acting((-30, -92, 30, 92), _PLANTED, head=10, near_grip=0, far_grip=0),
    "think": _acting((14, 142, 10, -50), _PLANTED, head=8, near_grip=0.8),
    "reach": _acting((-30, 6, 140, 8), (-18, 20, 50, 0, 0, 28), lean=4, head=-14, far_grip=0),
    "balance": _acting((-96, 0, 70, 0), (-48, 12, 96, 30, 0, -30), turn=30, head=-20, hair=-6),
    "kneel": _acting((16, 50, 30, 30), (-4, 86, 150, 86, 88, 0), y=0.62),
    "sit_chair": _acting((14, 46, 22, 40), (82, 84, 0, 86, 82, 0), x=0.42, y=0.6),
    "sit_wave": _acting((-14, 4, 84, 74), (80, 70, 6, 86, 92, 10), x=0.42, y=0.6, far_grip=0, mouth=0.8),
    "sit_floor": _acting((-22, -2, 26, 30), (76, 4, -50, 80, 8, -48), x=0.36, y=0.68, turn=-12, head=8),
    "sit_knees_up": _acting((44, 34, 52, 30), (104, 96, 14, 110, 100, 14), x=0.4, y=0.68, turn=-14, lean=16),
    "lie_back": _acting((-10, 4, 10, 4), (-2, 2, 30, 2, 4, 30), turn=-90, eyes=0),
    "lie_knee_up": _acting((-14, 4, 120, 60), (0, 2, 30, 52, 104, 80), turn=-90, head=6),
    "lie_front": _acting((60, 104, 70, 100), (-2, 70, 130, 2, 20, 90), turn=88, lean=-16, head=-24, mouth=0.4),
    "fall": _acting((-70, 30, 112, 24), (26, 44, 30, 52, 24, 0), turn=-42, hair=-24, mouth=1, near_grip=0, far_grip=0),
}
