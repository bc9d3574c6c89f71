"""The hair and its bow, in the head's coordinates."""

from functools import partial

import numpy as np

from .curves import Frame, Points, part, path, progress, swing
from .look import Look
from .sketch import Sketch

_CROWN = path("M -90 18 C -118 -26 -108 -112 -18 -123 Q 6 -126 22 -120 C 84 -122 114 -60 98 8")
_FRINGE = path(
    "M 98 8 Q 92 -6 88 -18 Q 88 -2 83 10 C 80 -10 72 -34 60 -54 Q 66 -26 58 -4 C 54 -20 46 -40 38 -56"
    "C 44 -26 38 0 24 18 Q 27 4 25 -10 Q 22 2 17 10 C 2 -6 -4 -34 -2 -60 C -12 -44 -16 -26 -13 -6"
    "C -26 -16 -33 -32 -34 -50 C -46 -36 -52 -18 -51 2 Q -58 -8 -60 -20 Q -66 -4 -70 14 Q -82 2 -90 18"
)
FRINGE_SHADOW = np.vstack([_CROWN, np.add(_FRINGE, (-3, 10))])

_TIE = (-80.0, -92.0)
_PONYTAIL = path(
    "M -66 -100 C -84 -152 -164 -158 -190 -96 C -208 -52 -190 -16 -202 16 Q -208 32 -222 38 Q -202 44 -188 28"
    "C -184 64 -184 88 -202 112 Q -176 106 -164 82 Q -160 116 -178 144 C -134 124 -124 84 -130 46"
    "Q -126 60 -116 66 C -128 30 -118 -10 -116 -44 Q -110 -70 -84 -72 L -66 -100"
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
        "Q -142 70 -164 82 L -190 170 L -80 150 L -70 -96"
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
        "M -189 31 Q -178 6 -180 -34",
        "M -164 86 C -156 60 -168 20 -164 -24",
        "M -129 50 C -136 10 -126 -30 -128 -60",
        "M -96 -108 Q -128 -122 -142 -84",
    )
    nape = path(
        "M -88 0 C -88 40 -72 84 -38 106 Q -38 100 -36 97 Q -28 106 -14 110 L 30 108 Q 44 104 50 96 Q 50 102 47 108"
        "C 86 84 100 30 96 -10 L -90 0"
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
    cowlick = path("M 16 -116 C 8 -148 40 -168 66 -146 C 42 -155 20 -144 23 -116")
    pen.on(lambda points: swing(points, (14, -116), -sway / 2, 60)).form(cowlick, lit)
    side = path("M -30 -128 C -72 -108 -88 -70 -84 -26 L -70 30 L -130 30 L -130 -128")
    shine = path(
        "M -70 -66 Q -56 -82 -40 -86 L -39 -80 L -30 -89 Q -6 -94 12 -92 L 15 -85 L 20 -92 Q 60 -90 84 -66"
        "L 74 -70 L 74 -60 L 62 -76 L 48 -80 L 46 -68 L 38 -81 L 22 -81 L 18 -66 L 11 -82 L -10 -81"
        "L -19 -66 L -19 -79 L -40 -74 L -50 -58 L -49 -71 Q -60 -68 -70 -66"
    )
    partings = (
        "M -6 -40 Q -6 -62 2 -78 Q 0 -30 17 12 L 0 10",
        "M -40 -30 Q -36 -54 -28 -70 Q -30 -34 -13 -6 L -30 -6",
        "M 36 -10 Q 42 -40 34 -68 Q 54 -40 60 -4",
        "M 60 -44 L 55 -68 Q 90 -36 86 14",
    )
    pen.form(
        np.vstack([_CROWN, _FRINGE[1:]]),
        lit,
        (side, shade),
        *((path(parting), shade) for parting in partings),
        (shine, look.hair_shine),
        width=2.4,
    )
    _strands(
        pen,
        "M -3 -52 Q -2 -68 3 -80",
        "M -34 -44 Q -33 -60 -27 -72",
        "M 62 -49 Q 59 -60 52 -72",
        "M 20 -114 Q -4 -116 -24 -100",
        "M 24 -114 Q 42 -110 52 -98",
        "M -88 0 Q -100 -36 -90 -72",
    )
    near_lock = path("M -56 -52 C -70 -4 -66 56 -42 96 Q -56 92 -64 78 Q -64 96 -58 110 C -88 76 -90 0 -72 -56")
    far_lock = path("M 80 -46 C 92 4 90 60 70 100 C 102 76 110 10 97 -50")
    _side_lock(pen, near_lock, part(near_lock, 0.75, 1), sway, look)
    _side_lock(pen, far_lock, part(far_lock, 0, 0.5), sway, look)


def _side_lock(pen: Sketch, edge: Points, left: Points, sway: float, look: Look) -> None:
    lock = pen.on(lambda points: swing(points, (edge[0, 0], edge[0, 1]), sway / 4, 150))
    # The shadow is a sliver that tapers to nothing at both ends of the lock's left edge.
    inner = left + np.outer(np.sin(np.pi * progress(left)), (8, 0))
    lock.fill(edge, look.hair.lit, (np.vstack([left, inner[::-1]]), look.hair.shade))
    lock.contour(edge, 2.5, taper=0.12)
