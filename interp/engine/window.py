"""Take masks of the study to the key's own size."""

from typing import NamedTuple

import cv2
import numpy as np

from interp.engine.arrays import Floats, Indices, Mask, Pixels
from interp.engine.drawing import Drawing


class Window(NamedTuple):
    """A rectangle of a key, at the key's own size."""

    drawing: Drawing
    corner: Indices
    end: Indices

    @staticmethod
    def around(drawing: Drawing, points: Floats) -> "Window":
        margin = 6 * drawing.unit + 3
        corner = np.clip(points.min(0) - margin, 0, np.subtract(drawing.size, 1)).astype(int)
        return Window(drawing, corner, np.clip(points.max(0) + margin, corner + 1, drawing.size).astype(int))

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.corner[1], self.end[1]), slice(self.corner[0], self.end[0])

    def of(self, image: Pixels) -> Pixels:
        return image[self.slices]

    def enlarge(self, mask: Mask, blur: float = 0) -> Mask:
        """A mask of the study, in this window."""
        smooth: Mask = np.asarray(mask > 0, np.uint8) * np.uint8(255)
        smooth = cv2.GaussianBlur(smooth, (0, 0), blur) if blur else smooth
        return np.asarray(self.resample(smooth, cv2.INTER_LINEAR) > 127)

    def resample(self, image: Pixels, method: int) -> Pixels:
        start, size = self.drawing.to_study(self.corner + 0.5) - 0.5, (self.end - self.corner).tolist()
        if method == cv2.INTER_NEAREST:
            # OpenCV's own warp breaks ties by how it shared the rows among threads, so a frame would vary by run.
            places = [np.float32(start[axis] + np.arange(size[axis]) / self.drawing.unit) for axis in (0, 1)]
            across, down = np.meshgrid(*places)
            return cv2.remap(image, across, down, method)
        grid = np.column_stack([np.eye(2) / self.drawing.unit, start])
        return cv2.warpAffine(image, grid, size, flags=method | cv2.WARP_INVERSE_MAP)
