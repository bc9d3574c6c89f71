"""Arms and legs. Each is one contour wrapped round both of its bones, so joints show no seam."""

from collections.abc import Sequence

import numpy as np

from .curves import Points, bezier, mix, normals, part, path, ramp, spline, untangle
from .hands import draw_hand
from .look import Look
from .skeleton import FOREARM, Limb
from .sketch import Sketch

# Rows of (place along the limb, left edge, right edge). The middle joint is at 1 and the far end at 2.
_LEG = (
    (0, -35, 35),
    (0.4, -36, 37),
    (0.75, -29, 30),
    (1, -22, 24),
    (1.12, -23, 21),
    (1.34, -27, 19),
    (1.7, -16, 14),
    (2, -13, 13),
)
_SLEEVE = (
    (0, -22, 22),
    (0.35, -24, 23),
    (1, -20, 20),
    (1.35, -25, 24),
    (1.64, -29, 28),
    (1.78, -25, 24),
    (1.86, -15, 15),
)
_PLACES = np.unique(np.round(np.r_[0:2.001:0.03, 0.9:1.1:0.01], 3))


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
    pen.on(leg.lower).line(path("M 8 -10 Q 13 2 7 13"), 1.7)
    shin = pen.on(leg.lower)
    shin.form(
        path("M -28 52 Q -2 62 21 52 Q 21 100 16 150 L -18 150 C -22 112 -32 84 -28 52"),
        look.socks.lit,
        (path("M -40 40 L -12 40 Q -16 100 -4 160 L -40 160"), look.socks.shade),
        (path("M -40 58 Q -2 74 30 58 L 30 64 Q -2 80 -40 64"), look.blouse.lit),
    )
    _boot(pen, leg, look)


def _slimmed(points: Points) -> Points:
    """The toes point a little toward the viewer, which shortens the foot."""
    return points - ramp(points[:, :1], 16, 80) * (9, 0)


def _boot(pen: Sketch, leg: Limb, look: Look) -> None:
    shaft = leg.end.child(0, 0, leg.lower.angle - leg.end.angle)
    boot = pen.on(lambda points: mix(shaft(points), leg.end(points), ramp(points[:, 1:], -26, 22))).on(_slimmed)
    lit, shade = look.boots
    boot.form(
        path(
            "M -24 -76 C -22 -40 -17 -20 -19 -2 C -26 14 -27 30 -24 44 L 10 54 Q 50 62 68 50"
            "C 72 30 52 24 40 18 C 24 8 18 -2 18 -18 Q 19 -50 22 -76"
        ),
        lit,
        (path("M -40 -80 L 30 -80 L 30 -60 L -6 -52 Q -8 -20 -4 0 C -12 30 10 44 74 44 L 70 70 L -40 70"), shade),
        (path("M 40 26 Q 56 28 60 38 Q 48 36 40 26"), look.boot_shine),
    )
    boot.form(
        path("M -25 40 Q 0 43 14 48 Q 48 57 70 47 L 70 55 Q 48 66 14 58 L 2 52 L 1 57 L -24 53 L -25 40"),
        look.socks.shade,
    )
    for lace in ("M 6 -40 L 18 -42", "M 5 -26 L 17 -28", "M 6 -11 L 18 -15", "M 11 4 L 22 -2", "M 38 18 Q 24 26 24 44"):
        boot.line(path(lace), 2.6)
    boot.form(
        path("M -24 -90 Q 0 -82 21 -90 Q 27 -82 26 -70 Q 0 -58 -28 -70 Q -30 -82 -24 -90"),
        look.blouse.lit,
        (path("M -40 -100 L -12 -100 L -12 -50 L -40 -50"), look.blouse.shade),
    )


def draw_arm(pen: Sketch, arm: Limb, grip: float, look: Look, *, near: bool) -> None:
    draw_hand(pen.on(arm.end.child(0, 0, scale=0.95)), grip, look)
    tube = _Tube(arm, _SLEEVE)
    left, right = tube.edge(0), tube.edge(1)
    cap = bezier(right[0], arm.upper((22, -28)), arm.upper((-22, -28)), left[0])
    outline = np.vstack([left, right[::-1], cap])
    shadow = np.vstack([arm.upper((-20, -18)), tube.shadow(0.3)])
    if near:
        # The line stops short on the body's side of the shoulder, so the sleeve grows out of the blouse.
        pen.fill(outline, look.blouse.lit, (shadow, look.blouse.shade))
        pen.contour(np.vstack([part(cap, 0.15, 1), left, part(right, 0.06, 1)[::-1]]), taper=0.03)
    else:
        pen.form(outline, look.blouse.lit, (shadow, look.blouse.shade))
    # The creases stay on one side however the elbow bends, so that they never jump between frames.
    elbow = pen.on(arm.lower.child(0, 0, (arm.upper.angle - arm.lower.angle) / 2))
    for crease in ("M 20 -2 Q 10 2 3 13", "M 20 -8 Q 14 -9 9 -7"):
        elbow.line(path(crease), 1.6)
    forearm = pen.on(arm.lower.child(0, FOREARM))
    for gather in ("M -7 -18 Q -13 -30 -13 -44", "M 6 -18 Q 12 -26 12 -36"):
        forearm.line(path(gather), 1.6)
    forearm.form(
        path("M -18 -20 Q 0 -16 18 -20 L 16 2 Q 0 7 -16 2 L -18 -20"),
        look.uniform.lit,
        (path("M -20 -28 L -7 -28 L -7 12 L -20 12"), look.uniform.shade),
        (path("M -20 -9 Q 0 -4 20 -9 L 20 -5 Q 0 0 -20 -5"), look.blouse.lit),
    )
