"""Each further FILM frame beside RIFE's, and the command's time and memory.

For RIFE, pass a command as for benchmarks.engine. --reference takes a safetensors file with a model's tensors, two keys
(check.first, check.last) and another implementation's frame between them (check.middle).
"""

import argparse
import shlex
import subprocess
import tempfile
from pathlib import Path

import cv2
import numpy as np
import torch
from safetensors.torch import load_file, save_file

from animestudio.character import draw_character
from animestudio.devices import half_precision, torch_device
from animestudio.pictures.writer import png_bytes
from benchmarks.engine import ACTIONS, command, median_seconds
from interp.engine.keys import make_sheets
from interp.engine.motion import Motion
from interp.film import frames, weights

SIZES = ((480, 270), (1920, 1080), (3840, 2160))


def keys_of(kind, size):
    keys = [draw_character(pose, size, two_valued=kind == "two-valued cel") for pose in ACTIONS["hop"]]
    if kind != "panning scene":
        return keys
    noise = np.random.default_rng(0).integers(60, 220, (20, 36, 3), np.uint8)
    ground = cv2.cvtColor(
        cv2.resize(noise, (size[0] * 51 // 50, size[1]), interpolation=cv2.INTER_CUBIC), cv2.COLOR_RGB2RGBA
    )
    grounds = ground[:, : size[0]], ground[:, -size[0] :]
    return [
        np.where(key[..., 3:] > 127, key | np.uint8([0, 0, 0, 255]), own)
        for key, own in zip(keys, grounds, strict=True)
    ]


def measure(kind, size, model, rife):
    keys = keys_of(kind, size)
    motion, times = Motion(make_sheets(keys, "AB")), iter(np.linspace(0.2, 0.8, 6))
    further = median_seconds(lambda: frames.draw(motion, frames.poses_at(motion, next(times)), model), 5)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{letter}.png") for letter in "AB"]
        for path, key in zip(paths, keys, strict=True):
            path.write_bytes(png_bytes(key))
        cold, memory = command([*paths, "--method", "film", "--model", model], folder)
        line = f"{kind:15} {size[0]:4} px: one more {further:5.2f} s, command {cold:5.1f} s in {memory:4.0f} MB"
        if rife and size[0] <= 1920:
            peer = subprocess.run([*shlex.split(rife), *paths, folder], capture_output=True, text=True, check=True)
            line += f"; RIFE's one more {float(peer.stdout) / 5:.2f} s"
    print(line)


def check(reference):
    tensors = load_file(reference)
    first, last, middle = (tensors.pop(f"check.{name}") for name in ("first", "last", "middle"))
    with tempfile.TemporaryDirectory() as folder:
        save_file(tensors, path := Path(folder, "model.safetensors"))
        ours, _ = weights.load(path)(first, last, torch.tensor([0.5]))
    print(f"Largest difference from the reference: {(ours - middle).abs().max():.1e}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rife", metavar="COMMAND")
    parser.add_argument("--model", type=Path, default=weights.BUNDLED)
    parser.add_argument("--reference", type=Path)
    options = parser.parse_args()
    if options.reference:
        check(options.reference)
    print(f"On {torch_device()}, in {half_precision(torch_device()) or torch.float32}")
    for size in SIZES:
        for kind in ("cel", "two-valued cel", "panning scene"):
            measure(kind, size, options.model, options.rife)


if __name__ == "__main__":
    main()
