"""What the sample character stands among."""

import cv2
import numpy as np

from interp.cuts.cels import shrunk
from interp.engine.arrays import Pixels

_FINE = 2  # It is drawn this much larger, then averaged down.


def meadow(size: tuple[int, int]) -> Pixels:
    width, height = (_FINE * side for side in size)
    sky = np.array([[(142, 200, 240, 255)], [(176, 218, 246, 255)], [(238, 246, 250, 255)]], np.uint8)
    picture = cv2.resize(sky, (width, height), interpolation=cv2.INTER_LINEAR)
    for x, y, span in ((0.16, 0.22, 0.1), (0.87, 0.46, 0.07), (0.33, 0.44, 0.05)):
        for across, up, radius in ((-1.1, 0.42, 0.42), (-0.3, 0.72, 0.72), (0.55, 0.55, 0.55), (1.15, 0.32, 0.32)):
            centre = int(x * width + across * span * height), int((y - up * span) * height)
            cv2.circle(picture, centre, int(radius * span * height), (252, 253, 255, 255), -1)
        left, right = (int(x * width + across * span * height) for across in (-1.1, 1.15))
        cv2.rectangle(
            picture, (left, int((y - 0.4 * span) * height)), (right, int(y * height)), (252, 253, 255, 255), -1
        )
    xs = np.linspace(0, 1, 200)
    for level, waves, colour in ((0.66, 7, (176, 214, 200)), (0.73, -5, (160, 208, 150)), (0.82, 2.5, (134, 194, 122))):
        ridge = np.c_[xs * width, (level + 0.035 * np.sin(waves * xs + 1)) * height]
        cv2.fillPoly(picture, [np.r_[ridge, [(width, height), (0, height)]].astype(np.int32)], (*colour, 255))
    return np.asarray(cv2.resize(picture, size, interpolation=cv2.INTER_AREA), np.uint8)


def balloon(size: tuple[int, int], place: tuple[float, float], turn: float) -> Pixels:
    """Its middle is at `place`, in fractions of the picture, and it leans by `turn` degrees."""
    width, height = (_FINE * side for side in size)
    picture, ink = np.zeros((height, width, 4), np.uint8), (48, 32, 56, 255)
    spin = np.exp(1j * np.radians(turn)) * 0.085 * height

    def on_paper(points: object) -> list[np.ndarray]:
        there = np.asarray(points) * spin + complex(place[0] * width, place[1] * height)
        return [np.c_[there.real, there.imag].round().astype(np.int32)]

    around, down = np.linspace(0, 2 * np.pi, 90), np.linspace(0, 1, 40)
    line = max(height // 360, 1)
    cv2.polylines(picture, on_paper(0.14 * np.sin(7 * down) + 1j * (1.3 + 1.9 * down)), False, ink, line)
    body = np.cos(around) * (0.95 - 0.12 * np.sin(around)) + 1.15j * np.sin(around)
    for shape, colour in (([1.1j, 0.14 + 1.33j, -0.14 + 1.33j], (208, 72, 88, 255)), (body, (255, 116, 104, 255))):
        cv2.fillPoly(picture, on_paper(shape), colour)
        cv2.polylines(picture, on_paper(shape), True, ink, line)
    shine = (0.12 * np.cos(around) + 0.26j * np.sin(around)) * np.exp(0.6j) - 0.45 - 0.55j
    cv2.fillPoly(picture, on_paper(shine), (255, 214, 204, 255))
    return shrunk(picture, _FINE)
