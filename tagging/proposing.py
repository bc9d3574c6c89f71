"""Parents that WordNet proposes for a project's tags. Nothing changes until a person accepts one."""

from itertools import islice
from typing import Any

from animestudio.projects.models import Project
from tagging.engine.names import Category
from tagging.engine.wordnet import propose
from tagging.models import Dismissal
from tagging.vocabulary import vocabulary_of

AT_ONCE = 100


def proposals(project: Project) -> list[dict[str, Any]]:
    """For the commonest tags that have no parent. A new parent gets its own proposal once it has been accepted."""
    known = vocabulary_of(project)
    dismissed = set(Dismissal.objects.filter(project=project).values_list("name", flat=True))
    general = project.tags.filter(retired=False, category=Category.GENERAL).order_by("-count", "name")
    counts = {
        name: count
        for tag, name, count in general.values_list("pk", "name", "count")
        if tag in known.names and tag not in known.hierarchy.parents and name not in dismissed
    }

    def fitting(tag: str, options: list[tuple[str, str]]) -> list[dict[str, Any]]:
        below = known.hierarchy.with_descendants([known.ids[tag]])
        usable = [(parent, why) for parent, why in options if known.ids.get(parent) not in below]
        return [{"parent": parent, "why": why, "new": parent not in known.ids} for parent, why in usable]

    found = ((tag, fitting(tag, options)) for tag, options in propose(counts, known.ids))
    return list(islice(({"tag": tag, "count": counts[tag], "options": each} for tag, each in found if each), AT_ONCE))


def dismiss(project: Project, names: list[str]) -> None:
    known = vocabulary_of(project)
    rows = [Dismissal(project=project, name=known.names[known.need(name)]) for name in names]
    Dismissal.objects.bulk_create(rows, ignore_conflicts=True)
