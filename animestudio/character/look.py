"""The character's colour model."""

# A Tone is immutable, so it is safe as a default.
# ruff: noqa: RUF009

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

    ink: Colour = (48, 32, 56)
    skin: Tone = Tone((255, 231, 214), (244, 190, 176))
    blush: Colour = (255, 196, 188)
    mouth: Tone = Tone((252, 150, 146), (184, 66, 84))
    eye_white: Tone = Tone((252, 251, 248), (208, 208, 232))
    iris: Tone = Tone((232, 142, 52), (146, 70, 46))
    pupil: Colour = (84, 38, 44)
    iris_glow: Colour = (255, 218, 116)
    hair: Tone = Tone((150, 138, 218), (106, 92, 178))
    hair_shine: Colour = (212, 208, 252)
    blouse: Tone = Tone((253, 248, 238), (208, 208, 230))
    uniform: Tone = Tone((50, 132, 146), (34, 90, 116))
    ribbon: Tone = Tone((255, 116, 104), (208, 72, 88))
    socks: Tone = Tone((78, 76, 112), (58, 54, 88))
    boots: Tone = Tone((182, 118, 82), (132, 78, 66))
    boot_shine: Colour = (236, 190, 146)
