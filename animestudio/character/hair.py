"""The hair and its bow, in the head's coordinates."""

from functools import partial

import numpy as np

from .curves import Frame, path, swing
from .look import Look
from .sketch import Sketch

_CROWN = path("M -92 14 C -116 -30 -104 -112 -18 -121 Q 4 -124 20 -119 C 84 -120 112 -60 98 8")
_FRINGE = path(
    "M 98 8 Q 92 -6 88 -18 Q 88 -2 82 12 C 78 -10 70 -32 60 -48 Q 60 -30 54 -14 Q 46 -26 42 -42"
    "C 42 -20 36 0 24 16 Q 26 4 24 -6 Q 20 4 12 10 C 2 -8 -2 -30 -2 -52 Q -12 -34 -12 -10"
    "C -24 -18 -30 -32 -32 -46 Q -46 -28 -48 -4 Q -56 -14 -58 -26 Q -66 -4 -70 14 Q -82 2 -92 14"
)
FRINGE_SHADOW = np.vstack([_CROWN, _FRINGE + (-3, 10)])

_TIE = (-80.0, -92.0)
_PONYTAIL = path(
    "M -66 -100 C -84 -152 -160 -156 -186 -96 C -204 -54 -188 -14 -200 22 Q -206 40 -222 48 Q -202 52 -188 36"
    "C -188 70 -180 94 -196 126 Q -172 116 -163 92 Q -158 124 -168 152 C -130 124 -122 84 -126 52"
    "Q -120 66 -110 70 C -124 30 -112 -10 -112 -44 Q -106 -70 -84 -72 L -66 -100"
)


def _strands(pen: Sketch, *strands: str) -> None:
    for strand in strands:
        pen.line(path(strand))


def draw_back_hair(pen: Sketch, sway: float, look: Look) -> None:
    """The ponytail and the hair behind the neck. `sway` is in degrees clockwise."""
    lit, shade = look.hair
    tail = pen.on(lambda points: swing(points, _TIE, sway, 230))
    underside = path(
        "M -70 -96 C -100 -130 -140 -116 -150 -70 Q -146 -84 -138 -90 C -160 -40 -140 0 -160 56 Q -150 44 -146 30"
        "Q -142 70 -163 92 L -190 170 L -80 150 L -70 -96"
    )
    shine = path("M -122 -130 Q -160 -126 -178 -84 L -169 -92 L -171 -70 L -159 -96 L -154 -88 Q -146 -116 -122 -130")
    tail.form(
        _PONYTAIL,
        lit,
        (underside, shade),
        (path("M -180 -40 Q -178 10 -188 36 L -194 100 Q -166 50 -180 -40"), shade),
        (shine, look.hair_shine),
    )
    _strands(
        tail,
        "M -188 38 Q -178 10 -180 -34",
        "M -163 94 C -156 60 -168 20 -164 -24",
        "M -126 54 C -132 10 -126 -30 -128 -60",
        "M -96 -108 Q -128 -122 -142 -84",
    )
    nape = path(
        "M -92 0 C -94 40 -80 70 -58 92 Q -56 84 -54 80 Q -42 96 -26 100 L 50 98 Q 62 94 68 84 Q 70 92 68 98"
        "C 92 70 100 30 96 -10 L -92 0"
    )
    pen.form(nape, shade)
    _bow(pen.on(Frame(*_TIE, angle=-42 + sway / 5)), look)


def _bow(pen: Sketch, look: Look) -> None:
    for side in (1.0, -1.0):
        loop = pen.on(partial(np.multiply, (side, 1.0)))
        loop.form(
            path("M 0 -8 C 12 -34 38 -56 54 -50 C 66 -36 68 -8 58 4 Q 30 10 0 4 L 0 -8"),
            look.ribbon.lit,
            (path("M 0 -8 Q 20 -24 40 -26 Q 30 -16 26 -10 Q 50 -4 70 -14 L 60 20 L 0 20"), look.ribbon.shade),
        )
        loop.line(path("M 8 -10 Q 22 -22 38 -26"))
    pen.form(path("M -11 4 C -16 -26 16 -26 11 4"), look.ribbon.lit)


def draw_front_hair(pen: Sketch, sway: float, look: Look) -> None:
    lit, shade = look.hair
    cowlick = path("M 8 -116 C 4 -150 36 -172 66 -152 C 42 -158 22 -146 20 -116")
    pen.on(lambda points: swing(points, (14, -116), -sway / 2, 60)).form(cowlick, lit)
    side = path(
        "M -40 -126 C -70 -104 -84 -76 -84 -50 L -76 -62 L -74 -30 L -64 -52 L -58 -26 L -60 30 L -130 30 L -130 -126"
    )
    shine = path(
        "M -66 -72 Q -50 -84 -38 -86 L -36 -81 L -28 -88 Q 0 -92 14 -90 L 17 -84 L 22 -90 Q 56 -88 80 -72"
        "L 82 -60 L 72 -69 L 70 -58 L 60 -74 L 46 -76 L 42 -64 L 36 -77 L 20 -77 L 16 -64 L 10 -78 L -12 -77"
        "L -19 -63 L -21 -76 L -40 -72 L -48 -58 L -48 -70 L -66 -62"
    )
    partings = (
        "M -5 -40 Q -6 -62 2 -78 Q 0 -58 6 -20 L 12 12",
        "M -38 -30 Q -36 -54 -26 -68 Q -30 -48 -22 -16",
        "M 38 -10 Q 42 -40 38 -62 Q 46 -44 54 -14",
        "M 60 -44 L 56 -64 Q 80 -36 84 14",
    )
    pen.form(
        np.vstack([_CROWN, _FRINGE[1:]]),
        lit,
        (side, shade),
        *((path(parting), shade) for parting in partings),
        (shine, look.hair_shine),
    )
    _strands(
        pen,
        "M -2 -50 Q -2 -66 2 -80",
        "M -32 -44 Q -32 -58 -26 -72",
        "M 60 -47 Q 59 -58 54 -70",
        "M 18 -112 Q -4 -114 -20 -100",
        "M 22 -112 Q 40 -110 52 -98",
        "M -88 -8 Q -98 -40 -88 -72",
    )
    _side_lock(
        pen, "M -56 -44 C -64 0 -62 56 -44 104 Q -56 98 -62 86 Q -62 102 -58 116 C -84 76 -88 10 -78 -48", sway, look
    )
    _side_lock(pen, "M 84 -40 C 90 10 88 60 72 104 C 100 74 108 10 100 -40", sway, look)


def _side_lock(pen: Sketch, shape: str, sway: float, look: Look) -> None:
    edge = path(shape)
    lock = pen.on(lambda points: swing(points, (edge[0, 0], edge[0, 1]), sway / 4, 150))
    lock.fill(edge, look.hair.lit, (edge + (-13, 6), look.hair.shade))
    lock.contour(edge, 2.6)
