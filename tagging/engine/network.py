"""Hierarchical attention, the static GCN and the dynamic GCN: equations 5 to 8 of Lan et al. (2023).

Shapes: B pictures, N patches, C tags, D = WIDTH.
"""

from enum import IntEnum

import torch
from torch import nn
from torch.nn import functional

from tagging.engine.tree import SLOPE

WIDTH = 128  # D, and the paper's d_a


class Parts(IntEnum):
    """How much of the method a network has. Each includes the ones before it."""

    ATTENTION = 1
    STATIC = 2
    DYNAMIC = 3
    TREE = 4


class Network(nn.Module):  # type: ignore[misc]
    def __init__(self, tags: int, patches: int, channels: int, parts: Parts = Parts.TREE) -> None:
        super().__init__()
        self.parts = parts
        self.register_buffer("centre", torch.zeros(channels))
        self.register_buffer("spread", torch.ones(channels))
        self.narrow = nn.Linear(channels, WIDTH)
        self.places = nn.Parameter(torch.zeros(patches, WIDTH))
        self.keys = nn.Linear(WIDTH, WIDTH)  # W_s
        self.static_update = nn.Linear(WIDTH, WIDTH)  # W_st
        self.overall = nn.Linear(WIDTH, WIDTH)
        self.dynamic_update = nn.Linear(WIDTH, WIDTH)  # W_dy
        self.tag_queries = nn.Parameter(0.02 * torch.randn(tags, WIDTH))  # S
        self.tag_links = nn.Parameter(torch.zeros(tags, tags))  # A_st
        self.tag_likeness = nn.Parameter(0.02 * torch.randn(tags, 2 * WIDTH))  # W_A
        self.tag_weights = nn.Parameter(0.02 * torch.randn(tags, WIDTH))
        self.tag_biases = nn.Parameter(torch.zeros(tags))

    def forward(
        self, patches: torch.Tensor, correlations: torch.Tensor, leaves: torch.Tensor
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Logits (B, C) and attention (B, C, N).

        `patches` is (B, N, channels), `correlations` holds A_h for each leaf of the tree, and `leaves` is (B,).
        """
        # Standardising the weights gives the same as standardising the patches, which are far more numbers.
        weight = self.narrow.weight / self.spread
        bias = self.narrow.bias - (weight * self.centre).sum(1)
        x = functional.linear(patches, weight, bias)
        x = functional.leaky_relu(x + self.places.to(x.dtype), SLOPE)

        queries = self.tag_queries
        if self.parts >= Parts.TREE:
            present, order = leaves.unique(return_inverse=True)
            queries = (correlations[present] @ queries)[order]
        attention = torch.softmax(queries @ torch.tanh(self.keys(x)).mT, -1)
        v = attention @ x  # H

        if self.parts >= Parts.STATIC:
            v = v + functional.leaky_relu(self.static_update(self.tag_links @ v), SLOPE)
        if self.parts >= Parts.DYNAMIC:
            overall = functional.leaky_relu(self.overall(v.mean(1, keepdim=True)), SLOPE)
            links = torch.sigmoid(functional.linear(torch.cat([v, overall.expand_as(v)], 2), self.tag_likeness))
            v = v + functional.leaky_relu(self.dynamic_update(links.mT @ v / v.shape[1]), SLOPE)
        return (v.float() * self.tag_weights).sum(2) + self.tag_biases, attention
