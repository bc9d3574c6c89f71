"""The cut that a new studio starts with. Its in-betweens are drawn when it is first opened."""

from django.db import transaction

from animestudio.character import SAMPLE_SPANS, draw_character
from animestudio.pictures.library import add_pixels
from animestudio.projects.models import Project
from interp.cuts.document import BACK, TICK, checked
from interp.cuts.editing import save
from interp.cuts.scenery import balloon, meadow
from interp.engine.arrays import Pixels

SIZE = (1280, 720)


def add_sample_cut(project: Project) -> None:
    def layer(name: str, drawings: list[Pixels], cells: dict[int, int | str]) -> dict[str, object]:
        ids = [f"k{name.lower()}{n}" for n in range(1, len(drawings) + 1)]
        keys = {
            key: {"number": str(n), "picture": add_pixels(project, pixels, f"meadow_{name}{n:04}.png").sha256}
            for n, (key, pixels) in enumerate(zip(ids, drawings, strict=True), 1)
        }
        sheet = {frame: ids[cell - 1] if isinstance(cell, int) else cell for frame, cell in cells.items()}
        return {"name": name, "size": SIZE, "background": name == "BG", "keys": keys, "order": ids, "cells": sheet}

    wave: list[int | str] = [1, TICK, TICK, TICK, 2, BACK, BACK, BACK]
    float_by: list[int | str] = [1, *[TICK] * 7, 2, *[BACK] * 7, 1]
    layers = {
        "lbg": layer("BG", [meadow(SIZE)], {0: 1}),
        "la": layer(
            "A",
            [draw_character(pose, SIZE) for pose in SAMPLE_SPANS[0][1:]],
            {2 * n: cell for n, cell in enumerate([*wave * 3, 1])},
        ),
        "lb": layer(
            "B",
            [balloon(SIZE, (0.72, 0.34), -8), balloon(SIZE, (0.76, 0.24), 10)],
            {3 * n: cell for n, cell in enumerate(float_by)},
        ),
    }
    document = checked({"length": 48, "size": SIZE, "layers": layers, "order": list(layers)})
    with transaction.atomic():
        save(project.cuts.create(name="Meadow"), document)
