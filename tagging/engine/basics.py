"""What the whole engine shares: its error, its array types and its one file format."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from animestudio.files import write_whole
from animestudio.refusals import RefusedError

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Arrays = dict[str, NDArray[Any]]
Progress = Callable[[float, float, str], None]  # done, total, what is being done

VERSION = 1
DEFAULT_BACKBONE = "facebook/dinov2-small"
FILE = "model.safetensors"  # in a model's folder
TUNED = "backbone"  # the folder, beside FILE, of a fine-tuned backbone


class TaggingError(RefusedError):
    """With a message fit to show."""


def save_arrays(path: Path, arrays: Mapping[str, NDArray[Any]], *, sync: bool = True, **facts: Any) -> None:
    """Write a safetensors file, whole or not at all. `facts` go in its header, as JSON."""
    packed = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    write_whole(path, save(packed, {"tagging": json.dumps({"version": VERSION, **facts})}), sync=sync)


def load_arrays(path: Path) -> tuple[Arrays, dict[str, Any]]:
    """Raises FileNotFoundError or TaggingError."""
    opener: Any = safe_open
    try:
        with opener(path, "numpy") as file:
            facts = json.loads(file.metadata()["tagging"])
            if facts.pop("version") > VERSION:
                raise TaggingError(f"{path.name} was written by a newer Anime Studio.")
            return {name: file.get_tensor(name) for name in file.keys()}, facts  # noqa: SIM118 (it is no dict)
    except (SafetensorError, KeyError, TypeError, json.JSONDecodeError) as error:
        raise TaggingError(f"{path.name} is damaged, or was not written by Anime Studio’s tagger.") from error


def section(arrays: Mapping[str, NDArray[Any]], name: str) -> Arrays:
    """The arrays called `name.something`, by their something."""
    return {key.removeprefix(f"{name}."): array for key, array in arrays.items() if key.startswith(f"{name}.")}


def sections(**parts: Mapping[str, NDArray[Any]]) -> Arrays:
    return {f"{name}.{key}": array for name, part in parts.items() for key, array in part.items()}


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9))
