"""A first pose for a character that has no landmarks yet, from DWPose or another SimCC model in ONNX form.

The user's crop is the person box. These models' own person detectors miss most drawn figures.
"""

from pathlib import Path

import cv2
import numpy as np

from animestudio.pictures.alpha import covered, on_white
from posematch.engine.cutout import Box, Pixels
from posematch.engine.skeletons import BODY_25, COCO, VISIBLE, Floats, PoseError, Skeleton

HUB_NAME, HUB_FILE = "yzd-v/DWPose", "dw-ll_ucoco_384.onnx"
# COCO-WholeBody begins with COCO's points and then the feet.
WHOLE_BODY = Skeleton("wholebody", "COCO-WholeBody", (*COCO.points, *BODY_25.points[-6:]), ())
_MEAN, _SPREAD = np.array([123.675, 116.28, 103.53]), np.array([58.395, 57.12, 57.375])
_PADDING = 1.25
_LEAST_SCORE = 0.3


class PoseNetwork:
    def __init__(self, file: Path) -> None:
        try:
            import onnxruntime
        except ImportError as error:
            raise PoseError("The pose model needs onnxruntime, which is not installed.") from error
        try:
            self._session = onnxruntime.InferenceSession(file, providers=["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors share no other base.
            raise PoseError(f"{file.name} is not a readable ONNX model.") from error
        self._input = self._session.get_inputs()[0]
        if len(self._input.shape) != 4 or len(self._session.get_outputs()) != 2:
            raise PoseError(f"{file.name} is not a DWPose or RTMPose model.")
        height, width = self._input.shape[2:]
        self._size = np.array([width, height] if isinstance(width, int) and isinstance(height, int) else [288, 384])

    def estimate(self, pixels: Pixels, box: Box) -> Floats:
        """A `WHOLE_BODY` pose in picture pixels. Points that the model doubts are skipped."""
        low, high = np.array(box[:2]), np.array(box[2:])
        scale = float((self._size / (_PADDING * (high - low))).min())
        corner = (low + high) / 2 - self._size / (2 * scale)
        colours = on_white(covered(pixels))
        if scale < 1:  # Warping alone would drop thin lines.
            colours = np.asarray(cv2.resize(colours, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), np.uint8)
        warp = np.column_stack([np.eye(2) * max(scale, 1), -corner * scale])
        crop = cv2.warpAffine(colours, warp, tuple(self._size.tolist()), borderValue=(255, 255, 255))
        batch = ((crop - _MEAN) / _SPREAD).transpose(2, 0, 1)[None].astype(np.float32)
        across, down = (bins[0] for bins in self._session.run(None, {self._input.name: batch}))
        found = np.column_stack([across.argmax(1) / across.shape[1], down.argmax(1) / down.shape[1]]) * self._size
        sure = np.minimum(across.max(1), down.max(1)) > _LEAST_SCORE
        pose = np.zeros((len(WHOLE_BODY.points), 3))
        count = len(pose) if len(found) == 133 else min(len(found), len(COCO.points))
        pose[:count] = (np.column_stack([found / scale + corner, np.full(len(found), VISIBLE)]) * sure[:, None])[:count]
        return pose
