"""Running a model. Importing this loads Torch."""

import threading
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch

from animestudio.devices import half_precision, torch_device
from interp.engine.arrays import Floats, Pixels
from interp.film import weights
from interp.film.network import GRAIN, Film

# One at a time: each run uses every core, and several would only multiply the memory.
_running = threading.Lock()


@lru_cache(3)
def _ready(path: Path, _digest: str) -> tuple[Film, str, torch.dtype]:
    device = torch_device()
    precision = half_precision(device) or torch.float32
    return weights.load(path).to(device, precision, memory_format=torch.channels_last), device, precision


def guess(model: Path, first: Pixels, last: Pixels, t: float) -> tuple[Pixels, Floats]:
    """FILM's own frame between two (h, w, 3) keys, and (2, h, w, 2) how far from each pixel it looked in each key."""
    height, width = first.shape[:2]
    # Repeating the border adds no line there, as zeros would around a white cel.
    keys = np.pad([first, last], [(0, 0), (0, -height % GRAIN), (0, -width % GRAIN), (0, 0)], "edge")
    with _running, torch.inference_mode():
        network, device, precision = _ready(model, weights.digest_of(model))
        pair = (torch.from_numpy(keys).to(device).movedim(-1, 1) / 255).to(precision)
        frame, flows = network(pair[:1], pair[1:], torch.tensor([float(t)], device=device))
        frame, flow = (
            x[..., :height, :width].movedim(1, -1).nan_to_num(0, 0, 0).cpu().numpy() for x in (frame, flows[0])
        )
    shares = np.array([t, 1 - t], np.float32)[:, None, None, None]
    flow = np.ascontiguousarray(flow.clip(-max(height, width), max(height, width)) * shares)
    return np.ascontiguousarray((frame[0].clip(0, 1) * 255).round(), np.uint8), flow
