"""What one app does for another. They meet only here, and `SERVICES` in the settings names who does what."""

from typing import Any, NamedTuple

from django.conf import settings
from django.utils.module_loading import import_string

from animestudio.pictures.models import Picture
from animestudio.projects.models import Project

Landmarks = dict[str, tuple[float, float]]


class CutLayer(NamedTuple):
    address: str  # for `add_key`
    name: str


def _service(name: str) -> Any:
    return import_string(settings.SERVICES[name])


def pictures_tagged(project: Project, query: str) -> set[int]:
    """The ids of the pictures that a tag search finds. Raises RefusedError."""
    return set(_service("pictures_tagged")(project, query))


def landmarks_of(picture: Picture) -> list[Landmarks]:
    """For each figure that a person has confirmed, the points that show, by name, in picture pixels."""
    return list(_service("landmarks_of")(picture))


def cut_layers(project: Project) -> list[CutLayer]:
    return list(_service("cut_layers")(project))


def add_key(project: Project, layer: str, picture: Picture) -> str:
    """Make a picture the last key of one of `cut_layers`, and return the cut's page. Raises RefusedError."""
    return str(_service("add_key")(project, layer, picture))
