"""Round patches of a drawing, compared at every place and angle at once.

A character keeps its colour model from drawing to drawing, so a pixel is described by which of those colours it is.
Samples lie on rings, where a turn is a shift, and one Fourier transform tries all the angles.
"""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import fft

from posematch.engine.cutout import Cutout
from posematch.engine.skeletons import Indices, Shapes

Singles = NDArray[np.float32]

ANGLES = 32
TURNS: Shapes = np.exp(2j * np.pi * np.arange(ANGLES) / ANGLES)
RINGS: Shapes = np.array([2.0, 5.0, 9.0, 13.5, 19.0])[:, None] * TURNS
STEP = 3  # Pixels of a cutout between the places that are tried.
_COLOURS = 12
_HARMONICS = 11


def _lab(cutout: Cutout) -> Singles:
    return np.asarray(cv2.cvtColor(cutout.colours.astype(np.float32) / 255, cv2.COLOR_RGB2Lab), np.float32)


def sample(image: Singles, points: Shapes) -> Singles:
    """The nearest pixels. A cutout has an empty margin, so what lies beyond it is empty too."""
    rows = np.clip(points.imag, 0, image.shape[0] - 1).astype(int)
    return np.asarray(image[rows, np.clip(points.real, 0, image.shape[1] - 1).astype(int)])


class Palette:
    """A character's main colours. The last channel is the background."""

    def __init__(self, cutouts: Sequence[Cutout]) -> None:
        pixels = np.concatenate([_lab(cutout)[cutout.mask] for cutout in cutouts])
        pixels = pixels[:: max(len(pixels) // 4000, 1)]
        colours, gaps = [np.median(pixels, 0)], np.full(len(pixels), np.inf)
        for _ in range(_COLOURS - 1):  # Each new colour is the one that most pixels lack most.
            gaps = np.minimum(gaps, np.linalg.norm(pixels - colours[-1], axis=1))
            tried = pixels[:: max(len(pixels) // 200, 1)]
            gains = np.maximum(gaps - np.linalg.norm(pixels - tried[:, None], axis=2), 0).sum(1)
            colours.append(tried[gains.argmax()])
        self._colours = np.array(colours)
        shares = np.mean([self.describe(cutout)[cutout.mask].mean(0) ** 2 for cutout in cutouts], 0)
        self._shares = shares[:-1] / shares[:-1].sum()
        self.rarity = np.append((np.sqrt(shares[:-1]) * _COLOURS / 2 + 0.3) ** -0.5, 1).astype(np.float32)

    def explains(self, cutout: Cutout) -> bool:
        """Whether a figure is painted mostly in these colours, and has most of the main ones."""
        gaps = np.linalg.norm(_lab(cutout)[cutout.mask][:, None] - self._colours, axis=2)
        shares = np.bincount(gaps.argmin(1), gaps.min(1) < 20, _COLOURS) / len(gaps)
        return bool(np.sqrt(shares * self._shares).sum() > 0.7)

    def describe(self, cutout: Cutout) -> Singles:
        """(height, width, colours + 1), of length one at each pixel."""
        gaps = np.linalg.norm(_lab(cutout)[:, :, None] - self._colours, axis=3)
        shares = np.exp((gaps.min(2, keepdims=True) - gaps) / 4)
        shares *= cutout.mask[..., None] / shares.sum(2, keepdims=True)
        shares = np.dstack([shares, ~cutout.mask]).astype(np.float32)
        return np.sqrt(np.asarray(cv2.GaussianBlur(shares, (0, 0), 1.2), np.float32))


def spectra(rings: Singles) -> NDArray[np.complex64]:
    """(patches, rings, angles, colours) as (harmonics, patches, rings × colours)."""
    waves = fft.rfft(rings, axis=2)[:, :, :_HARMONICS]
    return np.ascontiguousarray(waves.transpose(2, 0, 1, 3).reshape(_HARMONICS, len(rings), -1), np.complex64)


class Field:
    """The places of one drawing where a point could be. Place `count` stands for everywhere else."""

    def __init__(self, cutout: Cutout, palette: Palette) -> None:
        near = cv2.dilate(cutout.mask.astype(np.uint8), np.ones((5, 5), np.uint8))[1::STEP, 1::STEP]
        rows, columns = np.nonzero(near)
        self.count = len(rows)
        self.places: Shapes = (columns + 1j * rows) * STEP + (1.5 + 1.5j)
        self._cells = np.full((near.shape[0] + 2, near.shape[1] + 2), self.count)
        self._rows, self._columns = rows + 1, columns + 1
        self._cells[self._rows, self._columns] = np.arange(self.count)
        self._spectra = spectra(sample(palette.describe(cutout), self.places[:, None, None] + RINGS)).swapaxes(1, 2)
        waves = np.arange(_HARMONICS)
        back = np.where(waves, 2, 1) * TURNS[:, None] ** waves / ANGLES
        self._back = np.hstack([back.real, -back.imag]).astype(np.float32)

    def reached(self, offsets: Shapes) -> Indices:
        """(..., places): where each offset leads from each place."""
        rows = (self._rows + np.rint(offsets.imag / STEP).astype(int)[..., None]).clip(0, self._cells.shape[0] - 1)
        columns = self._columns + np.rint(offsets.real / STEP).astype(int)[..., None]
        return np.asarray(self._cells[rows, columns.clip(0, self._cells.shape[1] - 1)])

    def match(self, templates: NDArray[np.complex64]) -> Singles:
        """(angles, templates, places + 1): from 0 to 1, how well each template fits when turned by each angle."""
        products = templates.conj() @ self._spectra
        fits = np.zeros((ANGLES, templates.shape[1], self.count + 1), np.float32)
        waves = np.concatenate([products.real, products.imag]).reshape(2 * _HARMONICS, -1)
        fits[..., :-1] = (self._back @ waves).reshape(ANGLES, -1, self.count)
        return fits

    def loosened(self, fits: Singles) -> Singles:
        """Each place's best fit within one step."""
        for offset in (1, 1j):
            before, after = self.reached(np.array([-offset, offset]) * STEP)
            fits = np.concatenate(
                [np.maximum(fits[..., :-1], np.maximum(fits[..., before], fits[..., after])), fits[..., -1:]], -1
            )
        return fits
