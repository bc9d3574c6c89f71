"""Whole pictures as vectors whose dot product says how alike they are, within one library."""

from typing import NamedTuple

import numpy as np

from tagging.engine.basics import Floats, Ints, unit

# Class token, mean and spread of four layers, then colour. The last layer counts most.
_BLOCK_WEIGHTS = np.array([1] * 9 + [3, 2, 2, 1], np.float32)
_FITTED_ON = 3000
SHORT = 128
NEAR_COPY = 0.7
_LARGEST_GROUP = 256


class Space(NamedTuple):
    centre: Floats
    spread: Floats
    blocks: Ints
    axes: Floats  # (channels, SHORT): the principal directions

    @classmethod
    def fit(cls, summaries: Floats, blocks: Ints) -> "Space":
        sample = summaries[evenly(len(summaries), _FITTED_ON)].astype(np.float32)
        # A channel that hardly varies is mostly noise, so it is not stretched all the way.
        parts = np.split(sample.std(0), blocks.cumsum()[:-1])
        spread = np.concatenate([part + 0.3 * part.mean() + 1e-6 for part in parts])
        space = cls(sample.mean(0), spread, blocks, np.empty(0))
        vectors = space.vectors(sample)
        axes = np.random.default_rng(0).standard_normal((vectors.shape[1], SHORT), np.float32)
        for _ in range(3):  # Randomised SVD.
            axes = np.linalg.qr(vectors.T @ (vectors @ axes))[0]
        turn = np.linalg.eigh((short := vectors @ axes).T @ short)[1]
        return space._replace(axes=axes @ turn[:, ::-1])

    def vectors(self, summaries: Floats) -> Floats:
        """(pictures, channels) of length 1."""
        parts = np.split((summaries.astype(np.float32) - self.centre) / self.spread, self.blocks.cumsum()[:-1], axis=1)
        weights = np.sqrt(_BLOCK_WEIGHTS / _BLOCK_WEIGHTS.sum())
        return np.hstack([weight * unit(part) for weight, part in zip(weights, parts, strict=True)])

    def times(self, summaries: Floats, matrix: Floats) -> Floats:
        """`vectors(summaries) @ matrix`, without holding all the vectors at once."""
        return np.vstack([self.vectors(summaries[at : at + 2048]) @ matrix for at in range(0, len(summaries), 2048)])

    def points(self, summaries: Floats) -> Floats:
        return self.times(summaries, self.axes)

    def near_copies(self, summaries: Floats) -> Ints:
        """For each picture, the first of its group: the frames of one cut, say, or recolourings of one drawing."""
        projection = np.random.default_rng(0).standard_normal((len(self.centre), 384), np.float32)
        vectors = unit(self.times(summaries, projection))
        leaders = np.full(len(vectors), -1)
        for start in range(0, len(vectors), 256):
            alike = vectors[start : start + 256] @ vectors[start:].T > NEAR_COPY
            for row, close in enumerate(alike, start):
                if leaders[row] < 0:
                    leaders[start + np.flatnonzero(close & (leaders[start:] < 0))[:_LARGEST_GROUP]] = row
                    leaders[row] = row
        return leaders


def evenly(count: int, most: int) -> Ints:
    """Up to `most` places, spread over `count`."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)
