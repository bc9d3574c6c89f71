"""The network's training loop. It saves after every epoch, so that stopped work can be resumed."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from animestudio.devices import fast_precision, half_precision, torch_device
from tagging.engine.basics import Arrays, Floats, Ints, TaggingError, load_arrays, save_arrays, section, sections
from tagging.engine.lesson import YES
from tagging.engine.metrics import mean_ap
from tagging.engine.network import Network, Parts

BATCH = 16
_RATE, _DECAY = 3e-3, 0.2
_BACKBONE_RATE = 2e-5
_QUICK = ("tag_queries", "tag_weights", "places")  # Each is used by few terms of the loss, so they learn faster.
_MOST_BOOST = 8

Point = dict[str, float]


@dataclass
class Course:
    """What the network is trained on. `rows` and `held_out` are places in the other arrays."""

    patches: Callable[[Ints], Any]  # rows → (rows, patches, channels), an array or a tensor
    labels: Ints
    trust: Floats
    leaves: Ints
    correlations: Floats
    rows: Ints
    held_out: Ints
    boost: Floats = field(init=False)  # how much more a "yes" counts, for each tag: most for the rare

    def __post_init__(self) -> None:
        self.boost = np.minimum(self.shares() ** -0.5, _MOST_BOOST).astype(np.float32)

    def shares(self) -> Floats:
        return np.asarray(((self.labels[self.rows] == YES).sum(0) + 0.5) / (self.trust[self.rows].sum(0) + 1))

    def usual_epochs(self) -> int:
        """Ten, or for a small set enough to make 400 steps."""
        return max(10, min(80, math.ceil(400 * BATCH / len(self.rows))))


def new_network(course: Course, pairs: Ints, parts: Parts) -> Network:
    torch.manual_seed(0)
    sample = torch.as_tensor(course.patches(np.random.default_rng(0).permutation(course.rows)[:128])).float()
    network = Network(course.labels.shape[1], sample.shape[1], sample.shape[2], parts)
    with torch.no_grad():
        network.centre[:] = sample.mean((0, 1))
        network.spread[:] = sample.std((0, 1)) + 8
        network.tag_biases[:] = torch.from_numpy(course.shares()).logit()
        # The static graph starts as the hierarchy, and is then free.
        links = network.tag_links
        links[pairs[:, 0], pairs[:, 1]] = links[pairs[:, 1], pairs[:, 0]] = 1
        links /= 2 * links.sum(1, keepdim=True).clamp(min=1)
    network.to(torch_device())
    return network


def logits_of(network: Network, patches: Any, correlations: Any, leaves: Ints, *, training: bool = False) -> Any:
    device = network.centre.device.type
    patches = torch.as_tensor(patches).to(device).to(half_precision(device, training=training) or torch.float32)
    with torch.set_grad_enabled(training), fast_precision(device, training=training):
        return network(patches, torch.as_tensor(correlations, device=device), torch.tensor(leaves, device=device))[0]


def predict(network: Network, course: Course, rows: Ints, tick: Callable[[int], None] = lambda _: None) -> Floats:
    found = np.empty((len(rows), course.labels.shape[1]), np.float32)
    for start in range(0, len(rows), BATCH):
        tick(start)
        batch = rows[start : start + BATCH]
        with torch.no_grad():
            logits = logits_of(network, course.patches(batch), course.correlations, course.leaves[batch])
        found[start : start + BATCH] = logits.cpu().numpy()
    return found


def fit(
    network: Network,
    course: Course,
    epochs: int,
    checkpoint: tuple[Path, str],
    report: Callable[[float, list[Point]], None],
    backbone: Any = None,
) -> list[Point]:
    """Train, with `backbone` too if it is given, and return the curve. `report` is told the share done and the curve.

    `checkpoint` is a file, and a digest of the work. Training carries on from the file if its digest is the same.
    """
    rate = _RATE / 5 if backbone else _RATE
    named = dict(network.named_parameters())
    groups = [
        {"params": [weight for name, weight in named.items() if name not in _QUICK], "peak": rate},
        {"params": [named[name] for name in _QUICK], "peak": 4 * rate},
        *([{"params": list(backbone.parameters()), "peak": _BACKBONE_RATE}] if backbone else []),
    ]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=_DECAY, fused=True)
    everything = torch.nn.ModuleList([network, *([backbone] if backbone else [])])
    curve = _restore(checkpoint, everything, optimiser)
    device = network.centre.device
    boost, correlations = (torch.from_numpy(array).to(device) for array in (course.boost, course.correlations))

    for epoch in range(len(curve), epochs):
        order = np.random.default_rng(epoch).permutation(course.rows)
        batches, total = np.array_split(order, math.ceil(len(order) / BATCH)), 0.0
        for step, batch in enumerate(batches):
            share = (epoch + (step + 0.5) / len(batches)) / epochs
            report(share, curve)
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * min(10 * share, (1 + math.cos(math.pi * share)) / 2)
            logits = logits_of(network, course.patches(batch), correlations, course.leaves[batch], training=True)
            truth, trust = (torch.from_numpy(x).to(device) for x in (course.labels[batch] == YES, course.trust[batch]))
            loss = functional.binary_cross_entropy_with_logits(logits, truth.float(), trust, pos_weight=boost)
            optimiser.zero_grad()
            loss.backward()
            optimiser.step()
            total += loss.item()
        point = {"epoch": epoch + 1, "loss": total / len(batches)}
        held_out = course.held_out[:1000]
        if (score := mean_ap(course.labels[held_out], predict(network, course, held_out))) is not None:
            point["mAP"] = score
        curve.append(point)
        moments = {str(place): arrays_of(state) for place, state in optimiser.state_dict()["state"].items()}
        arrays = sections(weights=arrays_of(everything.state_dict()), **moments)
        save_arrays(checkpoint[0], arrays, digest=checkpoint[1], curve=curve, moments=list(moments))
    report(1, curve)
    return curve


def _restore(checkpoint: tuple[Path, str], networks: Any, optimiser: Any) -> list[Point]:
    with suppress(FileNotFoundError, TaggingError):
        arrays, facts = load_arrays(checkpoint[0])
        if facts["digest"] == checkpoint[1]:
            networks.load_state_dict(tensors_of(section(arrays, "weights")))
            state = {int(place): tensors_of(section(arrays, place)) for place in facts["moments"]}
            optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
            return list(facts["curve"])
    return []


def arrays_of(state: dict[str, Any]) -> Arrays:
    return {name: tensor.detach().cpu().numpy() for name, tensor in state.items()}


def tensors_of(arrays: Arrays) -> dict[str, Any]:
    return {name: torch.tensor(array) for name, array in arrays.items()}
