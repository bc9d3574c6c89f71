"""The spans that a new studio starts with."""

from animestudio.character import SAMPLE_SPANS, draw_character
from animestudio.pictures.library import add_pixels
from animestudio.projects.models import Project

SIZE = (1280, 960)


def add_sample_spans(project: Project) -> None:
    # The list shows the newest first.
    for title, *poses in reversed(SAMPLE_SPANS):
        first, last = (
            add_pixels(project, draw_character(pose, SIZE), f"{title.lower()}_A{number:04}.png")
            for number, pose in enumerate(poses, 1)
        )
        project.spans.create(name=title, first=first, last=last)
