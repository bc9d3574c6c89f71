"""The arrays that the engine passes around, and how it works on both keys at once."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

# OpenCV and NumPy's own stubs lose the element type at most calls, so these only document it.
Floats = NDArray[Any]
Indices = NDArray[Any]
Mask = NDArray[Any]
Pixels = NDArray[Any]

T = TypeVar("T")


def as_complex(points: Floats) -> Floats:
    """(..., 2) points as x + iy, in which a turn with uniform scale is one multiplication."""
    return np.ascontiguousarray(points, np.float64).view(np.complex128)[..., 0]


def as_points(numbers: Floats) -> Floats:
    return np.array(numbers, np.complex128, order="C")[..., None].view(np.float64)


def lengths(vectors: Floats) -> Floats:
    return np.asarray(np.hypot(vectors[..., 0], vectors[..., 1]))


def packed(pixels: Pixels) -> Indices:
    """RGBA pixels as one number each."""
    return pixels.view(np.uint32)[..., 0]


def both_keys(work: Callable[[int], T]) -> tuple[T, T]:
    """Do the same for the first key (0) and the last (1), side by side."""
    with ThreadPoolExecutor(1) as pool:
        last = pool.submit(work, 1)
        return work(0), last.result()
