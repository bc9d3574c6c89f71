import numpy as np
import pytest

from interp.engine.arrays import packed
from interp.engine.raster import paint_triangles
from interp.engine.render import AS_IT_IS

SIDE = 40  # so that a triangle has several batches of pixels


def catmull_rom(distance):
    d = np.abs(distance)
    return np.where(d < 1, (1.5 * d - 2.5) * d * d + 1, ((2.5 - 0.5 * d) * d - 4) * d + 2)


def expected(key, shift):
    """For a shift of under a pixel each way."""
    around = np.lib.stride_tricks.sliding_window_view(np.pad(key, [(1, 2), (1, 2), (0, 0)], "edge"), (4, 4), (0, 1))
    across, down = (catmull_rom(np.arange(-1, 3) - part) for part in shift)
    weights = np.outer(down, across) * around[:, :, 3:]
    alpha = weights.sum((3, 4))
    mixed = np.dstack([(weights * around[:, :, :3]).sum((3, 4)) / np.maximum(alpha, 0.5), alpha])
    nearest = around[..., 1:3, 1:3]
    counts = (nearest[:, :, 3:] > 0) | (np.arange(4) == 3)[:, None, None]
    held = np.minimum(np.maximum(mixed, nearest.min((3, 4), initial=255, where=counts)), (nearest * counts).max((3, 4)))
    return np.where((alpha >= 0.5) & (held[..., 3:] >= 0.5), held, 0)


@pytest.mark.parametrize("seed", range(6))
def test_pixels_are_interpolated_with_no_halo_and_no_hidden_colour(seed):
    random = np.random.default_rng(seed)
    key, shift = random.integers(0, 256, (SIDE, SIDE, 4), np.uint8), random.uniform(0.05, 0.95, 2)
    key[..., 3] = random.choice([0, 90, 255], (SIDE, SIDE), p=np.roll([0.8, 0.1, 0.1], seed))
    places = SIDE * np.array([[(0, 0), (1, 0), (1, 1)], [(0, 0), (1, 1), (0, 1)]], float)
    frame = np.zeros_like(key)
    paint_triangles(packed(frame), np.zeros((1, 1), np.uint32), packed(key), places + shift, places, False, *AS_IT_IS)
    np.testing.assert_allclose(frame, expected(key, shift), atol=0.51)
