"""The sailor blouse and the pleated skirt."""

import numpy as np

from .curves import Frame, Points, bezier, mix, path, progress, ramp, rotate, swing
from .look import Look
from .skeleton import WAIST, Pose, Skeleton
from .sketch import DETAIL, Sketch

_PLEATS = 7


def _rib(across: float, angle: float, drop: float = 0.0) -> Points:
    """A fold from the waist over the hip to the hem. `across` runs from -1 at the back to 1 at the front."""
    bulge = 1 - across**2
    waist = np.array([41 * across, WAIST + 4])
    hip = np.array([62 * across, -30 + 16 * bulge])
    return np.vstack([waist, bezier(waist, hip, hip + rotate((0, 134 + drop), -angle))])


def draw_skirt(pen: Sketch, pose: Pose, look: Look) -> None:
    # The skirt fans out far enough to hold both thighs.
    thighs = (pose.near_hip, pose.far_hip)
    back = min(-23 - pose.skirt, min(thighs) - 8)
    front = max(23 - pose.skirt, max(thighs) + 14)
    places = np.sin(np.linspace(-1.25, 1.25, _PLEATS + 1)) / np.sin(1.25)
    folds = [(across, back + (front - back) * (across + 1) / 2) for across in places]
    lit, shade = look.uniform
    for index in range(_PLEATS):
        left, right = _rib(*folds[index], drop=4), _rib(*folds[index + 1], drop=-1)
        crease = np.vstack([left, mix(left, right, 0.3 * ramp(progress(left), 0.2, 1)[:, None])[::-1]])
        stripe = np.array(
            [mix(edge[-2], edge[-1], -t) for edge, t in ((left, 0), (right, 0), (right, 0.4), (left, 0.4))]
        )
        pen.form(
            np.vstack([left, right[::-1]]),
            shade if index < 2 else lit,
            (crease, shade),
            (stripe, look.blouse.shade if index < 2 else look.blouse.lit),
            width=2.1,
        )


def draw_blouse(pen: Sketch, bones: Skeleton, look: Look) -> None:
    """Drawn about the waist. The hem stays with the hips while the chest leans."""
    hips = Frame(0, WAIST)
    torso = pen.on(lambda points: mix(hips(points), bones.chest(points), ramp(points[:, 1:], 20, -50)))
    lit, shade = look.blouse
    torso.form(
        path(
            "M -18 -154 Q -40 -146 -58 -138 C -62 -100 -52 -60 -44 -30 Q -52 -12 -47 2 Q 0 18 47 2 Q 52 -10 46 -28"
            "C 48 -46 58 -62 57 -84 Q 54 -110 52 -138 Q 36 -146 18 -154"
        ),
        lit,
        (path("M -70 -150 L -30 -130 C -20 -90 -30 -50 -25 -16 Q 0 2 56 -10 L 56 30 L -70 30"), shade),
        (path("M -40 -124 Q -20 -84 14 -78 Q 44 -88 60 -122 L 20 -130"), shade),
    )
    for fold in ("M -24 6 Q -28 -10 -24 -26", "M 26 7 Q 32 -4 30 -18", "M 0 9 Q -2 0 0 -8"):
        torso.line(path(fold), 1.7)
    pen.on(hips).form(path("M -45 2 Q 0 14 45 2 L 48 17 Q 0 31 -48 17 L -45 2"), look.uniform.shade)


def draw_collar(pen: Sketch, sway: float, look: Look) -> None:
    """The neck, the collar and the neckerchief, in the chest's coordinates."""
    pen.form(
        path("M -17 -206 Q -13 -168 -22 -150 L -20 -120 L 18 -92 L 32 -130 L 24 -150 Q 14 -162 17 -206"),
        look.skin.lit,
        (path("M -30 -210 L -30 -150 Q 4 -152 30 -172 L 30 -210"), look.skin.shade),
    )
    pen.form(path("M -8 -124 Q 12 -118 30 -124 L 18 -90 L -8 -124"), look.blouse.lit, width=DETAIL)
    tails = pen.on(lambda points: swing(points, (18, -90), sway, 70))
    for shape in (
        "M 18 -92 C 38 -82 48 -62 43 -36 C 26 -46 16 -66 18 -92",
        "M 18 -92 C 26 -64 16 -40 -2 -24 C -14 -48 -4 -76 18 -92",
    ):
        tails.form(path(shape), look.ribbon.lit, (path(shape) - (14, 10), look.ribbon.shade), width=2.6)
    for shape, stripe in (
        (
            "M 18 -161 Q 40 -155 59 -143 Q 52 -110 20 -90 Q 32 -128 18 -161",
            "M 52 -148 Q 46 -118 20 -99 L 20 -104 Q 42 -120 48 -150",
        ),
        (
            "M -17 -162 Q -42 -156 -66 -143 Q -42 -102 16 -90 Q -12 -122 -17 -162",
            "M -60 -151 Q -36 -109 14 -97 L 12 -101 Q -34 -113 -56 -153",
        ),
    ):
        pen.form(path(shape), look.uniform.lit, (path(stripe), look.blouse.lit))
    pen.form(path("M 8 -98 Q 18 -102 28 -98 Q 29 -88 25 -81 Q 18 -78 11 -81 Q 7 -88 8 -98"), look.ribbon.lit, width=2.6)
