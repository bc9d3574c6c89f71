"""Growing a GAN-Tree over picture features (Kundu et al., 2019, as section 3.1 of the paper uses it)."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import nn
from torch.nn import functional

from tagging.engine.basics import Flags, Floats, Ints
from tagging.engine.space import evenly
from tagging.engine.tree import APART, HIDDEN, INPUTS, LATENT, SLOPE, Tree, inputs_of

MOST_LEAVES = 16
SMALLEST = 8  # pictures in a cluster
_GROWN_ON = 5000
_BATCH = 64
_ROOT_STEPS, _NODE_STEPS, _SPLIT_STEPS = 120, 30, 60
_SETTLED = 2.5  # A latent this near its prior's mean stays with that child.
_HALVING = -np.log(1 - 2 / np.pi) / 2 - np.log(2)  # What one Gaussian gains by being cut through its mean.


class _Gan(NamedTuple):
    """One node's networks. Latents are measured from the node's own prior mean."""

    encoder: Any
    generator: Any
    discriminator: Any


def grow(points: Floats, tick: Callable[[int], None] = lambda _: None) -> Tree:
    """Split the largest cluster again and again, until no split passes the ICR test. `tick` is told the leaves."""
    torch.manual_seed(0)
    x = torch.from_numpy(inputs_of(points[evenly(len(points), _GROWN_ON)]))
    width = x.shape[1]
    root = _Gan(_layers(width, LATENT), _layers(LATENT, width), _layers(width + LATENT, 1))
    parents, splits, waiting = [-1], {}, {0: (x, root)}
    while waiting and (leaves := len(parents) // 2 + 1) < MOST_LEAVES:
        tick(leaves)
        node = max(waiting, key=lambda each: len(waiting[each][0]))
        own, gan = waiting.pop(node)
        if len(own) < 2 * SMALLEST:
            break
        _train_gan(gan, own, _NODE_STEPS if node else _ROOT_STEPS)
        encoder, generators, right = _split(gan, own)
        if (gain := information_change_rate(own.numpy(), right.numpy())) <= 0:
            continue
        splits[node] = (encoder, gain)
        for side, generator in enumerate(generators):
            child = _Gan(deepcopy(encoder), generator, deepcopy(gan.discriminator))
            child.encoder[2].bias.data -= APART * (2 * side - 1)
            waiting[len(parents)] = (own[right == side], child)
            parents.append(node)

    shapes = [(HIDDEN, min(width, INPUTS) + 1), (LATENT, HIDDEN + 1), ()]
    tree = Tree(np.array(parents), *(np.zeros((len(parents), *shape), np.float32) for shape in shapes))
    for node, (encoder, gain) in splits.items():
        tree.first[node], tree.second[node] = (
            torch.cat([layer.weight, layer.bias[:, None]], 1).detach().numpy() for layer in encoder[::2]
        )
        tree.gains[node] = gain
    return tree


def information_change_rate(x: Floats, right: Flags) -> float:
    """The log-likelihood that a picture gains, in nats, when two Gaussians of one shape replace a single one.

    It is measured on the features, because the split has forced the latents apart whatever they are. Cutting one
    Gaussian in half also gains something, and so does every extra parameter. Both are taken off.
    """
    if min(right.sum(), (~right).sum()) < SMALLEST:
        return -np.inf
    whitened = np.linalg.svd(x - x.mean(0), full_matrices=False)[0][:, : len(x) // 8]
    share = right.mean()
    explained = ((whitened.T @ right) ** 2).sum() / (len(x) * share * (1 - share))
    gain = -np.log(max(1 - explained, 1e-6)) / 2 + share * np.log(share) + (1 - share) * np.log(1 - share)
    return float(gain - _HALVING - 2 * whitened.shape[1] / len(x))


def _layers(inputs: int, outputs: int) -> Any:
    return nn.Sequential(nn.Linear(inputs, HIDDEN), nn.LeakyReLU(SLOPE), nn.Linear(HIDDEN, outputs))


def _adam(rate: float, *networks: Any) -> Any:
    return torch.optim.Adam([p for network in networks for p in network.parameters()], rate, (0.5, 0.99), fused=True)


def _step(optimiser: Any, loss: torch.Tensor) -> None:
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()


def _train_gan(gan: _Gan, x: torch.Tensor, steps: int) -> None:
    """Adversarially learned inference: the discriminator tells (x, E(x)) from (G(z), z)."""
    makers, judge = _adam(1e-2, gan.encoder, gan.generator), _adam(3e-3, gan.discriminator)
    real = torch.cat([torch.ones(_BATCH, 1), torch.zeros(_BATCH, 1)])
    for _ in range(steps):
        batch, drawn = x[torch.randint(len(x), (_BATCH,))], torch.randn(_BATCH, LATENT)
        latents = gan.encoder(batch)
        rebuilt, invented = gan.generator(torch.cat([latents, drawn])).chunk(2)
        joint = torch.cat([torch.cat([batch, latents], 1), torch.cat([invented, drawn], 1)])
        _step(judge, functional.binary_cross_entropy_with_logits(gan.discriminator(joint.detach()), real))
        fooling = functional.binary_cross_entropy_with_logits(gan.discriminator(joint), 1 - real)
        _step(makers, fooling + (rebuilt - batch).square().sum(1).mean())


def _split(gan: _Gan, x: torch.Tensor) -> tuple[Any, list[Any], torch.Tensor]:
    """One encoder and two generators, trained on L_nll + L_recon, and which pictures go to the second child."""
    encoder, generators = deepcopy(gan.encoder), [deepcopy(gan.generator) for _ in range(2)]
    with torch.no_grad():
        sides = torch.from_numpy(_seeds(gan.generator(gan.encoder(x)).numpy()))
    optimiser = _adam(1e-2, encoder, *generators)
    for step in range(_SPLIT_STEPS):
        assigned, unassigned = (sides >= 0).nonzero()[:, 0], (sides < 0).nonzero()[:, 0]
        # Until the seeds have pulled the two sides apart, the likelier prior of the rest is chance.
        pools = [assigned, unassigned if len(unassigned) and step >= _SPLIT_STEPS // 3 else assigned]
        rows = torch.cat([pool[torch.randint(len(pool), (_BATCH // 2,))] for pool in pools])
        latents = encoder(x[rows])
        side = torch.where(sides[rows] >= 0, sides[rows], latents.sum(1) > 0)
        offsets = latents - APART * (2 * side[:, None] - 1)
        rebuilt = torch.where(side[:, None] == 1, generators[1](offsets), generators[0](offsets))
        losses = offsets.square().sum(1) / 2 + (rebuilt - x[rows]).square().sum(1)
        _step(optimiser, (losses / side.bincount()[side]).sum())  # Each side is averaged alone, or one would take all.
        settled = offsets.detach().norm(dim=1) < _SETTLED
        sides[rows[settled]] = side[settled]
    with torch.no_grad():
        return encoder, generators, encoder(x).sum(1) > 0


def _seeds(x: Floats) -> Ints:
    """0 or 1 by 2-means for the clearer two thirds of each side, and -1 for the rest."""
    x = x - x.mean(0)
    margins = x @ np.linalg.svd(x, full_matrices=False)[2][0]
    for _ in range(10):
        if (right := margins > 0).all() or not right.any():
            return np.arange(len(x)) % 2
        low, high = x[~right].mean(0), x[right].mean(0)
        margins = (x - (low + high) / 2) @ (high - low)
    sides = np.full(len(x), -1)
    for side, members in enumerate((~right, right)):
        sides[members & (np.abs(margins) >= np.quantile(np.abs(margins[members]), 1 / 3))] = side
    return sides
