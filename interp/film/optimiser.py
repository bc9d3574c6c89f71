"""Muon (Jordan et al. 2024) for the convolutions, and Adam for the rest. Torch's own Muon takes only matrices."""

import torch
from torch import Tensor, nn

from animestudio.devices import half_precision

MOMENTUM = 0.93
DECAY = 0.03
ADAM_RATE = 0.12  # as a share of Muon's


def orthogonal(update: Tensor) -> Tensor:
    """Bring all its singular values near 1, by five Newton-Schulz steps."""
    x = update.flatten(1).to(half_precision(update.device.type, training=True) or torch.float32)
    tall = x.shape[0] > x.shape[1]
    x = (x.T if tall else x) / (x.norm() + 1e-7)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return (x.T if tall else x).reshape(update.shape)


class Optimiser:
    def __init__(self, network: nn.Module) -> None:
        self.parameters = dict(network.named_parameters())
        self.state = {f"mean.{name}": torch.zeros_like(value) for name, value in self.parameters.items()}
        self.state |= {
            f"square.{name}": torch.zeros_like(value)
            for name, value in self.parameters.items()
            if value.ndim < 4 or min(value.shape[:2]) <= 3
        }

    def step(self, number: int, rate: float) -> None:
        """Take step `number`, counted from 1, along the gradients, and clear them."""
        with torch.no_grad():
            # One batch that overflows must not undo a run.
            usable = nn.utils.clip_grad_norm_(self.parameters.values(), 1.0).isfinite()
            for name, value in self.parameters.items() if usable else ():
                mean = self.state[f"mean.{name}"].lerp_(value.grad, 1 - MOMENTUM)
                if (square := self.state.get(f"square.{name}")) is None:
                    value.mul_(1 - DECAY * rate).sub_(orthogonal(value.grad.lerp(mean, MOMENTUM)), alpha=rate)
                else:
                    spread = (square.lerp_(value.grad.square(), 0.01) / (1 - 0.99**number)).sqrt() + 1e-8
                    value.addcdiv_(mean, spread, value=-ADAM_RATE * rate / (1 - MOMENTUM**number))
        for value in self.parameters.values():
            value.grad = None
