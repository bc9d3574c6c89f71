"""What the other apps may ask of this one."""

from animestudio.projects.models import Project
from animestudio.refusals import RefusedError
from tagging.engine.basics import TaggingError
from tagging.searching import search


def pictures_tagged(project: Project, query: str) -> list[int]:
    try:
        return list(search(project, query).tolist())
    except TaggingError as error:
        raise RefusedError(str(error)) from None
