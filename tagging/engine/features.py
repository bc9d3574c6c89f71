"""A picture's features, and the cache in which each backbone computes them once."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tagging.engine.basics import Floats, Ints, TaggingError, load_arrays, save_arrays
from tagging.engine.squares import Pixels

SIDE = 224
RECIPE = 1  # Counts up when `extracting` changes what it computes.


class Source(NamedTuple):
    key: str  # the file's SHA-256
    read: Callable[[], Pixels]  # RGBA. Raises ValueError or OSError.


class Features(NamedTuple):
    patches: Ints  # (patches, channels) int8, row by row over a square
    summary: Floats  # (channels,) float16, of the whole picture
    blocks: Ints  # the lengths of the summary's parts


class FeatureCache:
    def __init__(self, root: Path, fingerprint: str) -> None:
        self.root = root
        self.folder = root / f"{fingerprint}-{RECIPE}"

    def path(self, key: str) -> Path:
        return self.folder / key[:2] / f"{key}.safetensors"

    def get(self, key: str) -> Features | None:
        try:
            return Features(**load_arrays(self.path(key))[0])
        except (FileNotFoundError, TaggingError):  # A power cut can leave a file empty. It is then computed again.
            return None

    def put(self, key: str, features: Features) -> None:
        save_arrays(self.path(key), features._asdict(), sync=False)

    def patches(self, keys: Sequence[str]) -> Ints:
        found = [self.get(key) for key in keys]
        if not all(found):
            raise TaggingError("The cache of features was emptied during training. Resume to fill it again.")
        return np.stack([features.patches for features in found if features])


Caches = Callable[[str], FeatureCache]  # by the backbone's fingerprint
