"""The character's colour model."""

from dataclasses import dataclass
from typing import NamedTuple

Colour = tuple[int, int, int]


class Tone(NamedTuple):
    """A flat colour and its one cel shadow."""

    lit: Colour
    shade: Colour


@dataclass(frozen=True)
class Look:
    """RGB colours. None of the defaults is exact white, which means "empty" in a studio cel."""

    ink: Colour = (52, 30, 44)
    skin: Tone = Tone((255, 230, 211), (243, 187, 170))
    blush: Colour = (255, 190, 182)
    mouth: Tone = Tone((250, 140, 140), (172, 58, 78))
    eye_white: Tone = Tone((252, 251, 248), (205, 208, 230))
    iris: Tone = Tone((38, 168, 170), (22, 78, 108))
    iris_glow: Colour = (150, 236, 208)
    hair: Tone = Tone((244, 136, 88), (204, 88, 76))
    hair_shine: Colour = (255, 206, 152)
    blouse: Tone = Tone((253, 248, 238), (204, 205, 228))
    uniform: Tone = Tone((62, 104, 158), (42, 68, 120))
    ribbon: Tone = Tone((255, 208, 84), (230, 152, 58))
    socks: Tone = Tone((78, 76, 112), (58, 54, 88))
    boots: Tone = Tone((176, 110, 76), (126, 72, 62))
