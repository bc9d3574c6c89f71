"""The sailor blouse and the pleated skirt."""

import numpy as np

from .curves import Frame, Points, bezier, mix, path, ramp, rotate, swing
from .look import Look
from .skeleton import WAIST, Pose, Skeleton
from .sketch import DETAIL, Sketch

_PLEATS = 7


def _rib(across: float, angle: float, drop: float = 0.0) -> Points:
    """A fold from the waist over the hip to the hem. `across` runs from -1 at the back to 1 at the front."""
    bulge = 1 - across**2
    waist = np.array([41 * across, WAIST + 4])
    hip = np.array([62 * across, -30 + 16 * bulge])
    return np.vstack([waist, bezier(waist, hip, hip + rotate((0, 128 + drop), -angle))])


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
        crease = np.vstack([left, mix(left, right, 0.3 * ramp(np.arange(11.0), 2, 10)[:, None])[::-1]])
        stripe = np.array(
            [mix(edge[-2], edge[-1], t) for edge, t in ((left, 0), (right, 0), (right, 0.25), (left, 0.25))]
        )
        pen.form(
            np.vstack([left, right[::-1]]),
            shade if index < 2 else lit,
            (crease, shade),
            (stripe, look.blouse.shade if index < 2 else look.blouse.lit),
            width=2.5,
        )


def draw_blouse(pen: Sketch, bones: Skeleton, look: Look) -> None:
    """Drawn about the waist. The hem stays with the hips while the chest leans."""
    hips = Frame(0, WAIST)
    torso = pen.on(lambda points: mix(hips(points), bones.chest(points), ramp(points[:, 1:], 20, -50)))
    lit, shade = look.blouse
    torso.form(
        path(
            "M -18 -154 Q -40 -146 -58 -138 C -62 -100 -52 -60 -44 -30 Q -52 -12 -47 2 Q 0 18 47 2 Q 52 -10 46 -28"
            "C 50 -46 64 -62 62 -84 Q 58 -110 52 -138 Q 36 -146 18 -154"
        ),
        lit,
        (path("M -70 -150 L -30 -130 C -20 -90 -34 -60 -22 -36 L -28 -16 Q 0 2 56 -10 L 56 30 L -70 30"), shade),
        (path("M -4 -86 Q 10 -44 62 -62 L 56 -36 Q 10 -30 -4 -86"), shade),
    )
    for fold in ("M -24 6 Q -28 -10 -24 -26", "M 26 7 Q 32 -4 30 -18", "M 0 9 Q -2 0 0 -8"):
        torso.line(path(fold), 1.7)
    pen.on(hips).form(path("M -45 2 Q 0 14 45 2 L 48 17 Q 0 31 -48 17 L -45 2"), look.uniform.shade)


def draw_collar(pen: Sketch, sway: float, look: Look) -> None:
    """The neck, the collar and the neckerchief, in the chest's coordinates."""
    pen.form(
        path("M -17 -196 Q -13 -164 -22 -150 L -20 -120 L 18 -92 L 32 -130 L 24 -150 Q 16 -160 19 -196"),
        look.skin.lit,
        (path("M -30 -200 L -30 -158 Q 0 -140 30 -152 L 30 -200"), look.skin.shade),
    )
    pen.form(path("M -8 -124 Q 12 -118 30 -124 L 18 -90 L -8 -124"), look.blouse.lit, width=DETAIL)
    tails = pen.on(lambda points: swing(points, (18, -90), sway, 70))
    for shape in (
        "M 18 -92 C 36 -80 48 -58 44 -32 C 28 -44 18 -66 18 -92",
        "M 18 -92 C 22 -64 14 -40 0 -22 C -10 -46 0 -74 18 -92",
    ):
        tails.form(path(shape), look.ribbon.lit, (path(shape) + (-9, -8), look.ribbon.shade), width=2.6)
    for shape, stripe in (
        (
            "M 20 -160 Q 42 -152 62 -140 Q 52 -110 20 -90 Q 32 -128 20 -160",
            "M 52 -148 Q 46 -118 20 -99 L 20 -104 Q 42 -120 48 -150",
        ),
        (
            "M -18 -162 Q -46 -154 -72 -138 Q -42 -100 16 -90 Q -12 -122 -18 -162",
            "M -64 -146 Q -36 -108 14 -97 L 12 -101 Q -34 -112 -60 -148",
        ),
    ):
        pen.form(path(shape), look.uniform.lit, (path(stripe), look.blouse.lit))
    pen.form(path("M 8 -98 Q 18 -102 28 -98 Q 29 -88 25 -81 Q 18 -78 11 -81 Q 7 -88 8 -98"), look.ribbon.lit, width=2.6)
