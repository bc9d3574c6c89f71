"""Which method draws a span. Nothing here loads Torch."""

from enum import StrEnum
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from animestudio.pictures.alpha import covered, on_white
from interp.engine.arrays import Pixels, packed
from interp.engine.motion import Motion
from interp.film.view import contrast, differing

SAMPLED = 384  # A key is judged on about this many of its rows and columns.
PALETTE = 48
FLAT = 0.85  # the share of a key, away from its lines, that a palette must cover
SURE = 0.85  # the confidence above which the mesh draws a scene as well as FILM
FILLED = 0.5  # the share of the frame that a scene's picture fills


class Method(StrEnum):
    AUTO = "auto"
    MESH = "mesh"
    FILM = "film"


class Style(NamedTuple):
    scene: bool  # or else a figure on paper or on nothing
    flat: bool
    two_valued: bool


_judged: WeakKeyDictionary[Motion, tuple[Method, Style]] = WeakKeyDictionary()


def method_for(motion: Motion, asked: Method = Method.AUTO) -> Method:
    """MESH or FILM. The automatic choice is one for the whole span, and anchors and timing do not change it."""
    return _judge(motion)[0] if asked == Method.AUTO else asked


def style_of(motion: Motion) -> Style:
    return _judge(motion)[1]


def _judge(motion: Motion) -> tuple[Method, Style]:
    if motion not in _judged:
        drawings = [puppet.sheet.drawing for puppet in motion.puppets]
        step = max(1, max(drawings[0].key.shape) // SAMPLED)
        keys = [covered(np.ascontiguousarray(drawing.key[::step, ::step])) for drawing in drawings]
        scene = all(
            "full scene" in drawing.kind or _is_filled(key) for drawing, key in zip(drawings, keys, strict=True)
        )
        two_valued = all("two-valued" in drawing.kind for drawing in drawings)
        style = Style(scene, two_valued or all(map(_is_flat, keys)), two_valued)
        # On a lone figure FILM's lines are as often further from the truth as nearer, whatever the confidence.
        _judged[motion] = Method.FILM if scene and motion.confidence < SURE else Method.MESH, style
    return _judged[motion]


def _is_filled(key: Pixels) -> bool:
    """A scene may have a margin or a plain sky, which the mesh takes for paper."""
    paper = np.median(np.concatenate([key[0], key[-1], key[:, 0], key[:, -1]]), 0).astype(np.uint8)
    return bool(paper[3] == 255 and (differing(key, np.full_like(key, paper)) > 0).mean() > FILLED)


def _is_flat(key: Pixels) -> bool:
    _, counts = np.unique(packed(key)[contrast(on_white(key)) < 0.1], return_counts=True)
    return bool(np.sort(counts)[-PALETTE:].sum() >= FLAT * counts.sum())
