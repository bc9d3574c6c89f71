"""FILM's model files. Checking one reads only its header, and does not load Torch."""

import hashlib
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from safetensors import SafetensorError, safe_open

from animestudio.files import write_whole
from animestudio.refusals import RefusedError

if TYPE_CHECKING:
    from interp.film.network import Film

BUNDLED = Path(__file__).with_name("cels.safetensors")
JUDGE = "microsoft/resnet-50"  # whose features the perceptual and Gram losses compare
LARGEST_FILE = 600 * 2**20  # four times the public model in 32 bits
FORMAT = {"format": "pt", "animestudio.film": "1"}
FLOW_HEADS = ("_predictors.2", "_predictors.1", "_predictors.0", "_predictor")


class ModelError(RefusedError):
    """A model that cannot be had or used. The message names it and the cause."""


class Widths(NamedTuple):
    width: int
    flow_widths: tuple[int, ...]


def widths_of(path: Path, name: str = "") -> Widths:
    name = name or path.name
    try:
        if path.stat().st_size > LARGEST_FILE:
            raise ModelError(f"{name} is larger than {LARGEST_FILE >> 20} MB, the most that a FILM model may be.")
        with safe_open(path, "numpy") as file:
            firsts = ["extract.extract_sublevels.convs.0", *(f"predict_flow.{head}._convs" for head in FLOW_HEADS)]
            names = [f"{first}.0.conv.weight" for first in firsts]
            shapes = [file.get_slice(key).get_shape() for key in names if key in set(file.keys())]
    except OSError as error:
        raise ModelError(f"Cannot read {name}: {error.strerror or 'it is not a file'}.") from None
    except SafetensorError:
        raise ModelError(f"{name} is not a whole safetensors file. Other kinds of checkpoint are not read.") from None
    if len(shapes) < len(names) or any(len(shape) != 4 or not 2 <= shape[0] <= 1024 for shape in shapes):
        raise ModelError(f"{name} is not a FILM model: its tensors are not those of FILM’s public checkpoint.")
    return Widths(shapes[0][0], tuple(shape[0] for shape in shapes[1:]))


def digest_of(path: Path) -> str:
    """The file's SHA-256."""
    try:
        return _digest(path, path.stat().st_mtime_ns)
    except OSError as error:
        raise ModelError(f"Cannot read {path.name}: {error.strerror}.") from None


@lru_cache(64)
def _digest(path: Path, _changed: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def load(path: Path, name: str = "") -> "Film":
    """The network in a file, on the CPU in 32 bits. Every tensor must be there, in its shape, and no other."""
    name = name or path.name
    widths = widths_of(path, name)

    import torch
    from safetensors.torch import load_file

    from interp.film.network import Film

    with torch.device("meta"):
        network = Film(*widths)
    tensors, wanted = load_file(path), network.state_dict()
    for key in sorted(tensors.keys() | wanted.keys()):
        if key not in tensors or key not in wanted:
            fault = "is missing" if key in wanted else "is no part of FILM"
        elif tensors[key].shape != wanted[key].shape or not tensors[key].is_floating_point():
            fault = "has the wrong shape or type"
        elif not tensors[key].float().isfinite().all():
            fault = "holds values that are not numbers"
        else:
            continue
        raise ModelError(f"{name} is not a FILM model that can be used: the tensor {key[:80]} {fault}.")
    network.load_state_dict({key: tensor.float().clone() for key, tensor in tensors.items()}, assign=True)
    return network


def save(network: Any, path: Path) -> None:
    """In 16 bits, which halves the file and changes no frame visibly."""
    from safetensors.torch import save as encoded

    tensors = {key: tensor.detach().cpu().half().contiguous() for key, tensor in network.state_dict().items()}
    write_whole(path, encoded(tensors, FORMAT))
