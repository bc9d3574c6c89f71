"""The one writer of PNG and TGA files."""

import io

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image


def png_bytes(rgba: NDArray[np.uint8]) -> bytes:
    """Encode (height, width, 4) straight-alpha RGBA without loss, as RGB when it is fully opaque."""
    if rgba.dtype != np.uint8 or rgba.ndim != 3 or rgba.shape[2] != 4 or not rgba.size:
        raise ValueError(f"Expected (height, width, 4) uint8 pixels, got {rgba.shape} {rgba.dtype}.")
    opaque = rgba[..., 3].min() == 255
    # With no parameters OpenCV picks its fastest settings: one cheap filter and run-length coding, which suits cels.
    encoded, data = cv2.imencode(".png", cv2.cvtColor(rgba, cv2.COLOR_RGBA2BGR if opaque else cv2.COLOR_RGBA2BGRA))
    if not encoded:
        raise ValueError(f"A picture of shape {rgba.shape} cannot be written as PNG.")
    return data.tobytes()


def tga_bytes(rgba: NDArray[np.uint8]) -> bytes:
    """Encode (height, width, 4) opaque pixels as paint programs expect a cel: 24 bits, run-length coded."""
    stream = io.BytesIO()
    Image.fromarray(rgba).convert("RGB").save(stream, "TGA", compression="tga_rle")
    return stream.getvalue()
