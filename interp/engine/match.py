"""Where one key's mesh lies on the other key, and how well it fits there."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from interp.engine.arrays import Floats, Mask
from interp.engine.likeness import overlay
from interp.engine.sheet import Sheet

STRAIN = 0.45  # the shear, as a share of the size, that leaves a third of the trust
AROUND = 20.0  # study pixels
COVERED = 0.7  # the trust in a line that cannot be checked, since a part covers it in the other key


@dataclass(frozen=True, eq=False)
class Match:
    sheet: Sheet
    other: Sheet
    steps: Floats  # (S, V, 2) the vertices as CPD converged; the last is the match
    still: Mask  # (V,) held where they are
    headings: Floats  # (V,) roughly how far each turned, in radians, which settles the way round a half turn

    @property
    def vertices(self) -> Floats:
        return np.asarray(self.steps[-1])

    @cached_property
    def found(self) -> Floats:
        """(N,) from 0 to 1: how well each contour point found a partner."""
        pull = overlay(self.sheet.posed(self.vertices), self.other.contours, 2.5 * self.other.drawing.unit)
        return np.minimum(pull.mass, 1)

    @cached_property
    def shown(self) -> Mask:
        """(N,) false where a part covers the point in the other key."""
        return ~self.other.covers(self.sheet.spots.on(self.vertices), self.sheet.point_parts)

    @cached_property
    def fit(self) -> Floats:
        """(N,) from 0 to 1: whether each contour point found a partner, and without being bent out of shape."""
        turn, shear = (np.abs(strain)[self.sheet.spots.triangles] for strain in self.sheet.mesh.strain(self.vertices))
        return np.asarray(np.where(self.shown, self.found, COVERED) * np.exp(-((shear / (STRAIN * turn + 1e-9)) ** 2)))

    @cached_property
    def fit_around(self) -> Floats:
        """(V,) the fit of the contours around each vertex."""
        unfit = self.sheet.diffuse(1 - self.fit[:, None], np.ones(len(self.fit)), AROUND)[:, 0]
        return np.asarray(np.clip(1 - unfit, 0, 1))
