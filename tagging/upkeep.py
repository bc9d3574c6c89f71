from collections.abc import Iterator

from animestudio.jobs.models import State
from animestudio.upkeep import Unsettled, keeps
from tagging.engine.basics import FILE, TUNED
from tagging.models import ATLAS, LESSON, SEEN, SUGGESTIONS, Desk, Version


@keeps("tagging/")
def tagging_files() -> Iterator[str]:
    for desk in Desk.objects.exclude(survey=""):
        yield from (f"{desk.survey}/{name}" for name in (ATLAS, SUGGESTIONS)[: 1 + bool(desk.version_id)])
    for version in Version.everything.select_related("job").defer("report", "curve"):
        folder = version.stored_folder
        if version.taught:
            yield from (f"{folder}/{name}" for name in (FILE, SEEN, f"{TUNED}/"))
        elif version.wd:
            yield f"{folder}/"
        else:
            yield f"{folder}/{LESSON}"
            yield (Unsettled if version.job and version.job.state == State.RUNNING else str)(f"{folder}/")
