"""The pictures that a project's spans and cuts need, even from the bin, and so cannot be deleted."""

import json
import re
from collections.abc import Iterator

from animestudio.projects.models import Project
from interp.cuts.models import Cut
from interp.models import Span


def pictures_in_use(project: Project) -> Iterator[tuple[str, str]]:
    """Each SHA-256, and what needs it."""
    spans = Span.everything.filter(project=project)
    cuts = Cut.everything.filter(project=project)
    of_spans = ("first__sha256", "last__sha256", "edits")
    for kind, rows in (
        ("span", spans.filter(link=None).values_list("name", "deletion", *of_spans)),
        ("cut", spans.exclude(link=None).values_list("link__cut__name", "deletion", "link__earlier", *of_spans)),
        ("cut", cuts.values_list("name", "deletion", "document", "placed")),
    ):
        for name, deletion, *documents in rows:
            use = f"the {kind} “{name}”{', in the bin,' * bool(deletion)}"
            yield from ((sha256, use) for sha256 in re.findall("[0-9a-f]{64}", json.dumps(documents)))
