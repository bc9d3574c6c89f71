"""Training examples as FILM meets them in use: both keys bent by the mesh to the in-between's time."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from animestudio.files import write_whole
from animestudio.pictures.alpha import covered, on_white
from interp.engine.arrays import Pixels
from interp.engine.keys import make_sheets
from interp.engine.motion import Motion


class Example(NamedTuple):
    frames: Pixels  # (3, h, w, 3): the bent first key, the true in-between, the bent last key
    t: float

    def save(self, path: Path) -> None:
        np.savez_compressed(file := io.BytesIO(), version=1, frames=self.frames, t=self.t)
        write_whole(path, file.getvalue())

    @staticmethod
    def load(path: Path) -> "Example":
        with np.load(path, allow_pickle=False) as file:
            return Example(file["frames"], float(file["t"]))

    def crop(self, rng: Generator, size: int) -> "Example":
        """A square around a point where the keys disagree, flipped, turned and reversed at random."""
        short = [(0, max(0, size - side)) for side in self.frames.shape[1:3]]
        frames = np.pad(self.frames, [(0, 0), *short, (0, 0)], "edge")
        places = np.argwhere(cv2.absdiff(frames[0], frames[2])[::4, ::4].max(2) > 24) * 4
        room = np.array(frames.shape[1:3]) - size
        middle = rng.choice(places) if len(places) else rng.uniform(0, 1, 2) * frames.shape[1:3]
        top, left = np.clip(middle - size * rng.uniform(0.25, 0.75, 2), 0, room).astype(int)
        back, down, across, turned = rng.choice([1, -1], 4)
        square = frames[::back, top : top + size, left : left + size][:, ::down, ::across]
        return Example(square.swapaxes(1, 2) if turned < 0 else square, self.t if back > 0 else 1 - self.t)


def bent_examples(first: Pixels, last: Pixels, truths: Sequence[tuple[float, Pixels]]) -> list[Example]:
    """One example for each (t, true in-between). All are RGBA. Raises KeysError for keys that cannot be meshed."""
    motion = Motion(make_sheets((first, last), ("the first key", "the last key")))
    examples = []
    for t, truth in truths:
        early, late = (motion.draw(motion.pose(t, (), changeover)) for changeover in (1, 0))
        examples.append(Example(np.stack([on_white(covered(frame)) for frame in (early, truth, late)]), t))
    return examples
