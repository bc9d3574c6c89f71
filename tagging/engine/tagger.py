"""Running a trained model on pictures."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from animestudio.backbone import Backbone, load_backbone
from animestudio.devices import torch_device
from tagging.engine.basics import TUNED, Floats, Ints, TaggingError
from tagging.engine.extracting import features_of
from tagging.engine.features import FeatureCache, Features, Source
from tagging.engine.fitting import BATCH, logits_of, tensors_of
from tagging.engine.model import Model
from tagging.engine.network import Network

_BLOCK = 512  # The ridge prepares its landmarks once for this many pictures.


class Tagged(NamedTuple):
    places: Ints  # among the sources
    probabilities: Floats  # (pictures, tags)
    points: Floats  # (pictures, SHORT) in the model's space


class Tagger:
    def __init__(self, folder: Path) -> None:
        """Raises TaggingError or BackboneError."""
        self.model = model = Model.load(folder)
        self.backbone = load_backbone(model.backbone) if model.backbone else Backbone(str(folder / TUNED))
        if self.backbone.fingerprint != model.fingerprint:
            raise TaggingError(f"{self.backbone.name} has changed since this model was trained on it.")
        self.network = Network(len(model.tags), len(model.network["places"]), len(model.network["centre"]))
        self.network.load_state_dict(tensors_of(model.network))
        self.network.to(torch_device())

    def tag(
        self,
        sources: Sequence[Source],
        cache: FeatureCache | None,
        skip: Callable[[int, str], None],
        tick: Callable[[int], None],
    ) -> Iterator[Tagged]:
        """Blocks of results, in order. `tick` is told each picture's place as it is read."""

        def ticking() -> Iterator[tuple[int, Features]]:
            for place, features in features_of(self.backbone, sources, cache, skip):
                tick(place)
                yield place, features

        found = ticking()
        while block := dict(islice(found, _BLOCK)):
            yield Tagged(np.array(list(block)), *self._score(block.values()))

    def _score(self, block: Iterable[Features]) -> tuple[Floats, Floats]:
        model, (patches, each, _) = self.model, zip(*block, strict=True)
        summaries = np.stack(each)
        points = model.space.points(summaries)
        leaves = model.tree.route(points)[0]
        logits = [
            logits_of(self.network, np.stack(patches[at : at + BATCH]), model.correlations, leaves[at : at + BATCH])
            for at in range(0, len(patches), BATCH)
        ]
        ridge, network = model.ridge.scores(model.space, summaries), np.vstack([x.cpu().numpy() for x in logits])
        return model.calibration.probabilities(ridge, network, model.pairs), points
