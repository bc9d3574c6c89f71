"""The slow part of a large tagging run, shared among the workers. Only they import this, since it loads Torch."""

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np

from animestudio.backbone import load_backbone
from animestudio.database import chunks
from animestudio.jobs import Run
from animestudio.jobs.sharing import has_help, share
from animestudio.pictures.models import Picture
from animestudio.storage import storage
from tagging.engine.basics import Floats, Ints, TaggingError, load_arrays, save_arrays
from tagging.engine.extracting import features_of
from tagging.engine.features import Source
from tagging.engine.suggestions import Suggestions
from tagging.engine.tagger import Tagger
from tagging.engine.wd import WdTagger
from tagging.models import Version
from tagging.suggesting import SharedFeatures
from tagging.versions import LOOK, SAY

STRETCH = 256  # pictures in a part
_ROUND = 16  # parts between saves of what a WD tagger has said
_SAID = "said.safetensors"


def tagger_of(version: Version) -> Tagger:
    return _tagger(storage().fetch_folder(version.stored_folder))


_tagger = lru_cache(1)(Tagger)


def wd_tagger_for(run: Run, name: str) -> WdTagger:
    """Loaded once for all of a job's parts."""
    return _wd_tagger(name, run.job.whole_id or run.job.pk, run.job.project.created)


@lru_cache(1)
def _wd_tagger(name: str, *_job: object) -> WdTagger:
    return WdTagger(name)


def look_together(run: Run, pictures: Ints, *, version: Version | None = None, backbone: str = "") -> None:
    """Have every worker compute features, which are most of the work, so that this one finds them cached.

    A part that fails costs only time, since whatever is missing is then computed here.
    """
    if len(pictures) > STRETCH and has_help(run):
        by = {"version": version and version.pk, "backbone": backbone}
        share(
            run, LOOK, [by | {"pictures": some} for some in chunks(pictures.tolist(), STRETCH)], "Looking at pictures"
        )


def look(run: Run) -> dict[str, Any]:
    params = run.job.params
    version = Version.objects.filter(pk=params["version"]).first()
    backbone = tagger_of(version).backbone if version else load_backbone(params["backbone"])
    sources = list(_sources(run).values())
    for place, _ in features_of(backbone, sources, SharedFeatures(backbone.fingerprint), lambda *_: None):
        run.progress(place, len(sources))
    return {}


def said_by_wd(run: Run, version: Version, tagger: WdTagger, pictures: Ints, problems: list[str]) -> Suggestions:
    """It is slow, so what it has said is kept: a later survey, or a resumed one, does only the rest."""
    table = Suggestions.collect([], tagger.thresholds)
    with storage().working_in(version.stored_folder, run.is_latest) as workplace:
        with suppress(FileNotFoundError, TaggingError):
            arrays, facts = load_arrays(workplace.folder / _SAID)
            table = Suggestions(**arrays) if facts["fingerprint"] == tagger.fingerprint else table
        left = np.setdiff1d(pictures, table.pictures).tolist()
        for stretches in chunks(chunks(left, STRETCH), _ROUND):
            note = f"Tagging from picture {pictures.searchsorted(stretches[0][0]) + 1:,} of {len(pictures):,}"
            for part in share(run, SAY, [{"wd": version.wd, "pictures": some} for some in stretches], note):
                if part.error:
                    raise TaggingError(part.error)
                problems += part.result["problems"]
                table = table.followed_by(Suggestions(**load_arrays(storage().fetch(part.stored_output))[0]))
            save_arrays(workplace.folder / _SAID, table._asdict(), fingerprint=tagger.fingerprint)
            workplace.keep()
    return _of_only(table, pictures)


def _of_only(table: Suggestions, pictures: Ints) -> Suggestions:
    """By rising id. Pictures go to the bin and come back, so the table may have others, and in another order."""
    rows = np.intersect1d(table.pictures, pictures, return_indices=True)[1]
    counts = np.diff(table.starts)[rows]
    starts = np.append(0, counts.cumsum())
    places = np.repeat(table.starts[rows] - starts[:-1], counts) + np.arange(starts[-1])
    chosen = {"columns": table.columns[places], "probabilities": table.probabilities[places]}
    return table._replace(pictures=table.pictures[rows], starts=starts, **chosen)


def say(run: Run) -> dict[str, Any]:
    tagger, sources, problems = wd_tagger_for(run, run.job.params["wd"]), _sources(run), list[str]()
    ids = np.array(list(sources), np.int64)

    def blocks() -> Iterator[tuple[Ints, Floats]]:
        for places, probabilities in tagger.tag(list(sources.values()), lambda _, why: problems.append(why)):
            run.progress(int(places[-1]), len(ids))
            yield ids[places], probabilities

    save_arrays(run.output_path(_SAID), Suggestions.collect(blocks(), tagger.thresholds)._asdict())
    return {"problems": problems}


def _sources(run: Run) -> dict[int, Source]:
    pictures = Picture.objects.filter(pk__in=run.job.params["pictures"]).order_by("pk")
    return {picture.pk: Source(picture.sha256, picture.pixels) for picture in pictures}
