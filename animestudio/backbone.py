"""The one loader of pretrained picture features. Importing this loads Torch, so the web process never does."""

import hashlib
import json
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from animestudio.devices import half_precision, torch_device
from animestudio.hub import TRANSFORMERS_FILES, USUAL, BackboneError, model_folder

__all__ = ["DEFAULT", "Backbone", "BackboneError", "Features", "load_backbone", "model_folder"]

DEFAULT = USUAL["backbone"].name
# Kinds whose layers are known to give a class token and then patches, or else a map of channels.
_TRANSFORMERS = ("dinov2", "dinov2_with_registers", "vit")
_CONVOLUTIONAL = ("resnet", "convnext", "convnextv2")
_IMAGENET = {"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]}


class Features(NamedTuple):
    """One layer's output, in the backbone's precision and on its device."""

    whole: torch.Tensor  # (pictures, channels): the class token, or a convolutional layer's mean
    patches: torch.Tensor  # (pictures, rows, columns, channels)


class Backbone:
    """A DINOv2, ViT, ResNet or ConvNeXt in the Transformers layout. Only safetensors weights are ever read.

    It runs in half precision where that is faster, unless it is `exact`, as it must be to be trained.
    """

    def __init__(self, name: str = DEFAULT, *, exact: bool = False) -> None:
        self.name = name
        folder = model_folder(name, TRANSFORMERS_FILES)
        self.device = torch_device()
        self.dtype = (None if exact else half_precision(self.device)) or torch.float32
        self.network = _load(folder, name).to(self.device, self.dtype).eval().requires_grad_(False)
        with (folder / "model.safetensors").open("rb") as stream:
            self.fingerprint = hashlib.file_digest(stream, "sha256").hexdigest()[:16]

        config, scaling = self.network.config, folder / "preprocessor_config.json"
        self.convolutional = config.model_type in _CONVOLUTIONAL
        self.layers: int = len(config.depths) if self.convolutional else config.num_hidden_layers
        self.patch_size: int = 32 if self.convolutional else config.patch_size
        stated = json.loads(scaling.read_bytes()) if scaling.exists() else {}
        self._scaling = {key: stated.get(key, usual) for key, usual in _IMAGENET.items()}
        self._mean, self._spread = (255 * torch.tensor(each, device=self.device) for each in self._scaling.values())

    def save(self, folder: Path) -> None:
        """Write a folder that loads as this backbone."""
        self.network.save_pretrained(folder)
        (folder / "preprocessor_config.json").write_text(json.dumps(self._scaling), "utf-8")

    def features(self, pixels: NDArray[np.uint8], layers: Sequence[int] = ()) -> list[Features]:
        """The outputs of `layers`, counted from 1, for (pictures, height, width, 3) RGB. The default is the last.

        Height and width may be any multiples of `patch_size`. The last layer's output is after the final norm.
        """
        layers = layers or [self.layers]
        scaled = (torch.from_numpy(np.ascontiguousarray(pixels)).to(self.device) - self._mean) / self._spread
        extra = {"interpolate_pos_encoding": True} if self.network.config.model_type == "vit" else {}
        output = self.network(scaled.to(self.dtype).permute(0, 3, 1, 2), output_hidden_states=True, **extra)
        states = [*output.hidden_states[:-1], output.last_hidden_state]
        if self.convolutional:
            return [Features(states[layer].mean((2, 3)), states[layer].permute(0, 2, 3, 1)) for layer in layers]
        rows, columns = (side // self.patch_size for side in pixels.shape[1:3])
        return [
            Features(states[layer][:, 0], states[layer][:, -rows * columns :].unflatten(1, (rows, columns)))
            for layer in layers
        ]


@lru_cache(maxsize=2)
def load_backbone(name: str = DEFAULT) -> Backbone:
    """A frozen backbone, kept for the process's next job. Raises BackboneError."""
    return Backbone(name)


def _load(folder: Path, name: str) -> Any:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        kind = json.loads((folder / "config.json").read_bytes()).get("model_type")
        if kind not in _TRANSFORMERS + _CONVOLUTIONAL:
            raise BackboneError(f"{name} is not a DINOv2, ViT, ResNet or ConvNeXt in the Transformers layout.")
        network, loaded = transformers.AutoModel.from_pretrained(
            folder, use_safetensors=True, trust_remote_code=False, output_loading_info=True
        )
    except BackboneError:
        raise
    except Exception as error:  # Damaged weights and settings raise every kind of exception.
        raise BackboneError(f"{name} is damaged or incomplete ({type(error).__name__}).") from error
    # Transformers would fill the gaps with random numbers. The pooler is never used.
    if any(not key.startswith("pooler.") for key in loaded["missing_keys"]):
        raise BackboneError(f"{name}’s weights do not match its config.json.")
    return network
