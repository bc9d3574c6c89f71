"""Training drawings that need no footage: the sample character and puppets, as cels, line art and scenes."""

from contextlib import suppress
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from animestudio.character import POSES, Look, Pose, draw_character
from animestudio.character.look import Tone
from animestudio.devices import torch_device
from animestudio.pictures.alpha import covered
from interp.engine.arrays import Pixels
from interp.engine.drawing import KeysError
from interp.film import cutouts
from interp.film.examples import Example, bent_examples
from interp.film.losses import Batch, batch_of
from interp.film.puppets import Puppets

CANVAS = 448
MESHED_SHARE = 1 / 3  # of a batch. The rest are puppets left as a mesh would leave them, whose flow is known.
CROPS_A_PAIR = 80  # Matching a pair costs as much as several steps, so each is cropped this often on average.
SWING = {"x": 0.03, "y": 0.03, "scale": 0.0, "turn": 4, "lean": 6, "head": 8, "skirt": 6}  # Other joints swing 16°.
SHARES = ("near_grip", "far_grip", "eyes", "joy", "mouth")


def make_bank(parts: int, seed: int, art: Path | None = None) -> Tensor:
    """Cut-outs for puppets: `parts` invented ones, and up to three quarters as many from a folder of clip art."""
    rng = np.random.default_rng(seed)
    bank = [cutouts.invented(rng) for _ in range(parts)]
    paths = sorted(path for path in art.rglob("*") if path.is_file()) if art else []
    found = (cutouts.clip_art(paths[index]) for index in rng.permutation(len(paths))[: parts * 3 // 4])
    # Apple's GPU lacks some of the puppets' complex arithmetic.
    device = "cuda" if torch_device() == "cuda" else "cpu"
    return torch.from_numpy(np.stack(bank + [cutout for cutout in found if cutout is not None])).to(device)


def with_puppets(batch: Batch, bank: Tensor, count: int) -> Batch:
    """Put `count` puppets before a batch, with the small and local motion that a mesh leaves."""
    size, device = batch.frames.shape[-1], batch.t.device
    t, speed, travel, zoom = torch.rand(4, count, device=bank.device)
    t = torch.where(torch.rand_like(t) < 0.4, 0.5, 0.15 + 0.7 * t)
    puppets = Puppets(bank, t, size, 0.1 + 1.2 * speed**1.3, travel**2 * 128 / size, (1.2 * zoom - 0.2).exp())
    frames, flow, known = (tensor.to(device) for tensor in puppets.draw())
    return Batch(torch.cat([frames, batch.frames], 1), torch.cat([t.to(device), batch.t]), flow, known)


class Generated:
    """Batches for training. Pairs that the mesh has bent are made as they are needed, and kept in `folder`."""

    def __init__(self, folder: Path, art: Path | None, parts: int, seed: int) -> None:
        self.bank = make_bank(parts, seed, art)
        self.folder = folder
        folder.mkdir(parents=True, exist_ok=True)
        self.meshed = sorted(folder.glob("*.npz"))

    def __call__(self, step: int, rng: Generator, count: int, size: int, device: str) -> Batch:
        meshed = max(1, round(count * MESHED_SHARE))
        while len(self.meshed) < 2 * (1 + step * meshed / CROPS_A_PAIR):
            with suppress(KeysError):
                for example in self._character(rng) if rng.random() < 0.6 else self._puppet(rng):
                    self.meshed.append(self.folder / f"{len(self.meshed):06}.npz")
                    example.save(self.meshed[-1])
        picked = (self.meshed[index] for index in rng.integers(len(self.meshed), size=meshed))
        crops = [Example.load(path).crop(rng, size) for path in picked]
        crops = [crop._replace(frames=crop.frames[..., rng.permutation(3)]) for crop in crops]
        return with_puppets(batch_of(crops, device), self.bank, count - meshed)

    def _frames(self, t: float, speed: float, zoom: float) -> list[Pixels]:
        values: list[Tensor] = [torch.tensor([value], device=self.bank.device) for value in (t, speed, 1.0, zoom)]
        frames = Puppets(self.bank, values[0], CANVAS, *values[1:]).draw().frames[:, 0].movedim(1, -1)
        return [cv2.cvtColor(frame, cv2.COLOR_RGB2RGBA) for frame in (frames * 255).round().byte().cpu().numpy()]

    def _puppet(self, rng: Generator) -> list[Example]:
        first, truth, last = self._frames(t := rng.uniform(0.2, 0.8), rng.uniform(0.3, 0.9), rng.uniform(0.6, 0.9))
        return bent_examples(first, last, [(t, truth)])

    def _character(self, rng: Generator) -> list[Example]:
        one, other = (list(POSES.values())[index] for index in rng.integers(len(POSES), size=2))
        start = _swung(one.towards(other, rng.random()), rng, 0.7)
        if rng.random() < 0.35:  # a close shot
            start = Pose(**asdict(start) | {"scale": (scale := rng.uniform(1.4, 2.4)), "y": 0.15 + 0.36 * scale})
        end, times = _swung(start, rng, rng.uniform(0.4, 1.4)), (0.5, rng.uniform(0.12, 0.88))
        line_art, two_valued, scene = (bool(chance) for chance in rng.random(3) < (0.3, 0.2, 0.3))
        style: dict[str, Any] = {"line_art": line_art, "two_valued": two_valued, "look": _any_look(rng)}
        frames = [draw_character(start.towards(end, t), (CANVAS, CANVAS), **style) for t in (0, 1, *times)]
        if scene and not line_art:
            scenery = cv2.GaussianBlur(self._frames(0.5, 0, 2.0)[1], (0, 0), rng.uniform(0.3, 3))
            frames = [
                covered(frame) + (scenery * (1 - frame[..., 3:] / 255)).round().astype(np.uint8) for frame in frames
            ]
        return bent_examples(frames[0], frames[1], list(zip(times, frames[2:], strict=True)))


def _swung(pose: Pose, rng: Generator, amount: float) -> Pose:
    def swung(name: str, value: float) -> float:
        if name in SHARES:
            return float(np.clip(value + rng.normal(0, 0.35 * amount), 0, 1))
        return value + rng.normal(0, SWING.get(name, 16) * amount)

    return Pose(**{name: swung(name, value) for name, value in asdict(pose).items()})


def _any_look(rng: Generator) -> Look:
    def tone() -> Tone:
        red, green, blue = map(int, cutouts.any_colour(rng))
        return Tone((red, green, blue), (red * 3 // 4, green * 3 // 4, blue * 4 // 5))

    changed: dict[str, Any] = {
        field.name: tone() for field in fields(Look) if isinstance(field.default, Tone) and rng.random() < 0.7
    }
    return Look(**changed)
