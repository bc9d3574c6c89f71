"""Find what the animator traced back unchanged, so that it can be held exactly still."""

import cv2
import numpy as np
from scipy.sparse.csgraph import connected_components

from interp.engine.arrays import Floats, Mask, Pixels, as_complex
from interp.engine.drawing import Drawing
from interp.engine.mesh import Mesh, Spots

NOISE = 16  # levels of 255 that compression may change
EVIDENCE = 5.0


def changed_pixels(first: Pixels, last: Pixels) -> Mask:
    a, b = (cv2.cvtColor(key, cv2.COLOR_RGBA2mRGBA) for key in (first, last))
    same = cv2.inRange(cv2.absdiff(a, b), np.zeros(4), np.full(4, float(NOISE)))
    return cv2.bitwise_not(same, same)


def still_vertices(drawing: Drawing, mesh: Mesh, spots: Spots, normals: Floats, changed: Mask) -> Mask:
    """(V,) the vertices of triangles whose contours are the same in both keys."""
    near = cv2.distanceTransform(1 - drawing.studied(changed), cv2.DIST_L2, 3)
    clearance = drawing.read(near, mesh.lattice()).min(1)
    count = len(mesh.triangles)
    drawn = np.bincount(spots.triangles, minlength=count)
    quiet = (clearance > 2) & ((drawn > 0) | (drawing.paper is None))
    island = mesh.islands[mesh.triangles[:, 0]]
    still = ~np.isin(mesh.islands, island[clearance <= 0])
    if not quiet.any():
        return still

    touching = mesh.incidence[:, np.flatnonzero(quiet)]
    patch = np.full(count, count)
    patch[quiet] = connected_components(touching.T @ touching, directed=False)[1]
    # A straight line that slides along itself looks unchanged too. A still patch has lines in two directions.
    doubled, of_point = as_complex(normals) ** 2, patch[spots.triangles]
    total, real, imaginary = (np.bincount(of_point, part, count + 1) for part in (None, doubled.real, doubled.imag))
    crosswise = (total - np.hypot(real, imaginary)) / 2
    still[mesh.triangles[quiet & (crosswise[patch] > EVIDENCE)]] = True
    return still
