"""A doll whose arm, legs and ball pass over its body, with every pixel of the truth known."""

import cv2
import numpy as np

from tests.interp.drawings import BLUE, INK, RED, YELLOW

SKIN, GREEN, OLIVE = (250, 205, 170, 255), (60, 160, 90, 255), (40, 110, 70, 255)
SHOULDER = np.array([200, 135])
SIZE = (400, 480)


def hand(arm, x=0):
    return SHOULDER + (x, 0) + 125 * np.array([np.sin(np.radians(arm)), np.cos(np.radians(arm))])


def arm(angle):
    """Clicks on the sleeve and the hand."""
    return [[tuple((SHOULDER + hand(angle)) / 2)], [tuple(np.add(hand(angle), (0, 6)))]]


def doll(arm=0.0, stride=14.0, x=0.0, ball=None, *, smooth=True, line_art=False, ground=None):
    scale = 3 if smooth else 1
    size = np.multiply(SIZE, scale).tolist()
    pixels = np.full((*size[::-1], 4), 255, np.uint8) if ground is None else cv2.resize(ground, size, interpolation=0)

    def paint(colour):
        return (255, 255, 255, 255) if line_art else colour

    def at(point):
        return np.round((np.add(point, (x, 0))) * scale).astype(np.int32)

    def rod(start, end, width, colour):
        for extra, each in ((4, INK), (0, paint(colour))):
            cv2.line(pixels, at(start).tolist(), at(end).tolist(), each, (width + extra) * scale)

    def box(left, top, right, bottom, colour):
        cv2.rectangle(pixels, at((left, top)).tolist(), at((right, bottom)).tolist(), paint(colour), -1)
        cv2.rectangle(pixels, at((left, top)).tolist(), at((right, bottom)).tolist(), INK, 2 * scale)

    for angle, colour in ((-stride, OLIVE), (stride, GREEN)):
        rod((200, 290), (200 + 150 * np.sin(np.radians(angle)), 290 + 150 * np.cos(np.radians(angle))), 34, colour)
    box(135, 105, 265, 300, BLUE)
    box(135, 205, 265, 225, YELLOW)
    rod((200, 62), (200, 62), 84, SKIN)
    rod((218, 55), (218, 58), 6, INK)
    rod(hand(arm), hand(arm), 32, SKIN)
    rod(SHOULDER, SHOULDER + 0.85 * (hand(arm) - SHOULDER), 24, RED)
    if ball is not None:
        rod(ball, ball, 40, (200, 90, 220, 255))
    return cv2.resize(pixels, SIZE, interpolation=cv2.INTER_AREA)


def foliage(seed=0):
    """A background with detail at every scale."""
    random = np.random.default_rng(seed)
    grain = sum(cv2.resize(random.normal(size=(cells, cells, 3)), SIZE, interpolation=2) for cells in (6, 24, 90))
    scene = (120, 140, 100) + 22 * grain[..., :1] + 7 * grain
    return cv2.cvtColor(scene.clip(0, 255).astype(np.uint8), cv2.COLOR_RGB2RGBA)


def street():
    """A painted background with a graded sky."""
    random, scene = np.random.default_rng(0), np.full((*SIZE[::-1], 4), 255, np.uint8)
    scene[..., :3] = np.linspace((120, 170, 200), (200, 190, 150), SIZE[1])[:, None]
    for left in range(-10, 400, 70):
        wall = (*random.integers(90, 160, 3).tolist(), 255)
        cv2.rectangle(scene, (left, int(random.integers(60, 250))), (left + 60, 400), wall, -1)
    scene[400:] = (110, 100, 95, 255)
    return scene
