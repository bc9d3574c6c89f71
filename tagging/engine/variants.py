"""The sample character in other colours, poses and moods, with the tags that are true of each drawing."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from animestudio.character import POSES, Look, draw_character, landmarks
from animestudio.character.look import Colour, Tone
from tagging.engine.squares import Pixels

SIZE = (448, 448)
_HAIR = {
    "purple_hair": (150, 138, 218),
    "blonde_hair": (246, 214, 120),
    "red_hair": (220, 84, 76),
    "blue_hair": (92, 150, 230),
    "green_hair": (112, 190, 130),
    "black_hair": (78, 74, 92),
}
_SKIRTS = {"teal_skirt": (50, 132, 146), "red_skirt": (190, 60, 72), "navy_skirt": (54, 66, 124)}
_RIBBONS = {"red_ribbon": (255, 116, 104), "yellow_ribbon": (255, 212, 80), "blue_ribbon": (96, 160, 250)}
_POSES = {"standing": "stand", "waving": "wave", "running": "run", "jumping": "jump", "crouching": "crouch"}
_FACES = {
    ("open_eyes", "closed_mouth"): (1.0, 0.0),
    ("open_eyes", "open_mouth"): (1.0, 0.9),
    ("closed_eyes", "open_mouth"): (0.0, 1.0),
}
_GROUPS = {
    "hair": _HAIR,
    "skirt": _SKIRTS,
    "ribbon": _RIBBONS,
    "clothing": ["skirt", "ribbon"],
    "moving": ["waving", "running", "jumping"],
    "still": ["standing", "crouching"],
    "framing": ["full_body", "upper_body"],
    "face": ["open_eyes", "closed_eyes", "open_mouth", "closed_mouth"],
}
LINKS = [(child, parent) for parent, children in _GROUPS.items() for child in children]


def variants(count: int) -> Iterator[tuple[str, Pixels, list[str]]]:
    """A file name, RGBA pixels and tags for each. The same count always gives the same drawings."""
    rng = np.random.default_rng(0)
    for number in range(1, count + 1):
        hair, skirt, ribbon, action = (str(rng.choice(list(each))) for each in (_HAIR, _SKIRTS, _RIBBONS, _POSES))
        face, (eyes, mouth) = list(_FACES.items())[rng.integers(len(_FACES))]
        pose = POSES[_POSES[action]].towards(POSES["stand"], 0.2 * rng.random())
        pose = replace(pose, eyes=eyes, joy=1, mouth=mouth, head=pose.head + rng.uniform(-8, 8))
        tags = [hair, skirt, ribbon, *face]
        if rng.random() < 0.35:
            pose = replace(pose, scale=rng.uniform(1.6, 1.8))
            nose = np.array(landmarks(pose, SIZE)["head"]) / SIZE
            pose = replace(pose, x=pose.x + 0.5 - nose[0], y=pose.y + 0.3 - nose[1])
            tags += ["upper_body", action]
        else:
            pose = replace(pose, x=pose.x + rng.uniform(-0.1, 0.1), scale=rng.uniform(0.85, 1))
            tags += ["full_body", action]
        shine = _mixed(_HAIR[hair], (255, 255, 255), 0.55)
        colours = {"hair": _HAIR[hair], "uniform": _SKIRTS[skirt], "ribbon": _RIBBONS[ribbon]}
        hair_tone, uniform, bow = (Tone(lit, _mixed(lit, (40, 24, 80), 0.35)) for lit in colours.values())
        pixels = draw_character(pose, SIZE, look=Look(hair=hair_tone, hair_shine=shine, uniform=uniform, ribbon=bow))
        yield f"variant_{number:04}.png", np.ascontiguousarray(pixels[:, :: rng.choice([1, -1])]), tags


def _mixed(colour: Colour, other: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(colour, other, strict=True))
    return red, green, blue
