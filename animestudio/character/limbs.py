"""Arms and legs. Each is one contour wrapped round both of its bones, so joints show no seam."""

from collections.abc import Sequence

import numpy as np

from .curves import Points, bezier, mix, normals, path, ramp, spline, untangle
from .hands import draw_hand
from .look import Look
from .skeleton import Limb
from .sketch import Sketch

# Rows of (place along the limb, left edge, right edge). The middle joint is at 1 and the far end at 2.
_LEG = (
    (0, -35, 35),
    (0.35, -35, 36),
    (0.75, -26, 28),
    (1, -20, 23),
    (1.12, -22, 20),
    (1.34, -28, 19),
    (1.7, -16, 14),
    (2, -13, 13),
)
_SLEEVE = ((0, -22, 22), (0.4, -23, 22), (1, -22, 22), (1.4, -27, 26), (1.66, -29, 27), (1.8, -23, 22), (1.86, -15, 15))
_PLACES = np.unique(np.round(np.r_[0:2.001:0.04, 0.9:1.1:0.02], 3))


class _Tube:
    """A profile laid along a limb whose corner is rounded off."""

    def __init__(self, limb: Limb, profile: Sequence[tuple[float, float, float]]) -> None:
        root, joint, end = (frame.origin for frame in limb)
        rows = np.array(profile, dtype=np.float64)
        places = _PLACES[rows[-1, 0] >= _PLACES]
        past = places[:, None] - 1
        beyond = np.where(np.abs(past) < 0.1, (past + 0.1) ** 2 / 0.4, np.maximum(past, 0))
        self.spine = joint + (joint - root) * (past - beyond) + (end - joint) * beyond
        self.normals = normals(self.spine)
        # Places are stretched to figure units first, because a spline's handles depend on distances.
        self.left, self.right = (
            np.interp(places * 200, *spline(*(rows[:, [0, side]] * (200, 1))).T) for side in (1, 2)
        )

    def edge(self, across: float | Points) -> Points:
        """The line down the limb at `across`, from 0 on its left edge to 1 on its right."""
        return untangle(self.spine + self.normals * mix(self.left, self.right, across)[:, None])

    def shadow(self, across: float | Points) -> Points:
        return np.vstack([self.edge(-0.15), self.edge(across)[::-1]])


def draw_leg(pen: Sketch, leg: Limb, look: Look) -> None:
    tube = _Tube(leg, _LEG)
    outline = np.vstack([tube.edge(0), tube.edge(1)[::-1]])
    shadow = tube.shadow(np.interp(_PLACES, (0, 0.8, 1, 1.08, 1.3, 2), (0.35, 0.24, 0.3, 0.55, 0.3, 0.4)))
    under_skirt = leg.upper(path("M -50 -10 L -50 146 Q 0 136 50 112 L 50 -10"))
    pen.form(outline, look.skin.lit, (shadow, look.skin.shade), (under_skirt, look.skin.shade))
    if abs(leg.lower.angle - leg.upper.angle) < 40:
        pen.on(leg.lower).line(path("M 8 -10 Q 13 2 7 13"), 1.7)
    shin = pen.on(leg.lower)
    shin.form(
        path("M -27 52 Q -2 62 21 52 Q 20 100 16 150 L -19 150 C -24 110 -33 84 -27 52"),
        look.socks.lit,
        (path("M -40 40 L -12 40 Q -16 100 -4 160 L -40 160"), look.socks.shade),
        (path("M -40 58 Q -2 74 30 58 L 30 64 Q -2 80 -40 64"), look.blouse.lit),
    )
    _boot(pen, leg, look)


def _boot(pen: Sketch, leg: Limb, look: Look) -> None:
    shaft = leg.end.child(0, 0, leg.lower.angle - leg.end.angle)
    boot = pen.on(lambda points: mix(shaft(points), leg.end(points), ramp(points[:, 1:], -26, 22)))
    lit, shade = look.boots
    boot.form(
        path(
            "M -24 -76 C -22 -40 -17 -20 -19 -2 C -26 14 -27 30 -24 44 L 10 54 Q 50 62 68 50"
            "C 72 30 52 24 40 18 C 24 8 18 -2 18 -18 Q 19 -50 22 -76"
        ),
        lit,
        (path("M -40 -80 L 30 -80 L 30 -60 L -6 -52 Q -8 -20 -4 0 C -12 30 10 44 74 44 L 70 70 L -40 70"), shade),
        (path("M 40 26 Q 56 28 60 38 Q 48 36 40 26"), look.hair_shine),
    )
    boot.form(
        path("M -25 40 Q 0 43 14 48 Q 48 57 70 47 L 70 55 Q 48 66 14 58 L 2 52 L 1 57 L -24 53 L -25 40"),
        look.socks.shade,
    )
    for lace in ("M 6 -40 L 18 -42", "M 5 -26 L 17 -28", "M 6 -11 L 18 -15", "M 11 4 L 22 -2", "M 38 18 Q 24 26 24 44"):
        boot.line(path(lace), 2.6)
    boot.form(
        path("M -26 -94 Q 0 -86 23 -94 L 28 -68 Q 0 -56 -30 -68 L -26 -94"),
        look.blouse.lit,
        (path("M -40 -100 L -12 -100 L -12 -50 L -40 -50"), look.blouse.shade),
    )


def draw_arm(pen: Sketch, arm: Limb, grip: float, look: Look) -> None:
    draw_hand(pen.on(arm.end), grip, look)
    tube = _Tube(arm, _SLEEVE)
    left, right = tube.edge(0), tube.edge(1)
    cap = bezier(right[0], arm.upper((22, -28)), arm.upper((-22, -28)), left[0])
    pen.form(np.vstack([left, right[::-1], cap]), look.blouse.lit, (tube.shadow(0.3), look.blouse.shade))
    forearm = pen.on(arm.lower)
    for gather in ("M -7 100 Q -12 88 -12 74", "M 6 100 Q 11 92 11 82", "M -12 -6 Q 0 4 12 0"):
        forearm.line(path(gather), 1.7)
    forearm.form(
        path("M -18 98 Q 0 102 18 98 L 17 121 Q 0 126 -17 121 L -18 98"),
        look.uniform.lit,
        (path("M -20 90 L -7 90 L -7 130 L -20 130"), look.uniform.shade),
        (path("M -20 110 Q 0 115 20 110 L 20 114 Q 0 119 -20 114"), look.blouse.lit),
    )
