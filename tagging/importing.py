"""Bringing pictures and their tags into a project. An import adds tags, and never overrules a person."""

import io
from collections import defaultdict
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any
from uuid import UUID

from django.contrib.auth.models import User
from django.db.models import F
from django.utils import timezone

from animestudio.archives import Member
from animestudio.database import chunks
from animestudio.jobs import start_job
from animestudio.jobs.models import Job
from animestudio.pictures.library import add_picture
from animestudio.projects.models import Project
from animestudio.projects.turns import turn_in
from animestudio.refusals import RefusedError
from animestudio.words import counted
from tagging import decisions
from tagging.editing import Draft, tag_ids
from tagging.engine.basics import Progress, TaggingError
from tagging.engine.files.gathering import Finder, Gathered, gather
from tagging.engine.files.tables import Relations
from tagging.engine.names import Tags
from tagging.models import Kind
from tagging.vocabulary import vocabulary_of

IMPORT = "tagging.import"


def start_import(project: Project, user: User, parcel: UUID) -> Job:
    return start_job(project, user, IMPORT, "Import tagged pictures", {"parcel": str(parcel)})


def import_files(project: Project, user: User | None, members: Sequence[Member], progress: Progress) -> dict[str, Any]:
    progress(0, 0, "Reading tags")
    gathered, tagged, splits = gather(members), defaultdict[int, Tags](dict), {}
    for done, found in enumerate(gathered.pictures):
        progress(done, len(gathered.pictures), "Adding pictures")
        try:
            picture = add_picture(project, io.BytesIO(found.member.read()), found.member.path.name)
        except RefusedError as error:
            gathered.problems.append(str(error))
        else:
            tagged[picture.pk] |= found.tags
            splits[picture.pk] = found.split
    _match_strays(project, gathered, tagged, splits)
    _take_relations(project, user, gathered)
    give_tags(project, user, tagged, progress)
    for split in set(splits.values()) - {0}:
        for some in chunks(picture for picture, own in splits.items() if own == split):
            with turn_in(project.pk):
                project.tag_entries.filter(pk__in=some, split=0).update(split=split)
    return {"pictures": len(tagged), "tagged": sum(map(bool, tagged.values())), "problems": gathered.problems}


def give_tags(project: Project, user: User | None, tagged: dict[int, Tags], progress: Progress) -> None:
    decisions.enlist(project)
    if not (pictures := [picture for picture, tags in tagged.items() if tags]):
        return
    # Where files disagree on a category, one that is stated beats "general".
    everything = {pair for tags in tagged.values() for pair in tags.items()}
    ids = tag_ids(project, dict(sorted(everything, key=lambda pair: (pair[1] != "general", pair))))
    summary = f"Imported tags for {counted(len(pictures), 'picture')}"
    change = decisions.begin(project, user, Kind.IMPORT, summary, first_tagged=[])
    done = 0
    # In short transactions, so that reviewers are not kept waiting.
    for some in chunks(pictures):
        progress(done, len(pictures), "Adding tags")
        done += len(some)
        with turn_in(project.pk):
            present = decisions.verdicts_of(some)
            hierarchy = vocabulary_of(project).hierarchy
            wanted = {}
            for picture in some:
                refused = decisions.ruled_out(present[picture], hierarchy)
                wanted[picture] = {ids[name]: 1 for name in tagged[picture] if ids[name] not in refused}
            decisions.write(change, wanted, present)
            first = project.tag_entries.filter(pk__in=some, tagged=None)
            change.undo["first_tagged"] += first.values_list("pk", flat=True)
            first.update(tagged=timezone.now(), priority=F("priority") - 2)
            change.save(update_fields=["undo"])


def _match_strays(project: Project, gathered: Gathered, tagged: dict[int, Tags], splits: dict[int, int]) -> None:
    """Tags that came without their pictures belong to the library's pictures of those names."""
    if not gathered.strays:
        return
    finder = Finder((PurePosixPath(name), pk) for pk, name in project.pictures.values_list("pk", "name"))
    for row in gathered.strays:
        if len(found := finder.find(row.file)) == 1:
            tagged[found[0]] |= row.tags
            splits[found[0]] = row.split
        else:
            cause = f"{len(found)} pictures have that name" if found else "no picture has that name"
            gathered.problems.append(f"The tags for {row.file} were left out: {cause}.")


def _take_relations(project: Project, user: User | None, gathered: Gathered) -> None:
    """Only if no picture's tags would change, since the Hierarchy page shows that before it happens."""
    if gathered.relations == Relations():
        return
    try:
        with turn_in(project.pk):
            draft = Draft(project)
            draft.take(gathered.relations)
            if count := draft.effect()["pictures"]:
                raise TaggingError(f"It would change {count:,} tagged pictures, so import it on the Hierarchy page.")
            draft.save(user, "Imported a hierarchy")
    except TaggingError as error:
        gathered.problems.append(f"The hierarchy was left out. {error}")
