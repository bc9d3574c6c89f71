"""Footage, keys and models for FILM's tests."""

from types import SimpleNamespace

import cv2
import numpy as np

from animestudio.pictures.writer import png_bytes
from interp.engine.motion import Pose

INK = (30, 20, 40, 255)
RED, BLUE = (230, 70, 60, 255), (60, 110, 220, 255)


def tiny_network(seed=0):
    import torch

    from interp.film.network import Film

    torch.manual_seed(seed)
    return Film(2, (4, 4, 4, 4))


def ball(x, colour=RED, *, ground=(255, 255, 255, 255), line=cv2.LINE_AA, width=2):
    frame = np.full((128, 192, 4), ground, np.uint8) if len(ground) == 4 else ground.copy()
    cv2.circle(frame, (x, 64), 30, colour, -1, line)
    cv2.circle(frame, (x, 64), 30, INK, width, line)
    cv2.circle(frame, (x + 8, 56), 7, INK, width, line)
    return frame


def texture(width, height, grain=6):
    noise = np.random.default_rng(0).integers(40, 220, (height // grain + 1, width // grain + 1, 3), np.uint8)
    return cv2.cvtColor(cv2.resize(noise, (width, height), interpolation=cv2.INTER_CUBIC), cv2.COLOR_RGB2RGBA)


def write_frames(folder, frames, name="A{:04}.png", numbers=None):
    folder.mkdir(parents=True, exist_ok=True)
    for number, frame in zip(numbers or range(1, len(frames) + 1), frames, strict=True):
        (folder / name.format(number)).write_bytes(png_bytes(frame))
    return folder


def write_shots(folder):
    write_frames(folder / "one", [ball(x) for x in (60, 66, 72, 78)])
    write_frames(folder / "two", [ball(x, BLUE) for x in (120, 114, 108)])
    return folder


class Unbent:
    """A motion whose mesh does nothing, so that FILM is left with all the work."""

    confidence = 0.0

    def __init__(self, first, last, kind="painted, antialiased, on paper"):
        self.keys = first, last
        self.puppets = [
            SimpleNamespace(sheet=SimpleNamespace(drawing=SimpleNamespace(key=key, kind=kind))) for key in self.keys
        ]

    def pose(self, t, anchors=(), changeover=None, course=None):
        return Pose(t, int(t >= 1 or t > max(0, 0.58 if changeover is None else changeover)), None, ())

    def draw(self, pose):
        return self.keys[pose.side]
