"""All that a studio holds, read without the backup's own code. Run as a script, it prints that of the environment's."""

import hashlib
import json
from contextlib import closing

import django
from django.apps import apps

PASSING = {"sessions.Session", "jobs.Worker", "upkeep.Hold", "upkeep.Identity"}


def contents():
    from animestudio.storage import storage

    rows = {
        model._meta.label: [repr(row) for row in model._base_manager.order_by("pk").values_list()]
        for model in apps.get_models(include_auto_created=True)
        if model._meta.label not in PASSING
    }
    files = {}
    for file in storage().listing(""):
        with closing(storage().open(file.name)) as stream:
            files[file.name] = hashlib.sha256(stream.read()).hexdigest()
    return {
        "rows": rows,
        "files": {name: each for name, each in files.items() if not name.startswith(("cache/", "studio-id"))},
    }


if __name__ == "__main__":
    django.setup()
    print(json.dumps(contents()))  # noqa: T201
