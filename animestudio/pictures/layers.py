"""The drawings in a layered PSD."""

from dataclasses import dataclass
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from animestudio.pictures.reader import PictureError, check_size, explained, open_psd

MOST_LAYERS = 5000


@dataclass(frozen=True)
class LayerDrawing:
    group: str  # the folder that it is in, or ""
    name: str
    _layer: Any
    _size: tuple[int, int]

    def pixels(self) -> NDArray[np.uint8]:
        """At the document's size, as (height, width, 4) RGBA. Raises PictureError."""
        layer, (width, height) = self._layer, self._size
        sheet = np.zeros((height, width, 4), np.uint8)
        with explained(self.name):
            for part in [layer, *layer.clip_layers, *(layer.descendants() if layer.is_group() else [])]:
                check_size(part.width, part.height, self.name)
            # Artists hide all keys but one, and fade those that they trace from.
            layer.visible, layer.opacity = True, 255
            left, top = max(layer.left, 0), max(layer.top, 0)
            right, bottom = min(layer.right, width), min(layer.bottom, height)
            if left >= right or top >= bottom:
                return sheet
            if layer.kind == "pixel" and not (layer.has_mask() or layer.has_clip_layers() or layer.has_effects()):
                box = (left - layer.left, top - layer.top, right - layer.left, bottom - layer.top)
                image = layer.topil(apply_icc=False).crop(box)
            else:
                image = layer.composite((left, top, right, bottom), apply_icc=False)
            sheet[top:bottom, left:right] = np.asarray(image.convert("RGBA"))
        return sheet


def read_layers(stream: BinaryIO, name: str) -> list[LayerDrawing]:
    """From the bottom up, hidden or not: each top-level layer, and what is directly in each top-level folder.

    A folder within a folder is one drawing, such as its line and its paint. Raises PictureError.
    """
    with explained(name):
        document = open_psd(stream, name)
        if sum(1 for _ in document.descendants()) > MOST_LAYERS:
            raise PictureError(f"{name} has more than {MOST_LAYERS:,} layers.")
        drawings = []
        top: Any
        for top in document:
            top.visible = True
            group, layers = (_safe(top.name), list(top)) if top.is_group() else ("", [top])
            drawings += [
                LayerDrawing(group, _safe(layer.name), layer, document.size)
                for layer in layers
                if not layer.clipping and (layer.has_pixels() or (layer.is_group() and len(layer)))
            ]
        return drawings


def _safe(name: str) -> str:
    return (
        "".join(letter if letter.isprintable() and letter not in "/\\" else " " for letter in name).strip(" .") or "_"
    )
