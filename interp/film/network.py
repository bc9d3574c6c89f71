"""FILM at any width: Reda et al., "FILM: Frame Interpolation for Large Motion", ECCV 2022.

The tensors have the names that they have in the public checkpoint, which is `Film(64, (32, 64, 128, 256))`.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import avg_pool2d, embedding_bag, grid_sample, interpolate, leaky_relu, pad

STAGES = 4  # of the encoder. The decoder sees one pyramid level more.
LEVELS = 7
GRAIN = 1 << (LEVELS - 1)  # A picture's sides must be multiples of this.


class Conv(nn.Module):  # type: ignore[misc]
    def __init__(self, inputs: int, outputs: int, size: int, *, linear: bool = False) -> None:
        super().__init__()
        self.size, self.linear = size, linear
        self.conv = nn.Conv2d(inputs, outputs, size, padding=(size - 1) // 2)

    def forward(self, x: Tensor) -> Tensor:
        y = self.conv(pad(x, (0, 1, 0, 1)) if self.size == 2 else x)
        return y if self.linear else leaky_relu(y, 0.2, inplace=True)


def _group(**children: nn.Module) -> Any:
    return nn.ModuleDict(children)


def _flow_head(inputs: int, width: int) -> nn.Module:
    wide = [Conv(before, width, 3) for before in (inputs, width, width)]
    return _group(_convs=nn.Sequential(*wide, Conv(width, width // 2, 1), Conv(width // 2, 2, 1, linear=True)))


def pull(x: Tensor, flow: Tensor) -> Tensor:
    """(N, C, H, W) `x` at each pixel plus (N, 2, H, W) `flow`, which is x then y, clamped at the border."""
    height, width = flow.shape[-2:]
    # Places are clamped here because Apple's GPU has no border mode. They stay in 32 bits: 16 cannot address a pixel.
    xs = (torch.arange(width, device=x.device) + flow[:, 0]).clamp(0, width - 1)
    ys = (torch.arange(height, device=x.device)[:, None] + flow[:, 1]).clamp(0, height - 1)
    if x.is_cpu and not torch.is_grad_enabled():
        return _gathered(x, xs.nan_to_num(), ys.nan_to_num())
    grid = torch.stack([(xs + 0.5) * (2 / width) - 1, (ys + 0.5) * (2 / height) - 1], -1)
    return grid_sample(x.float(), grid, align_corners=False).to(x.dtype, memory_format=torch.channels_last)


def _gathered(x: Tensor, xs: Tensor, ys: Tensor) -> Tensor:
    """A CPU takes a fifth of `grid_sample`'s time to read each pixel's channels as one row of a table."""
    count, channels, height, width = x.shape
    left, top = xs.clamp(max=width - 2).floor(), ys.clamp(max=height - 2).floor()
    across, down = xs - left, ys - top
    both = across * down
    weights = torch.stack([1 - across - down + both, across - both, down - both, both], -1).view(-1, 4)
    corner = (top * width + left).int() + height * width * torch.arange(count, dtype=torch.int32)[:, None, None]
    rows = corner.view(-1, 1) + torch.tensor([0, 1, width, width + 1], dtype=torch.int32)
    moved = embedding_bag(rows, x.movedim(1, -1).reshape(-1, channels), mode="sum", per_sample_weights=weights.to(x))
    return moved.view(count, height, width, channels).movedim(-1, 1)


class Film(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int = 16, flow_widths: Sequence[int] = (16, 48, 96, 192)) -> None:
        """`flow_widths` are those of the flow predictors, from the finest level to the shared one."""
        super().__init__()
        stages = [width << stage for stage in range(STAGES)]
        stacked = [sum(stages[: level + 1]) for level in range(STAGES + 1)]
        blocks = [nn.Sequential(Conv(a, b, 3), Conv(b, b, 3)) for a, b in zip([3, *stages], stages, strict=False)]
        self.extract = _group(extract_sublevels=_group(convs=nn.ModuleList(blocks)))
        heads = [_flow_head(2 * stacked[level], flow_widths[level]) for level in range(STAGES)]
        self.predict_flow = _group(_predictor=heads[3], _predictors=nn.ModuleList(heads[2::-1]))
        aligned = [2 * (channels + 5) for channels in stacked]
        below = [*stages[1:], aligned[STAGES]]
        rises = [
            nn.ModuleList([Conv(below[i], own, 2, linear=True), Conv(aligned[i] + own, own, 3), Conv(own, own, 3)])
            for i, own in enumerate(stages)
        ]
        self.fuse = _group(output_conv=nn.Conv2d(width, 3, 1), convs=nn.ModuleList(rises[::-1]))

    def forward(self, first: Tensor, last: Tensor, t: Tensor, finest: int = 0) -> tuple[Tensor, list[Tensor]]:
        """The frame at (N,) times `t` between (N, 3, H, W) keys in 0..1, and the flow at each level, finest first.

        A flow is (2N, 2, h, w), in its level's pixels and over the whole span: towards the first keys, then the last.
        Below the level `finest`, flows are only enlarged.
        """
        images, features = self._pyramids(first, last)
        flows = self._flows(features, finest)
        return self._fused(images, features, flows, torch.cat([t, 1 - t]).view(-1, 1, 1, 1)), flows

    def flows(self, first: Tensor, last: Tensor, finest: int = 0) -> list[Tensor]:
        """The same flows, without the cost of the frame."""
        return self._flows(self._pyramids(first, last)[1], finest)

    def _pyramids(self, first: Tensor, last: Tensor) -> tuple[list[Tensor], list[Tensor]]:
        images = [torch.cat([first, last]).contiguous(memory_format=torch.channels_last)]
        for _ in range(LEVELS - 1):
            images.append(avg_pool2d(images[-1], 2))
        return images, self._features(images)

    def _features(self, images: list[Tensor]) -> list[Tensor]:
        """One encoder runs on every level, so that a small thing's large motion is found like a large thing's."""
        pieces: list[list[Tensor]] = [[] for _ in images]
        for level, image in enumerate(images):
            x = image
            for stage, block in enumerate(self.extract.extract_sublevels.convs[: LEVELS - level]):
                x = block(avg_pool2d(x, 2) if stage else x)
                pieces[level + stage].insert(0, x)
        return [torch.cat(level, 1) if len(level) > 1 else level[0] for level in pieces]

    def _flows(self, features: list[Tensor], finest: int) -> list[Tensor]:
        flows: list[Tensor] = []
        for level in reversed(range(LEVELS)):
            head = self.predict_flow._predictors[2 - level] if level < 3 else self.predict_flow._predictor
            own = features[level]
            flow = 2 * interpolate(flows[0], own.shape[-2:], mode="bilinear") if flows else 0
            if level >= finest:
                other = torch.cat(own.chunk(2)[::-1])
                flow = flow + head._convs(torch.cat([other, pull(own, flow) if flows else own], 1)).float()
            flows.insert(0, flow)
        return flows

    def _fused(self, images: list[Tensor], features: list[Tensor], flows: list[Tensor], shares: Tensor) -> Tensor:
        def aligned(level: int) -> list[Tensor]:
            flow, own = flows[level] * shares, features[level]
            moved = pull(torch.cat([images[level].to(own.dtype), own], 1), flow)
            return [*moved.chunk(2), *flow.to(own.dtype, memory_format=torch.channels_last).chunk(2)]

        x = torch.cat(aligned(STAGES), 1)
        for level, (rise, first, second) in zip(reversed(range(STAGES)), self.fuse.convs, strict=True):
            risen = rise(interpolate(x, scale_factor=2).to(x.dtype))
            x = second(first(torch.cat([*aligned(level), risen], 1)))
        return self.fuse.output_conv(x).float()
