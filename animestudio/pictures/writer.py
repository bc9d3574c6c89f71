"""The one writer of PNG and TGA files."""

import io
import struct

import cv2
import numpy as np
from isal import isal_zlib
from numpy.typing import NDArray
from PIL import Image

_UP, _RGB, _RGBA = 2, 2, 6  # PNG's numbers for a filter and two colour types


def png_bytes(rgba: NDArray[np.uint8]) -> bytes:
    """Encode (height, width, 4) straight-alpha RGBA without loss, as RGB when it is fully opaque."""
    if rgba.dtype != np.uint8 or rgba.ndim != 3 or rgba.shape[2] != 4 or not rgba.size:
        raise ValueError(f"Expected (height, width, 4) uint8 pixels, got {rgba.shape} {rgba.dtype}.")
    (height, width, _), opaque = rgba.shape, rgba[..., 3].min() == 255
    rows = (cv2.cvtColor(rgba, cv2.COLOR_RGBA2RGB) if opaque else rgba).reshape(height, -1)
    # Each row as its difference from the one above. With ISA-L this is seven times as quick as libpng, and no larger.
    filtered = np.empty((height, 1 + rows.shape[1]), np.uint8)
    filtered[:, 0], filtered[0, 1:] = _UP, rows[0]
    np.subtract(rows[1:], rows[:-1], out=filtered[1:, 1:])
    header = struct.pack(">IIB4B", width, height, 8, _RGB if opaque else _RGBA, 0, 0, 0)
    chunks = (b"IHDR" + header, b"IDAT" + isal_zlib.compress(filtered, 2), b"IEND")
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        (len(chunk) - 4).to_bytes(4) + chunk + isal_zlib.crc32(chunk).to_bytes(4) for chunk in chunks
    )


def tga_bytes(rgba: NDArray[np.uint8]) -> bytes:
    """Encode (height, width, 4) opaque pixels as paint programs expect a cel: 24 bits, run-length coded."""
    stream = io.BytesIO()
    Image.fromarray(rgba).convert("RGB").save(stream, "TGA", compression="tga_rle")
    return stream.getvalue()
