"""How readily a contour point of one key is taken for a point of the other."""

from interp.engine.contours import Contours
from interp.engine.cpd import Posterior, posterior

FACING = 1.3  # two normals at right angles cost 2 × FACING² in log likelihood
UNLIKE = 20.0  # the difference in looks that costs 1
OUTLIER = 0.006
BALANCING = 4
REACH = 3.5


def overlay(moving: Contours, fixed: Contours, sigma: float, outlier: float = OUTLIER) -> Posterior:
    """CPD's posterior, weighted by the agreement of the normals and the likeness of the colours around."""
    return posterior(
        moving.points,
        fixed.points,
        sigma,
        outlier,
        traits=(FACING * moving.normals, FACING * fixed.normals),
        looks=(moving.looks / UNLIKE, fixed.looks / UNLIKE),
        balancing=BALANCING,
        reach=REACH,
    )


def attract(moving: Contours, fixed: Contours, sigma: float) -> Posterior:
    """Where `fixed` draws each moving point.

    Soft matching pulls every point towards the middle of its neighbours and so shrinks a shape. The same pull of
    the moving points on themselves is subtracted, so a drawing that already fits does not move.
    """
    pull = overlay(moving, fixed, sigma)
    return pull._replace(goal=pull.goal - (overlay(moving, moving, sigma).goal - moving.points))


def misfit(moving: Contours, fixed: Contours, sigma: float, outlier: float = OUTLIER) -> float:
    """The share of both sets' points that find no partner."""
    pull = overlay(moving, fixed, sigma, outlier)
    return 1 - float(pull.mass.mean() + pull.claimed.mean()) / 2
