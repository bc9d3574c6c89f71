"""FILM's public checkpoint, which was trained on live action and is ten times the size of the bundled model."""

import io
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from interp.film.weights import ModelError

REPOSITORY = "Comfy-Org/frame_interpolation"
FILE = "frame_interpolation/film_net_fp16.safetensors"
MEGABYTES = 69


def download(folder: Path, progress: Callable[[float, float], None]) -> Path:
    """Fetch it into `folder`. `progress` is told the bytes done and their total, and may raise to stop."""
    from huggingface_hub import hf_hub_download
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, *, total: float | None = None, initial: float = 0, **_: Any) -> None:
            super().__init__(total=total, initial=initial, file=io.StringIO())

        def update(self, n: float = 1) -> None:
            self.n += n
            progress(self.n, self.total or MEGABYTES * 1e6)

    try:
        return Path(
            hf_hub_download(REPOSITORY, FILE, local_dir=folder, endpoint=os.environ.get("HF_ENDPOINT"), tqdm_class=Bar)
        )
    except Exception as error:  # The hub's client passes on whatever its transport raises.
        raise ModelError(
            f"Hugging Face did not send the public model ({type(error).__name__}). Try again, or fetch {FILE} "
            f"from {REPOSITORY} some other way and add it as a file."
        ) from error
