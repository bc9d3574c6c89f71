"""From pixels to features. Patches join an early layer, the last layer and the colours under them.

The last layer knows what things are but has forgotten their colour and line, which is what most anime tags are about.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch
from torch.nn import functional

from animestudio.backbone import Backbone
from tagging.engine.features import SIDE, FeatureCache, Features, Source
from tagging.engine.squares import Pixels, squared

_LEVELS = 5  # of each of red, green and blue in a patch's histogram


def describe(backbone: Backbone, pixels: Pixels) -> tuple[torch.Tensor, list[torch.Tensor]]:
    """Patches (pictures, patches, channels) within ±127, and the summary's blocks. Gradients pass through."""
    layers = backbone.features(pixels, [math.ceil(backbone.layers * quarter / 4) for quarter in (1, 2, 3, 4)])
    rows = layers[-1].patches.shape[1]
    grids, blocks = [], []
    for whole, grid in layers:
        if grid.shape[1] != rows:
            grid = functional.adaptive_avg_pool2d(grid.permute(0, 3, 1, 2), rows).permute(0, 2, 3, 1)  # noqa: PLW2901
        x = functional.layer_norm(grid.flatten(1, 2).float(), grid.shape[-1:])
        x = (32 * x / (1 + x.abs() / 4)).clamp(-127, 127)  # A few channels are huge, and would not fit a byte.
        mean = x.mean(1)
        spread = (x.square().mean(1) - mean.square()).clamp(min=1e-6).sqrt()
        grids.append(x)
        blocks += [functional.layer_norm(whole.float(), whole.shape[-1:]), mean, spread]
    colours = _colours(torch.from_numpy(pixels).to(backbone.device), rows)
    return torch.cat([grids[0], grids[-1], 127 * colours.sqrt()], 2), [*blocks, colours.mean(1) ** 0.25]


def _colours(pixels: torch.Tensor, rows: int) -> torch.Tensor:
    """(pictures, patches, 125): each patch's histogram, with a pixel shared among its nearest levels."""
    step = SIDE // rows
    patches = pixels[:, : rows * step, : rows * step].unflatten(1, (rows, step)).unflatten(3, (rows, step))
    patches = patches[:, :, ::2, :, ::2].permute(5, 0, 1, 3, 2, 4).flatten(4).flatten(2, 3)
    levels = torch.arange(_LEVELS, device=pixels.device)[:, None]
    red, green, blue = (1 - (patches[..., None, :] * ((_LEVELS - 1) / 255) - levels).abs()).clamp(min=0)
    return ((red[:, :, :, None] * green[:, :, None]).flatten(2, 3) @ blue.mT).flatten(2).float() / patches.shape[-1]


def features_of(
    backbone: Backbone, sources: Sequence[Source], cache: FeatureCache | None, skip: Callable[[int, str], None]
) -> Iterator[tuple[int, Features]]:
    """Each source's place and features, in order. One that cannot be read goes to `skip`, with the cause."""

    def fetch(source: Source) -> Features | Pixels:
        return (cache and cache.get(source.key)) or squared(source.read(), SIDE)

    for batch in read_ahead(sources, fetch, skip, 8 if backbone.device == "cpu" else 64):
        if fresh := [place for place, found in batch.items() if not isinstance(found, Features)]:
            with torch.inference_mode():
                patches, blocks = describe(backbone, np.stack([batch[place] for place in fresh]))
                grids, summaries = patches.round().to(torch.int8).cpu().numpy(), torch.cat(blocks, 1).half().cpu()
            lengths = np.array([block.shape[1] for block in blocks])
            for place, grid, summary in zip(fresh, grids, summaries.numpy(), strict=True):
                batch[place] = Features(grid, summary, lengths)
                if cache:
                    cache.put(sources[place].key, batch[place])
        yield from batch.items()


def read_ahead(
    sources: Sequence[Source], fetch: Callable[[Source], Any], skip: Callable[[int, str], None], size: int
) -> Iterator[dict[int, Any]]:
    """Batches of what `fetch` gives, by place. Threads decode the next batch while this one is used."""
    with ThreadPoolExecutor(min(4, size)) as pool:

        def order(start: int) -> dict[int, Any]:
            return {start + step: pool.submit(fetch, each) for step, each in enumerate(sources[start : start + size])}

        coming = order(0)
        for start in range(0, len(sources), size):
            ordered, coming, batch = coming, order(start + size), {}
            for place, future in ordered.items():
                try:
                    batch[place] = future.result()
                except (ValueError, OSError) as error:
                    skip(place, str(error))
            if batch:
                yield batch
