"""The sample project's tags, and the tagged variants of its character that the Tags page offers to draw."""

from django.contrib.auth.models import User

from animestudio.pictures.library import add_pixels
from animestudio.projects.models import Project
from animestudio.projects.turns import in_turn
from tagging.editing import Draft
from tagging.engine.basics import Progress
from tagging.engine.files.tables import Relations
from tagging.engine.names import Tags, named
from tagging.engine.variants import LINKS, variants
from tagging.importing import give_tags
from tagging.models import Desk

SAMPLE = "tagging.sample"
COUNT = 240


@in_turn
def add_sample_tags(project: Project) -> None:
    draft = Draft(project)
    draft.take(Relations(LINKS, {"blond_hair": "blonde_hair"}))
    draft.store()
    Desk.objects.filter(project=project).update(offers_sample=True)


def add_sample_pictures(project: Project, user: User | None, progress: Progress) -> None:
    """A fifth have no tags, to be reviewed, and a few lack one, to be found."""
    tagged: dict[int, Tags] = {}
    for number, (name, pixels, tags) in enumerate(variants(COUNT)):
        progress(number, COUNT, "Drawing")
        picture = add_pixels(project, pixels, name)
        tagged[picture.pk] = named(tags[number % 29 == 1 :] if number % 5 else [])
    give_tags(project, user, tagged, progress)
    Desk.objects.filter(project=project).update(offers_sample=False)
