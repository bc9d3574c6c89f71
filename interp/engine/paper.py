"""What a key is drawn on."""

from dataclasses import dataclass

import cv2
import numpy as np

from animestudio.pictures.alpha import covered
from interp.engine.arrays import Floats, Mask, Pixels, packed

TOLERANCE = 12  # levels of 255


@dataclass(frozen=True, eq=False)
class Paper:
    colour: Pixels  # RGBA
    grain: float = 0.0  # how far a scan's bare paper strays, as a standard deviation
    shade: Pixels | None = None  # (H, W, 4) the colour at each pixel, where the light falls unevenly

    @property
    def clear(self) -> bool:
        return bool(self.colour[3] == 0)

    @property
    def noise(self) -> float:
        """The strength up to which a pixel is still paper."""
        return 4 * self.grain

    def strength(self, pixels: Pixels) -> Mask:
        """How far each pixel of the key is from bare paper, 0 to 255."""
        if self.clear:
            return cv2.extractChannel(pixels, 3)
        bare = self.colour.astype(np.float64) if self.shade is None else self.shade
        red, green, blue, _ = cv2.split(cv2.absdiff(pixels, bare))
        return cv2.max(cv2.max(red, green), blue)

    def erase(self, pixels: Pixels, window: tuple[slice, slice], where: Mask) -> None:
        """Put bare paper in a window of a key's `pixels`, wherever the mask of that window is set."""
        if self.shade is None and not self.grain:
            packed(pixels)[window][where] = packed(self.colour)
            return
        bare = self.colour if self.shade is None else self.shade[window][where]
        grain = np.random.default_rng(0).normal(0, self.grain, (np.count_nonzero(where), 1)) * (1, 1, 1, 0)
        pixels[window][where] = np.clip(np.round(bare + grain), 0, 255)


def find_paper(pixels: Pixels) -> Paper | None:
    """None for a full scene."""
    height, width = pixels.shape[:2]
    border = np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]])
    step = max(1, max(height, width) // 200)
    sample = np.concatenate([border, pixels[::step, ::step].reshape(-1, 4)])
    if len(clear := sample[sample[:, 3] == 0]):
        values, counts = np.unique(packed(clear), return_counts=True)
        return Paper(values[[counts.argmax()]].view(np.uint8))

    light = border[:, :3].min(1) > 170
    bare = light if light.mean() > 0.25 else np.ones(len(border), bool)
    colour = np.percentile(border[bare], 50, axis=0, method="lower").astype(np.uint8)
    stray = np.abs(border.astype(int) - colour).max(1)
    if (stray[bare] == 0).mean() > 0.5:
        # A dark border is as likely the edge of a painted scene, unless nothing at all touches it.
        return Paper(colour) if light.any() or (stray <= TOLERANCE).mean() > 0.9 else None

    x, y = np.linspace(-1, 1, width), np.linspace(-1, 1, height)
    around = np.r_[x - 1j, x + 1j, 1j * y - 1, 1j * y + 1]
    terms = _terms(np.r_[around, (x[::step] + 1j * y[::step, None]).ravel()])
    # The fit starts from the border alone, with no curve, and then takes in whatever agrees with it.
    fit = np.zeros((terms.shape[1], 4))
    fit[:3] = np.linalg.lstsq(terms[: len(border)][bare, :3], border[bare].astype(float))[0]
    for _ in range(4):
        missed = sample - terms @ fit
        agrees = np.abs(missed).max(1) <= TOLERANCE
        if agrees[: len(border)][bare].mean() < 0.5:
            return None
        fit = np.linalg.lstsq(terms[agrees], sample[agrees].astype(float))[0]
    if agrees[: len(border)][bare].mean() < 0.85:
        return None
    coarse = _terms(np.linspace(-1, 1, 64) + 1j * np.linspace(-1, 1, 64)[:, None]) @ fit
    shade = cv2.resize(coarse.round().clip(0, 255).astype(np.uint8), (width, height))
    return Paper(colour, 1.48 * float(np.median(np.abs(missed[agrees, :3]))), shade)


def _terms(places: Floats) -> Floats:
    x, y = places.real, places.imag
    return np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], -1)


def laid_on(pixels: Pixels, colour: Pixels) -> Pixels:
    showing = np.outer(255 - np.arange(256), colour / 255).round().astype(np.uint8)
    return cv2.add(covered(pixels), showing.take(pixels[..., 3], 0))
