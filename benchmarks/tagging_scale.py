"""Tagging's pages on a large made-up library: `python -m benchmarks.tagging_scale`.

Each time is a whole request through Django, without the network. "First" is with nothing in memory.
"""

import argparse
import os
import statistics
import tempfile
import time

import django
import numpy as np


def fill(project, user, count, tags):
    """13 tags a picture, drawn with a long tail from a three-level hierarchy. Half of the pictures are reviewed."""
    from django.db import connection
    from django.utils import timezone

    from tagging import decisions, editing, models, suggesting
    from tagging.engine.basics import save_arrays, unit
    from tagging.engine.files.tables import Relations
    from tagging.engine.suggestions import Atlas, Suggestions

    rng, now = np.random.default_rng(0), timezone.now()
    links = [(f"tag_{n}", f"group_{n % 200}") for n in range(tags)] + [
        (f"group_{n}", f"top_{n % 10}") for n in range(200)
    ]
    draft = editing.Draft(project)
    draft.take(Relations(links))
    draft.store()
    ids = np.array(list(editing.tag_ids(project, [f"tag_{n}" for n in range(tags)]).values()))
    pictures = np.arange(1, count + 1)
    drawn = ids[(tags ** rng.random((count, 13)) - 1).astype(int)]

    def insert(table, columns, rows):
        with connection.cursor() as cursor:
            cursor.executemany(f"INSERT INTO {table} ({columns}) VALUES ({', '.join(['%s'] * len(rows[0]))})", rows)

    stamp, reviewed = f"{now:%Y-%m-%d %H:%M:%S}", range(1, count // 2)
    rows = [(project.pk, f"{n}.png", f"{n:064x}", 512, 512, stamp) for n in range(count)]
    insert("pictures_picture", "project_id, name, sha256, width, height, created", rows)
    rows = [(picture, tag, 1) for picture, own in enumerate(drawn.tolist(), 1) for tag in set(own)]
    insert("tagging_decision", "picture_id, tag_id, verdict", rows)
    rows = [(project.pk, user.pk, "review", "Reviewed", stamp, "{}", False) for _ in reviewed]
    insert("tagging_change", 'project_id, user_id, kind, summary, created, "undo", reverted', rows)
    rows = [(n, project.pk, n, user.pk, f"2026-01-{1 + n % 28:02}", 5, 12, 11, 0, 0) for n in reviewed]
    columns = "change_id, project_id, picture_id, user_id, day, seconds, suggested, accepted, agreed, differed"
    insert("tagging_review", columns, rows)
    decisions.enlist(project)
    models.Entry.objects.filter(pk__in=models.Review.objects.values("picture")).update(
        reviews=1, waiting=False, tagged=now
    )
    with connection.cursor() as cursor:
        cursor.execute("UPDATE tagging_entry SET priority = abs(random() % 1000) / 1000.0")
        cursor.execute(
            "UPDATE tagging_tag SET count = (SELECT count(*) FROM tagging_decision WHERE tag_id = tagging_tag.id)"
        )

    blocks = ((part, rng.random((len(part), 500), np.float32) ** 40) for part in np.array_split(pictures, 20))
    table = Suggestions.collect(blocks, np.full(500, 0.4, np.float32))._replace(tags=ids[:500])
    save_arrays(suggesting.suggestions_path(project.pk), table._asdict())
    directions, nothing = unit(rng.standard_normal((count, 128), np.float32)), np.empty(0, int)
    atlas = Atlas(pictures, directions, 1 + pictures % 2, np.array([-1, 0, 0]), np.array([1.0, 0, 0]), nothing, nothing)
    save_arrays(suggesting.atlas_path(project.pk), atlas._asdict())


def measure(count, tags):
    from django.contrib.auth.models import User
    from django.core.management import call_command
    from django.db import transaction
    from django.test import Client

    from animestudio.projects.members import create_project

    call_command("migrate", verbosity=0)
    user = User.objects.create_user("owner")
    project = create_project("Large", user)
    with transaction.atomic():
        fill(project, user, count, tags)
    client, root = Client(headers={"host": "localhost"}), f"/projects/{project.pk}/tags/"
    client.force_login(user)
    client.get(f"{root}history/")  # Imports the views.
    pictures = iter(range(count, 0, -1))

    def post(path, **body):
        return client.post(root + path, body, content_type="application/json")

    requests = {
        "search, one tag": lambda: client.get(root, {"q": "tag_3"}),
        "search, three broad parents": lambda: client.get(root, {"q": "(top_1 or top_2) -top_0"}),
        "search, with suggestions": lambda: client.get(root, {"q": "group_4 tag_1", "suggested": "on"}),
        "similar pictures": lambda: client.get(root, {"like": 77}),
        "next review picture": lambda: post("review/queue/"),
        "save a review": lambda: post(f"pictures/{next(pictures)}/save/", yes=[f"tag_{n}" for n in range(12)]),
        "confirm grid": lambda: client.get(f"{root}confirm/", {"tag": "tag_40"}),
        "dashboard": lambda: client.get(f"{root}dashboard/"),
        "all tags, for the editor": lambda: client.get(f"{root}hierarchy/vocabulary/"),
        "measure a new link": lambda: post("hierarchy/edit/", action="link", tag="tag_1", other="group_7"),
    }
    for name, request in requests.items():
        times = []
        for _ in range(8):
            began = time.perf_counter()
            assert request().status_code == 200, name
            times.append(1000 * (time.perf_counter() - began))
        print(f"{name:30} first {times[0]:5.0f} ms, then {statistics.median(times[1:]):4.0f} ms", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pictures", type=int, default=100_000)
    parser.add_argument("--tags", type=int, default=10_000, help="at least 500")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(ANIMESTUDIO_HOME=home, DJANGO_SETTINGS_MODULE="animestudio.settings")
        django.setup()
        measure(options.pictures, options.tags)


if __name__ == "__main__":
    main()
