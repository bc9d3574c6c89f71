"""Finding a pretrained model by name: a folder, one in ANIMESTUDIO_MODELS, or the model hub's."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from animestudio.files import chunks_of, write_atomically
from animestudio.refusals import RefusedError

VARIABLE = "ANIMESTUDIO_MODELS"
TRANSFORMERS_FILES = ("config.json", "model.safetensors")
_SCALING = "preprocessor_config.json"  # Not every model has one.


class Published(NamedTuple):
    name: str
    files: tuple[str, ...]


# All that the studio fetches unless it is given another name.
USUAL = {
    "backbone": Published("facebook/dinov2-small", TRANSFORMERS_FILES),
    "wd": Published("SmilingWolf/wd-swinv2-tagger-v3", ("model.onnx", "selected_tags.csv")),
    "pose": Published("yzd-v/DWPose", ("dw-ll_ucoco_384.onnx",)),
    "judge": Published("microsoft/resnet-50", TRANSFORMERS_FILES),
    "film": Published("Comfy-Org/frame_interpolation", ("frame_interpolation/film_net_fp16.safetensors",)),
}


class BackboneError(RefusedError):
    """A backbone, or another pretrained model, cannot be used. The message names it and the cause."""


def model_folder(name: str, files: Sequence[str]) -> Path:
    """The hub's model is downloaded once. `files` must all be there. Raises BackboneError."""
    return _whole(name, local_folder(name) or _from_hub(name, files), files)


def _whole(name: str, folder: Path, files: Sequence[str]) -> Path:
    if missing := [file for file in files if not (folder / file).is_file()]:
        raise BackboneError(f"{name} has no {' or '.join(missing)}.")
    return folder


def local_folder(name: str) -> Path | None:
    for parent in ("", *filter(None, [os.environ.get(VARIABLE)])):
        with suppress(OSError, RuntimeError):  # for a name that no folder could have
            if (folder := Path(parent, name).expanduser()).is_dir():
                return folder
    return None


def copy_model(name: str, files: Sequence[str], models: Path) -> Path:
    """Into a folder that ANIMESTUDIO_MODELS can name. A file that is there stays, since models depend on its bytes."""
    target = models / name
    if not all((target / file).is_file() for file in files):
        source = _whole(name, _from_hub(name, files), files)
        for file in (_SCALING, *files):
            if (source / file).is_file() and not (target / file).is_file():
                write_atomically(target / file, chunks_of(source / file))
                (target / file).chmod(0o644)  # Workers often run as another user.
    return target


def check_hub(name: str, file: str) -> None:
    """Raise BackboneError soon if the hub is silent. Its client would try for minutes, or wait for ever."""
    from huggingface_hub import constants, errors, get_hf_file_metadata, hf_hub_url

    try:
        address = hf_hub_url(name, file, endpoint=os.environ.get("HF_ENDPOINT"))
        with suppress(errors.HfHubHTTPError):
            get_hf_file_metadata(address, timeout=constants.HF_HUB_ETAG_TIMEOUT)
    except errors.HFValidationError:
        raise BackboneError(f"{name} is neither a folder nor the name of a model on Hugging Face.") from None
    except Exception as error:  # The hub's client passes on whatever its transport raises.
        raise BackboneError(
            f"{name} is not on this machine, and Hugging Face cannot be reached. Run “animestudio fetch_models” "
            f"on a machine that can reach it, and name that folder in {VARIABLE}."
        ) from error


def _from_hub(name: str, files: Sequence[str]) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    # A copy that is already here is used as it is: no network is needed, and stored features stay true.
    with suppress(ValueError):  # for a name that the hub could not have
        kept = [try_to_load_from_cache(name, file) for file in files]
        if all(isinstance(path, str) for path in kept):
            return Path(str(kept[0])).parents[files[0].count("/")]
    check_hub(name, files[0])
    try:
        return Path(snapshot_download(name, allow_patterns=[*files, _SCALING], endpoint=os.environ.get("HF_ENDPOINT")))
    except Exception as error:  # The hub's client reports a bad name and a refusal in many ways.
        raise BackboneError(f"{name} is not a folder, and Hugging Face did not send a model of that name.") from error
