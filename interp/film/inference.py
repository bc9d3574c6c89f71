"""Running a model. Importing this loads Torch."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
import torch

from animestudio.devices import half_precision, torch_device
from interp.engine.arrays import Floats, Pixels
from interp.film import weights
from interp.film.network import GRAIN, Film

_FINEST = 1  # The flow is smoothed before it moves a drawing, so its finest level is not worth finding.
# One at a time: each run uses every core, and several would only multiply the memory.
_running = threading.Lock()


@lru_cache(3)
def _ready(path: Path, _digest: str) -> tuple[Film, str, torch.dtype]:
    device = torch_device()
    precision = half_precision(device) or torch.float32
    return weights.load(path).to(device, precision, memory_format=torch.channels_last), device, precision


def guess(model: Path, first: Pixels, last: Pixels, t: float) -> tuple[Pixels, Floats]:
    """FILM's own frame between two (h, w, 3) keys, and (2, h, w, 2) how far from each pixel it looked in each key."""
    with _running, torch.inference_mode():
        network, pair = _prepared(model, first, last)
        frame, flows = network(*pair, torch.tensor([float(t)], device=pair[0].device), _FINEST)
        picture = (_cropped(frame, first)[0].clip(0, 1) * 255).round()
        return np.ascontiguousarray(picture, np.uint8), _to_time(_cropped(flows[0], first), t)


def guess_flows(model: Path, first: Pixels, last: Pixels, t: float) -> Floats:
    """The second half of `guess`, roughly: from keys of half the size."""
    size = np.array(first.shape[1::-1])
    half = (size + 1) // 2
    first, last = (cv2.resize(key, half.tolist(), interpolation=cv2.INTER_AREA) for key in (first, last))
    with _running, torch.inference_mode():
        network, pair = _prepared(model, first, last)
        flows = _to_time(_cropped(network.flows(pair[0], pair[1], _FINEST)[0], first), t)
    return np.stack([cv2.resize(flow * (size / half).astype(np.float32), size.tolist()) for flow in flows])


def _prepared(model: Path, first: Pixels, last: Pixels) -> tuple[Film, Sequence[torch.Tensor]]:
    height, width = first.shape[:2]
    # Repeating the border adds no line there, as zeros would around a white cel.
    keys = np.pad([first, last], [(0, 0), (0, -height % GRAIN), (0, -width % GRAIN), (0, 0)], "edge")
    network, device, precision = _ready(model, weights.digest_of(model))
    return network, (torch.from_numpy(keys).to(device).movedim(-1, 1) / 255).to(precision).chunk(2)


def _cropped(output: torch.Tensor, key: Pixels) -> Floats:
    return np.asarray(output[..., : key.shape[0], : key.shape[1]].movedim(1, -1).nan_to_num(0, 0, 0).cpu().numpy())


def _to_time(flows: Floats, t: float) -> Floats:
    furthest, shares = max(flows.shape[1:3]), np.array([t, 1 - t], np.float32)[:, None, None, None]
    return np.ascontiguousarray(flows.clip(-furthest, furthest) * shares)
