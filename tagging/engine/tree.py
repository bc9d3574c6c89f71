"""A grown GAN-Tree: sending pictures down it, and assigning tags to its clusters (section 3.2 of the paper)."""

from typing import NamedTuple

import numpy as np

from tagging.engine.basics import Flags, Floats, Ints
from tagging.engine.lesson import YES

INPUTS, HIDDEN, LATENT = 32, 64, 8
APART = 8.5 / LATENT**0.5  # Each coordinate of a child's prior mean, one way or the other.
SLOPE = 0.2
DELTA = 0.02


class Tree(NamedTuple):
    """Node 0 is the root, and a node comes after its parent. Each node that was split keeps its split's encoder."""

    parents: Ints  # (nodes,), -1 for the root. Siblings are neighbours.
    first: Floats  # (nodes, HIDDEN, INPUTS + 1), the last column being biases
    second: Floats  # (nodes, LATENT, HIDDEN + 1)
    gains: Floats  # (nodes,): the ICR of the node's split

    def route(self, points: Floats) -> tuple[Ints, Floats]:
        """Each picture's leaf, and its (pictures, nodes) log-likelihood under each prior on its way, else -inf.

        It looks at features alone, never at tags.
        """
        nodes = np.zeros(len(points), np.int64)
        likelihoods = np.full((len(points), len(self.parents)), -np.inf, np.float32)
        likelihoods[:, 0] = 0
        for left in range(1, len(self.parents), 2):
            node = self.parents[left]
            rows = np.flatnonzero(nodes == node)
            hidden = inputs_of(points[rows]) @ self.first[node, :, :-1].T + self.first[node, :, -1]
            latents = np.maximum(hidden, SLOPE * hidden) @ self.second[node, :, :-1].T + self.second[node, :, -1]
            right = latents.sum(1) > 0
            nodes[rows] = left + right
            likelihoods[rows, nodes[rows]] = -((latents - APART * (2 * right[:, None] - 1)) ** 2).sum(1) / 2
        return nodes, likelihoods


def inputs_of(points: Floats) -> Floats:
    """The leading principal coordinates, brought to about unit size."""
    return np.asarray(points[:, :INPUTS] * INPUTS**0.5, np.float32)


def lineage(parents: Ints) -> Flags:
    """(nodes, nodes): whether the second is the first or above it."""
    above = np.eye(len(parents), dtype=bool)
    for node in range(1, len(parents)):
        above[node] |= above[parents[node]]
    return above


def assign_labels(tree: Tree, points: Floats, labels: Ints, pairs: Ints) -> Ints:
    """The node that each tag is assigned to, or -1. It goes from the top down, and uses a tag once."""
    likelihoods, truth = tree.route(points)[1], labels == YES
    inside, above = np.isfinite(likelihoods), lineage(tree.parents)
    homes = np.full(labels.shape[1], -1)
    for node in np.argsort(above.sum(1), kind="stable")[1:]:
        if not (size := inside[:, node].sum()):
            continue
        own, likelihood = truth[inside[:, node]], likelihoods[inside[:, node], node]
        posterior, before = own.mean(0), truth[inside[:, tree.parents[node]]].mean(0)
        # A tag that is as common outside the cluster says nothing about it.
        free = (homes < 0) & (posterior - before > np.sqrt(before * (1 - before) / size))
        free &= own[likelihood >= likelihood.mean() - 1e-6].any(0)  # Equation 4: some typical member carries it.
        on_the_way = (homes >= 0) & above[node][homes]
        free[pairs[on_the_way[pairs[:, 0]], 1]] = False  # No ancestor of a tag is assigned below that tag.
        if free.any():
            homes[free & (posterior >= posterior[free].max() - DELTA)] = node
    return homes


def correlations(parents: Ints, homes: Ints, pairs: Ints) -> Floats:
    """A_h for a picture in each node, (nodes, tags, tags).

    It is the identity, plus a half shared among a tag's relatives that were assigned on the way down.
    """
    related = np.zeros((len(homes), len(homes)), np.float32)
    related[pairs[:, 0], pairs[:, 1]] = related[pairs[:, 1], pairs[:, 0]] = 1
    identity = np.eye(len(homes), dtype=np.float32)
    links = (related + identity) * ((homes >= 0) & lineage(parents)[:, homes])[:, None]
    return np.asarray(identity + links / np.maximum(2 * links.sum(2, keepdims=True), 1), np.float32)
