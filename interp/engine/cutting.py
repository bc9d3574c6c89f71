"""Take a key apart into the figure, which moves, and the paper behind it, which does not."""

import cv2
import numpy as np

from interp.engine.arrays import Indices, Mask, Pixels
from interp.engine.drawing import Drawing, disc, mark_strength, packed
from interp.engine.mesh import Mesh
from interp.engine.render import Layer


def cut_out(drawing: Drawing, mesh: Mesh, order: Indices) -> tuple[Pixels, list[Layer]]:
    """The plate, (H, W, 4), and the layers that are painted over it."""
    margin = 6 * drawing.unit + 3
    x, y = corner = np.maximum(mesh.vertices.min(0) - margin, 0).astype(int)
    right, bottom = np.minimum(mesh.vertices.max(0) + margin, drawing.size).astype(int)
    figure = drawing.pixels[y:bottom, x:right].copy()
    layers = [Layer(mesh, order, figure, corner, drawing.two_valued)]
    if drawing.paper is None:
        return drawing.pixels, layers

    def enlarged(mask: Mask) -> Mask:
        grid = np.column_stack([np.eye(2) / drawing.unit, drawing.to_study(corner + 0.5) - 0.5])
        return cv2.warpAffine(mask, grid, figure.shape[1::-1], flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP) > 0

    plate = drawing.pixels.copy()
    packed(plate)[y:bottom, x:right][enlarged(cv2.dilate(drawing.figure, disc(5)))] = packed(drawing.paper)
    if not drawing.transparent:
        # Bare paper around the figure must not hide what the figure passes over.
        bare = (mark_strength(figure, drawing.paper) == 0) & ~enlarged(cv2.erode(drawing.figure, disc(2)))
        figure[..., 3][bare] = 0
    return plate, layers
