"""Compare FILM's frame with another implementation's."""

import argparse
import tempfile
from pathlib import Path

import torch
from safetensors.torch import load_file, save_file

from interp.film import weights


def main(argv=None):
    parser = argparse.ArgumentParser("python -m benchmarks film", description=__doc__)
    holds = "safetensors: a model's tensors, two keys (check.first, check.last) and their frame (check.middle)"
    parser.add_argument("reference", type=Path, help=holds)
    tensors = load_file(parser.parse_args(argv).reference)
    first, last, middle = (tensors.pop(f"check.{name}") for name in ("first", "last", "middle"))
    with tempfile.TemporaryDirectory() as folder:
        save_file(tensors, path := Path(folder, "model.safetensors"))
        ours, _ = weights.load(path)(first, last, torch.tensor([0.5]))
    print(f"Largest difference from the reference: {(ours - middle).abs().max():.1e}")
