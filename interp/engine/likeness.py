"""How readily a contour point of one key is taken for a point of the other."""

import numpy as np

from interp.engine.arrays import Floats, as_complex, as_points
from interp.engine.contours import Contours
from interp.engine.cpd import Posterior, posterior

FACING = 1.6  # two normals at right angles cost 2 × FACING² in log likelihood
UNLIKE = 20.0  # the difference in looks that costs 1
OUTLIER = 0.02
BALANCING = 4
REACH = 3.5


def attract(
    moving: Contours, places: Floats, turns: Floats, fixed: Contours, sigma: float, outlier: float | None = None
) -> Posterior:
    """CPD's posterior for `moving`, now at `places` and turned by the complex `turns`, with its bias removed.

    Soft matching pulls every point towards the middle of its neighbours and so shrinks a shape. The same pull of
    the moving points on themselves is subtracted, so a drawing that already fits does not move.
    """
    facing = FACING * as_points(as_complex(moving.normals) * turns / np.maximum(np.abs(turns), 1e-9))
    looks = moving.looks / UNLIKE

    def towards(points: Floats, their_facing: Floats, their_looks: Floats) -> Posterior:
        return posterior(
            places,
            points,
            sigma,
            outlier or OUTLIER,
            traits=(facing, their_facing),
            looks=(looks, their_looks),
            balancing=BALANCING,
            reach=REACH,
        )

    pull = towards(fixed.points, FACING * fixed.normals, fixed.looks / UNLIKE)
    return pull._replace(goal=pull.goal - (towards(places, facing, looks).goal - places))
