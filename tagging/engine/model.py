"""A trained model as it is stored. Nothing here needs Torch, so the web process can draw heat maps."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy.special import softmax

from tagging.engine.basics import FILE, Arrays, Floats, Ints, TaggingError, load_arrays, save_arrays, section, sections
from tagging.engine.calibration import Calibration
from tagging.engine.features import Features
from tagging.engine.ridge import Ridge
from tagging.engine.space import Space
from tagging.engine.tree import SLOPE, Tree, correlations


@dataclass(frozen=True)
class Model:
    tags: list[str]
    backbone: str  # a hub name, a folder, or "" for the model's own fine-tuned one
    fingerprint: str  # of the backbone's weights
    pairs: Ints
    homes: Ints  # the node that each tag is assigned to
    space: Space
    tree: Tree
    ridge: Ridge
    calibration: Calibration
    network: Arrays

    def save(self, folder: Path) -> None:
        parts = {name: getattr(self, name)._asdict() for name in ("space", "tree", "ridge", "calibration")}
        arrays = sections(network=self.network, **parts) | {"pairs": self.pairs, "homes": self.homes}
        save_arrays(folder / FILE, arrays, tags=self.tags, backbone=self.backbone, fingerprint=self.fingerprint)

    @classmethod
    def load(cls, folder: Path) -> "Model":
        try:
            arrays, facts = load_arrays(folder / FILE)
            return cls(
                pairs=arrays["pairs"],
                homes=arrays["homes"],
                space=Space(**section(arrays, "space")),
                tree=Tree(**section(arrays, "tree")),
                ridge=Ridge(**section(arrays, "ridge")),
                calibration=Calibration(**section(arrays, "calibration")),
                network=section(arrays, "network"),
                **facts,
            )
        except (OSError, KeyError, TypeError) as error:
            raise TaggingError(f"{folder} holds no trained tagger.") from error

    @cached_property
    def correlations(self) -> Floats:
        return correlations(self.tree.parents, self.homes, self.pairs)

    def heat(self, features: Features, tag: int) -> Floats:
        """(rows, columns) over the picture's square: the tag's row of W_h, as `Network` computes it."""
        weights = self.network
        x = (features.patches - weights["centre"]) / weights["spread"] @ weights["narrow.weight"].T
        x += weights["narrow.bias"] + weights["places"]
        keys = np.tanh(np.maximum(x, SLOPE * x) @ weights["keys.weight"].T + weights["keys.bias"])
        leaf = self.tree.route(self.space.points(features.summary[None]))[0][0]
        attention = softmax(keys @ (self.correlations[leaf, tag] @ weights["tag_queries"]))
        return np.asarray(attention.reshape(round(len(attention) ** 0.5), -1), np.float32)
