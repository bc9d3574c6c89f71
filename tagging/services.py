"""What the other apps may ask of this one. See `animestudio/services.py`."""

from animestudio.projects.models import Project
from tagging.searching import search


def pictures_tagged(project: Project, query: str) -> list[int]:
    return list(search(project, query).tolist())
