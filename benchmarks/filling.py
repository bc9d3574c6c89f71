"""Write a large made-up library straight into a benchmark's studio, since importing one would take minutes.

It runs in a process of its own, with that studio's environment. The pictures have no files.
"""

import json
import sys

import django
import numpy as np

TAGS, SUGGESTED = 10_000, 500


def insert(model, columns, rows, **same):
    """Rows of values for `columns`. Every other field has its value in `same`, or else its default."""
    from django.db import connection

    others = [field for field in model._meta.concrete_fields if field.column not in columns and not field.primary_key]
    rest = tuple(field.get_db_prep_save(same.get(field.column, field.get_default()), connection) for field in others)
    names = [connection.ops.quote_name(name) for name in (*columns, *(field.column for field in others))]
    with connection.cursor() as cursor:
        statement = f"INSERT INTO {model._meta.db_table} ({', '.join(names)}) VALUES ({', '.join(['%s'] * len(names))})"
        cursor.executemany(statement, [(*row, *rest) for row in rows])


def fill_tags(project, count):
    """13 tags a picture, drawn with a long tail from a hierarchy of three levels. Half the pictures are reviewed."""
    from django.db.models import Count, OuterRef, Subquery
    from django.db.models.functions import Coalesce
    from django.utils import timezone

    from animestudio.pictures.models import Picture
    from tagging import editing, models
    from tagging.engine.files.tables import Relations
    from tagging.vocabulary import ids_of

    rng, now = np.random.default_rng(0), timezone.now()
    own = {"project_id": project.pk, "user_id": project.memberships.get().user_id, "created": now}
    links = [(f"tag_{n}", f"group_{n % 200}") for n in range(TAGS)]
    draft = editing.Draft(project)
    draft.take(Relations(links + [(f"group_{n}", f"top_{n % 10}") for n in range(200)]))
    draft.store()
    tags = np.array(list(editing.tag_ids(project, [f"tag_{n}" for n in range(TAGS)]).values()))

    insert(Picture, ["name", "sha256"], [(f"{n}.png", f"{n:064x}") for n in range(count)], width=512, height=512, **own)
    pictures = ids_of(project.pictures.all()).tolist()
    drawn = zip(pictures, tags[(TAGS ** rng.random((count, 13)) - 1).astype(int)].tolist(), strict=True)
    insert(models.Decision, ["picture_id", "tag_id"], [(pk, tag) for pk, some in drawn for tag in set(some)], verdict=1)
    uses = models.Decision.objects.filter(tag=OuterRef("pk")).values("tag").annotate(count=Count("*")).values("count")
    project.tags.update(count=Coalesce(Subquery(uses), 0))

    reviewed, waiting = pictures[: count // 2], pictures[count // 2 :]
    insert(models.Entry, ["picture_id"], zip(reviewed), reviews=1, waiting=False, tagged=now, **own)
    insert(models.Entry, ["picture_id", "priority"], zip(waiting, rng.random(count).tolist(), strict=False), **own)
    insert(models.Change, [], [()] * len(reviewed), kind="review", summary="Reviewed", **own)
    changes = ids_of(project.tag_changes.filter(kind="review")).tolist()
    rows = [(change, pk, f"2026-01-{1 + pk % 28:02}") for change, pk in zip(changes, reviewed, strict=True)]
    insert(models.Review, ["change_id", "picture_id", "day"], rows, seconds=5, suggested=12, accepted=11, **own)
    _survey(project, np.array(pictures), tags[:SUGGESTED], rng)


def _survey(project, pictures, tags, rng):
    from animestudio.storage import storage
    from tagging import models
    from tagging.engine.basics import save_arrays, unit
    from tagging.engine.suggestions import Atlas, Suggestions

    blocks = ((part, rng.random((len(part), len(tags)), np.float32) ** 40) for part in np.array_split(pictures, 20))
    table = Suggestions.collect(blocks, np.full(len(tags), 0.4, np.float32))._replace(tags=tags)
    directions, nothing = unit(rng.standard_normal((len(pictures), 128), np.float32)), np.empty(0, int)
    atlas = Atlas(pictures, directions, 1 + pictures % 2, np.array([-1, 0, 0]), np.array([1.0, 0, 0]), nothing, nothing)
    with storage().working_in(survey := f"tagging/{project.pk}/made-up") as workplace:
        save_arrays(workplace.folder / models.SUGGESTIONS, table._asdict())
        save_arrays(workplace.folder / models.ATLAS, atlas._asdict())
    version = project.taggers.create(number=1, wd="made-up")
    models.Desk.objects.filter(project=project).update(survey=survey, version=version)


def fill_poses(project, path):
    from posematch.engine.skeletons import COCO
    from posematch.models import Figure

    rows = [(f"f{n}", f"{n}.png", json.dumps(pose)) for n, pose in enumerate(np.load(path).tolist())]
    same = {"project_id": project.pk, "width": 512, "height": 512, "skeleton": COCO.key, "revision": 1}
    insert(Figure, ["key", "name", "points"], rows, **same)


def main(kind, project_id, what):
    django.setup()
    from django.db import transaction

    from animestudio.projects.models import Project

    with transaction.atomic():
        project = Project.objects.get(pk=project_id)
        fill_tags(project, int(what)) if kind == "tags" else fill_poses(project, what)


if __name__ == "__main__":
    main(*sys.argv[1:])
