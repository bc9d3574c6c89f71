"""The one trainer, for generated drawings and for a studio's footage. A run can stop at any step and go on."""

import json
import time
from collections.abc import Callable, Generator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors import safe_open
from safetensors.torch import save as encoded

from animestudio.devices import fast_precision, torch_device
from animestudio.files import write_whole
from interp.film import weights
from interp.film.losses import WEIGHTS, Batch, Judge, losses_of
from interp.film.network import Film
from interp.film.optimiser import Optimiser

CHECKPOINT = "checkpoint.safetensors"
MODEL = "model.safetensors"
SAVE_EVERY = 120  # seconds
WARM_UP = 40  # steps

Source = Callable[[int, np.random.Generator, int, int, str], Batch]  # step, randomness, count, side, device


@dataclass(frozen=True)
class Plan:
    """The run ends at `steps` or after `minutes` of training, whichever is first. The rate decays towards that end."""

    steps: int
    minutes: float = float("inf")
    rate: float = 2e-3
    batch: int = 6
    crop: int = 128
    judge: str | None = None  # the ResNet for the perceptual and Gram losses
    seed: int = 0


class Trainer:
    def __init__(self, network: Film, plan: Plan, folder: Path) -> None:
        """If `folder` holds a checkpoint, the run goes on from there."""
        self.plan, self.folder, self.device = plan, folder, torch_device()
        self.network = network.to(self.device, memory_format=torch.channels_last)
        self.optimiser = Optimiser(network)
        self.judge = Judge(plan.judge, self.device) if plan.judge else None
        self.step, self.seconds = 0, 0.0
        folder.mkdir(parents=True, exist_ok=True)
        if (folder / CHECKPOINT).exists():
            self._resume()

    @property
    def progress(self) -> float:
        return min(1.0, max(self.step / self.plan.steps, self.seconds / 60 / self.plan.minutes))

    def run(self, source: Source) -> Generator[dict[str, float]]:
        """Yield each step's losses. Closing the iterator saves the run."""
        saved = self.seconds
        try:
            while self.progress < 1:
                began = time.monotonic()
                losses = self._learn(source)
                self.seconds += time.monotonic() - began
                if self.seconds > saved + SAVE_EVERY:
                    self.save()
                    saved = self.seconds
                yield losses
        finally:
            self.save()

    def _learn(self, source: Source) -> dict[str, float]:
        plan = self.plan
        # Seeded by the step, so that a run which was stopped sees the batches that it would have seen.
        rng = np.random.default_rng([plan.seed, self.step])
        torch.manual_seed(rng.integers(2**62))
        batch = source(self.step, rng, plan.batch, plan.crop, self.device)
        with fast_precision(self.device, training=True):
            guess, flows = self.network(batch.frames[0], batch.frames[2], batch.t)
            losses = losses_of(guess, flows, batch, self.judge)
        torch.stack([WEIGHTS[name] * loss for name, loss in losses.items()]).sum().backward()
        rate = plan.rate * min(1, (self.step + 1) / WARM_UP) * min(1, 0.01 + (1 - self.progress) / 0.8)
        self.step += 1
        self.optimiser.step(self.step, rate)
        return {name: loss.item() for name, loss in losses.items()}

    def _tensors(self) -> dict[str, torch.Tensor]:
        return {**self.network.state_dict(), **self.optimiser.state}

    def save(self) -> None:
        tensors = {name: tensor.cpu().contiguous() for name, tensor in self._tensors().items()}
        run = json.dumps({"version": 1, "step": self.step, "seconds": self.seconds})
        write_whole(self.folder / CHECKPOINT, encoded(tensors, {"run": run}))
        weights.save(self.network, self.folder / MODEL)

    def _resume(self) -> None:
        with safe_open(self.folder / CHECKPOINT, "pt") as file:
            for name, tensor in self._tensors().items():
                if tensor.shape != (stored := file.get_tensor(name)).shape:
                    raise weights.ModelError(f"{self.folder} holds the run of another model. Choose another folder.")
                tensor.copy_(stored)
            run = json.loads(file.metadata()["run"])
        self.step, self.seconds = run["step"], run["seconds"]
