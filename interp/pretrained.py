"""The pretrained models that FILM can use, wherever this machine has them."""

from collections.abc import Callable
from pathlib import Path

from animestudio.hub import TRANSFORMERS_FILES, BackboneError, check_hub, local_folder, model_folder
from interp.film import public, weights


def judge_folder() -> str:
    """Raises ModelError."""
    try:
        return str(model_folder(weights.JUDGE, TRANSFORMERS_FILES))
    except BackboneError as error:
        raise weights.ModelError(f"{error} Or train with the L1 loss alone.") from error


def public_model(scratch: Path, progress: Callable[[float, float], None]) -> Path:
    """Raises RefusedError."""
    if local_folder(public.REPOSITORY):
        return model_folder(public.REPOSITORY, [public.FILE]) / public.FILE
    check_hub(public.REPOSITORY, public.FILE)
    return public.download(scratch, progress)
