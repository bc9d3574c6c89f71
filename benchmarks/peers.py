"""Other programs for the same work. None is estimated: one that is not here has no time."""

import importlib
import shlex
import sys
import time
from pathlib import Path

import numpy as np
from PIL import Image

from animestudio.hub import TRANSFORMERS_FILES, BackboneError, model_folder
from benchmarks.cases import MissingError, Peer
from benchmarks.data import LARGE

SLOW_S = 15
OKS_SIGMAS = np.array([26, 25, 25, 35, 35, 79, 79, 72, 72, 62, 62, 107, 107, 87, 87, 89, 89], np.float32) / 1000


def installed(module, package):
    try:
        return importlib.import_module(module)
    except ImportError:
        raise MissingError(f"No peer: pip install {package}") from None


def _warm_and_cold(name, words):
    """Two peers from one run of a program that prints its own warm seconds. `words` gives its command line."""

    def both(bench, size):
        """Again for each row unless it is slow, since a shared machine's speed drifts from minute to minute."""
        latest = bench.once((name, size), list)
        if not latest or latest[1] < SLOW_S:
            whole, printed = bench.run(*words(bench, size))
            latest[:] = float(printed.split()[-1]), whole.seconds
        return latest

    def peer(label, which):
        return Peer(label, lambda bench, size: both(bench, size)[which])

    return peer(name, 0), peer(f"{name}, cold", 1)


def _rife(bench, size):
    if not bench.options.rife:
        raise MissingError("No peer: give --rife")
    if size == LARGE.value and not bench.options.all:
        raise MissingError("The peer runs with --all")
    keys = sorted(bench.folder(bench.data.key_files(size)).iterdir())
    return *shlex.split(bench.options.rife, posix=sys.platform != "win32"), *keys, bench.folder()


def _plain(bench, count):
    pictures = bench.folder(bench.data.tagged_files(count, tags=False))
    return sys.executable, "-m", __name__, backbone_of(bench), pictures


RIFE, RIFE_COLD = _warm_and_cold("RIFE", _rife)
PLAIN, PLAIN_COLD = _warm_and_cold("Plain backbone", _plain)


def backbone_of(bench):
    """Its folder."""
    try:
        return bench.once("backbone", lambda: model_folder(bench.options.backbone, TRANSFORMERS_FILES))
    except BackboneError:
        raise MissingError(f"No model: {bench.options.backbone} cannot be had. Give --backbone") from None


def run_plain_backbone(backbone, folder):
    """As its model card runs it: through Transformers, in 32 bits, and with no tagger after it."""
    import torch
    import transformers

    network, paths = transformers.AutoModel.from_pretrained(backbone), sorted(Path(folder).iterdir())
    with torch.inference_mode():
        network(torch.zeros(1, 3, 224, 224))
        began = time.perf_counter()
        for start in range(0, len(paths), 8):
            small = [Image.open(path).convert("RGB").resize((224, 224)) for path in paths[start : start + 8]]
            network(torch.from_numpy(np.stack(small)).permute(0, 3, 1, 2) / 255)
    print(time.perf_counter() - began)


def oks_scan(library):
    """A search by object keypoint similarity, tuned: normalised beforehand, in 32 bits, with x and y apart."""

    def normalised(poses):
        points = poses[..., :2] - poses[..., :2].mean(-2, keepdims=True)
        return (points / np.sqrt((points**2).sum(-1).mean(-1))[..., None, None]).astype(np.float32)

    xs, ys = np.ascontiguousarray(np.moveaxis(normalised(library), 2, 0))

    def search(pose):
        x, y = normalised(pose).T
        likeness = np.exp(((xs - x) ** 2 + (ys - y) ** 2) / (-32 * OKS_SIGMAS**2)).sum(1)
        best = np.argpartition(-likeness, 10)[:10]
        return best[np.argsort(-likeness[best])]

    return search


def _tar(bench, _):
    return bench.run(sys.executable, "-m", "tarfile", "-c", bench.folder() / "studio.tar", bench.studio.home)[0].seconds


TAR = Peer("tarfile", _tar)

if __name__ == "__main__":
    run_plain_backbone(*sys.argv[1:])
