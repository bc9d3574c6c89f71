"""A jointed figure in three dimensions. It gives the guide, the stick figures, and what is assumed of a human pose."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np
from scipy.sparse.csgraph import shortest_path

from posematch.engine.skeletons import EVERY_POINT, HUMAN_POINTS, Floats, Shapes, Skeleton, pose_of, shapes_of

# Degrees. Each limb has (forwards, outwards, bend), for the left and then the right.
_STANCES = {
    "Standing": (0, 0, (0, 24, 8), (0, 24, 8), (0, 6, 0), (0, 6, 0)),
    "From behind": (180, 0, (0, 24, 8), (0, 24, 8), (0, 6, 0), (0, 6, 0)),
    "Walking": (55, 2, (28, 8, 25), (-28, 8, 12), (-18, 2, 14), (26, 2, 8)),
    "Running": (55, 14, (55, 8, 95), (-55, 8, 80), (62, 2, 75), (-32, 2, 55)),
    "Arms up": (20, 0, (10, 140, 12), (10, 140, 12), (0, 8, 0), (0, 8, 0)),
    "Sitting": (55, 0, (15, 8, 50), (15, 8, 50), (88, 4, 88), (88, 4, 88)),
}


def _turned(points: Floats, degrees: Floats, a: int, b: int) -> Floats:
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    turned = np.array(np.broadcast_to(points, (len(degrees), 3)), float)
    turned[:, a], turned[:, b] = cos * turned[:, a] - sin * turned[:, b], sin * turned[:, a] + cos * turned[:, b]
    return turned


def _posed(yaw: Floats, lean: Floats, limbs: Floats, look: Floats, build: Floats) -> Shapes:
    """`limbs` is (poses, 4, 3) and `build` scales (head, width, arms, legs). She faces +z, with y down."""
    head, width, arms, legs = build.T[:, :, None]

    def upper(offset: Floats) -> Floats:
        return _turned(offset, -lean, 1, 2)

    at = {"mid_hip": np.zeros((len(yaw), 3)), "neck": upper(np.array([0, -0.3, 0]))}
    at["waist"] = 0.4 * at["neck"]
    face: dict[str, tuple[float, ...]] = {"head_top": (0, -0.075, 0), "nose": (0, 0.018, 0.06)}
    for place, (side, sign) in enumerate((("left", 1), ("right", -1))):
        face |= {f"{side}_eye": (0.026 * sign, -0.008, 0.05), f"{side}_ear": (0.058 * sign, 0.005, 0)}

        def bone(length: Floats, forwards: Floats, outwards: Floats, sign: int = sign) -> Floats:
            return _turned(_turned(length * [0, 1, 0], forwards, 1, 2), -sign * outwards, 0, 1)

        forwards, outwards, bend = limbs[:, place].T
        shoulder = at["neck"] + width * [0.1 * sign, 0.012, 0]
        elbow = shoulder + upper(bone(0.165 * arms, forwards, outwards))
        wrist = elbow + upper(bone(0.15 * arms, forwards + bend, outwards))
        forwards, outwards, bend = limbs[:, 2 + place].T
        hip = width * [0.058 * sign, 0, 0]
        knee = hip + bone(0.24 * legs, forwards, outwards)
        ankle = knee + bone(0.24 * legs, forwards - bend, outwards)
        joints = {"shoulder": shoulder, "elbow": elbow, "wrist": wrist, "hip": hip, "knee": knee, "ankle": ankle}
        foot = {"big_toe": (0.03, 0.05, 0.09), "small_toe": (0.065, 0.04, 0.07), "heel": (-0.025, 0.035, -0.025)}
        joints |= {
            name: ankle + _turned(np.array(to) * [sign, 1, 1], forwards - bend, 1, 2) for name, to in foot.items()
        }
        at |= {f"{side}_{name}": point for name, point in joints.items()}
    for name, offset in face.items():
        at[name] = at["neck"] + head * upper(_turned(np.add(offset, [0, -0.115, 0]), -look, 0, 2))
    seen = np.stack([_turned(at[name], -yaw, 0, 2) for name in HUMAN_POINTS], 1)
    return np.asarray(seen[..., 0] + 1j * seen[..., 1])


def random_poses(count: int, seed: int = 0) -> Shapes:
    """(count, every human point): upright figures of many builds, from all sides but mostly the front."""
    random = np.random.default_rng(seed)
    usual = np.array([(15, 22, 35)] * 2 + [(14, 6, 22)] * 2)
    spread = np.array([(45, 35, 40)] * 2 + [(32, 10, 35)] * 2)
    limbs = usual + spread * random.normal(size=(count, 4, 3)) * random.uniform(0.2, 1.3, (count, 1, 1))
    limbs[..., 1:] = np.abs(limbs[..., 1:])
    limbs[random.random(count) < 0.1, 2:] += (65, 0, 60)  # seated
    build = np.exp(random.normal(size=(count, 4)) * (0.3, 0.15, 0.12, 0.2) + (0.15, 0, 0, -0.1))
    yaw, lean, look = random.normal(size=(3, count)) * [[75], [12], [20]]
    return _posed(yaw, lean + 4, limbs, look, build)


@cache
def stances() -> dict[str, Shapes]:
    yaw, lean, *limbs = (np.array(column, float) for column in zip(*_STANCES.values(), strict=True))
    build = np.tile([1.25, 1.1, 1, 0.95], (len(yaw), 1))
    shapes = dict(zip(_STANCES, _posed(yaw, lean, np.stack(limbs, 1), 0 * yaw, build), strict=True))
    return shapes | {"Lying": -1j * shapes["Standing"]}


def guide_of(skeleton: Skeleton, stance: str = "Standing") -> Floats:
    """A typical pose of any skeleton."""
    if skeleton.guide:
        return pose_of(np.array(skeleton.guide) @ np.array([1, 1j]))
    return EVERY_POINT.convert(pose_of(stances()[stance]), skeleton)


@lru_cache(maxsize=32)
def examples_of(skeleton: Skeleton) -> Shapes:
    """(examples, points): what is known of a skeleton before anything has been landmarked."""
    if skeleton.guide:
        return shapes_of(guide_of(skeleton))[0][None]
    return shapes_of(EVERY_POINT.convert(pose_of(random_poses(600)), skeleton))[0]


def diagram(count: int, bones: Sequence[tuple[int, int]]) -> tuple[tuple[float, float], ...]:
    """Places for a new skeleton's points, as far apart as the bones between them (by stress majorisation)."""
    joined = np.zeros((count, count))
    for a, b in bones:
        joined[a, b] = 1
    steps = np.minimum(shortest_path(joined, directed=False), max(np.sqrt(count), 6)) + np.eye(count)
    places = np.exp(2j * np.pi * np.arange(count) / count) * np.sqrt(count)
    for _ in range(200 if bones else 0):
        apart = places[:, None] - places
        places = ((places + steps * apart / (np.abs(apart) + 1e-9)) / steps**2).sum(1) / (steps**-2).sum(1)
    return tuple((float(place.real), float(place.imag)) for place in places)
