"""A hand, hanging from its wrist at the origin with the thumb on the right."""

import numpy as np

from .curves import Frame, Points, mix, path, spline
from .look import Look
from .sketch import Sketch

# From the little finger to the index: the knuckle, the length and the angle when spread.
_FINGERS = ((-14.5, 36, 27, 26), (-5.5, 41, 34, 10), (4, 43, 37, -2), (13.5, 41, 33, -16))
_THUMB_OPEN = path("M 11 5 C 20 10 26 16 31 22 Q 37 26 41 31 C 44 37 37 40 32 35 Q 24 32 17 28")
_THUMB_SHUT = path("M 11 5 C 20 9 25 18 24 27 Q 22 38 8 38 C 0 37 1 29 8 28 Q 13 27 13 21")
_LINE = 2.1


def _finger(x: float, y: float, length: float, spread: float, grip: float) -> Points:
    # In a fist the fingers fold back over the palm, so their lines start higher and their ends level out.
    y -= (y - 27) * grip**2
    reach = length * (1 - grip**2) + (15 + 0.2 * length) * grip**2
    curl = 14 * grip * (1 - grip)
    half = 4 + grip
    knots = [
        (-4.8, 0),
        (-4.8, reach / 2),
        (curl - half, reach - 4),
        (curl, reach),
        (curl + half, reach - 4),
        (4.8, reach / 2),
        (4.8, 0),
    ]
    return Frame(x, y, spread * (1 - grip) ** 4)(spline(*knots))


def draw_hand(pen: Sketch, grip: float, look: Look) -> None:
    grip = min(max(grip, 0.0), 1.0)
    fingers = [_finger(x, y, length, spread, grip) for x, y, length, spread in _FINGERS]
    heel = path("M -11 -8 C -11 8 -20 16 -19 27")
    outline = np.vstack([heel, *fingers, path("M 18 27 Q 16 14 11 -8")])
    shadow = path("M -30 -10 L 20 -10 L 20 8 Q 0 8 -8 16 Q -12 26 -12 36 L -30 40")
    pen.form(outline, look.skin.lit, (shadow, look.skin.shade), width=_LINE)
    thumb = mix(_THUMB_OPEN, _THUMB_SHUT, grip**1.3)
    pen.fill(np.vstack([thumb, (8, 18)]), look.skin.lit)
    pen.contour(thumb, _LINE)
