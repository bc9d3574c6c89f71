"""What training makes small: FILM's L1, perceptual and Gram losses, and the error of the flow where it is known."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import avg_pool2d

from interp.film.examples import Example
from interp.film.weights import ModelError

WEIGHTS = {"l1": 1.0, "perceptual": 0.03, "gram": 0.03, "flow": 0.15, "roughness": 0.02}


class Batch(NamedTuple):
    frames: Tensor  # (3, N, 3, S, S) in 0..1: first keys, true in-betweens, last keys
    t: Tensor  # (N,)
    flow: Tensor | None = None  # (2, K, 2, S, S) from the in-between to each key, for the first K examples
    known: Tensor | None = None  # (K, 1, S, S) 1 where that flow holds


def batch_of(examples: Sequence[Example], device: str) -> Batch:
    frames = torch.from_numpy(np.stack([example.frames for example in examples], 1)).to(device)
    return Batch(frames.movedim(-1, 2) / 255, torch.tensor([float(example.t) for example in examples], device=device))


class Judge:
    """A ResNet's first two stages. The paper uses VGG-19, which takes ten times as long."""

    def __init__(self, name: str, device: str) -> None:
        from transformers import ResNetModel, logging

        # It would report, as if something were wrong, that the classifier is not used.
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            resnet = ResNetModel.from_pretrained(name, use_safetensors=True)
        except OSError:
            raise ModelError(
                f"The perceptual and Gram losses need {name} from Hugging Face, which could not be downloaded. "
                "Check the connection, or train with the L1 loss alone."
            ) from None
        self.stem = resnet.eval().requires_grad_(False).to(device, memory_format=torch.channels_last).embedder
        self.stages = resnet.encoder.stages[:2]

    def _seen(self, frames: Tensor) -> list[Tensor]:
        seen = [self.stem.embedder(((frames - 0.45) / 0.225).contiguous(memory_format=torch.channels_last))]
        x = self.stem.pooler(seen[0])
        for stage in self.stages:
            x = stage(x)
            seen.append(x)
        return seen

    def __call__(self, guess: Tensor, truth: Tensor) -> dict[str, Tensor]:
        """Each layer counts relative to the truth's own strength there, so none needs a weight."""
        perceptual = gram = 0
        for ours, theirs in zip(self._seen(guess), self._seen(truth), strict=True):
            perceptual += (ours - theirs).abs().mean().float() / (theirs.abs().mean().float() + 1e-6)
            our_gram, their_gram = ((x.flatten(2) @ x.flatten(2).mT).float() for x in (ours, theirs))
            gram += (our_gram - their_gram).norm() / (their_gram.norm() + 1e-6)
        return {"perceptual": perceptual, "gram": gram}


def flow_error(flows: list[Tensor], batch: Batch) -> Tensor:
    """It grows only as the logarithm of a miss, so that a part which cannot be found does not swamp the rest."""
    assert batch.flow is not None
    assert batch.known is not None
    count, known = len(batch.known), batch.known.repeat(2, 1, 1, 1)
    shares = torch.stack([batch.t, 1 - batch.t])[:, :count, None, None, None]
    truth, total = (batch.flow / shares).flatten(0, 1) * known, 0
    for level, flow in enumerate(flows[:6]):
        scale = 1 << level
        weight = avg_pool2d(known, scale)
        found = flow.unflatten(0, (2, -1))[:, :count].flatten(0, 1) * scale
        miss = ((found - avg_pool2d(truth, scale) / (weight + 1e-4)).square().sum(1, keepdim=True) + 0.01).sqrt()
        total += (torch.log1p(miss / (3 + scale / 2)) * weight).sum() / (weight.sum() + 1) / 6
    return total


def losses_of(guess: Tensor, flows: list[Tensor], batch: Batch, judge: Judge | None) -> dict[str, Tensor]:
    """By the names in WEIGHTS."""
    # The keys themselves are later carried by the flow, and a rough one would crumple their lines.
    roughness = sum(flows[0].diff(dim=axis).abs().mean() for axis in (2, 3))
    losses = {"l1": (guess - batch.frames[1]).abs().mean(), "roughness": roughness}
    if batch.flow is not None:
        losses["flow"] = flow_error(flows, batch)
    return losses | (judge(guess, batch.frames[1]) if judge else {})
