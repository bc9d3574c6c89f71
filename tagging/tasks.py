from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from animestudio.archives import ArchiveError
from animestudio.jobs import JobError, Run, task
from tagging import exporting, importing, uploads, versions
from tagging.engine.basics import TaggingError
from tagging.forms import ExportForm
from tagging.models import Version
from tagging.sample import SAMPLE, add_sample_pictures
from tagging.vocabulary import desk_of

IMPORT, EXPORT = "tagging.import", "tagging.export"
_MOST_PROBLEMS = 200


@task(versions.TRAIN, queue="gpu")
def train(run: Run) -> dict[str, Any]:
    version, problems = _version(run), []
    assert version
    with _network(run):
        from tagging.surveying import Survey

        if not version.taught:  # Otherwise it was stopped while tagging.
            problems = versions.train_version(version, run.progress)
        if versions.is_worse(version):
            return _result(f"{version} is trained, but scores below the one in use, which stays.", problems)
        survey = Survey(run.job.project, run.progress)
        survey.run(version, None)
    return _result(f"{version} is trained and in use.", survey.problems)


@task(versions.SURVEY, queue="gpu")
def survey(run: Run) -> dict[str, Any]:
    with _network(run):
        from tagging.surveying import Survey

        work = Survey(run.job.project, run.progress)
        work.run(_version(run), run.job.params["backbone"])
    using = desk_of(run.job.project).version
    return _result(f"{using}’s suggestions are up to date." if using else "The clusters are ready.", work.problems)


@task(IMPORT)
def import_parcel(run: Run) -> dict[str, Any]:
    project, path = run.job.project, uploads.parcel_path(run.job.project_id, run.job.params["parcel"])
    with _explained(), uploads.open_parcel(path) as (members, problems):
        found = importing.import_files(project, run.job.user, members, run.progress)
    path.unlink()
    if found["pictures"] and desk_of(project).version:
        versions.start_survey(project, run.job.user, None)
    summary = f"Imported {found['pictures']:,} picture{'s' * (found['pictures'] != 1)}, {found['tagged']:,} with tags."
    return _result(summary, problems + found["problems"])


@task(EXPORT)
def export(run: Run) -> dict[str, Any]:
    form = ExportForm(**run.job.params)
    with _explained():
        count = exporting.export(run.job.project, form, run.output_path(f"tags-{form.format}.zip"), run.progress)
    return _result(f"Exported the tags of {count:,} picture{'s' * (count != 1)}.", [])


@task(SAMPLE)
def sample(run: Run) -> dict[str, Any]:
    add_sample_pictures(run.job.project, run.job.user, run.progress)
    return _result("The samples are in. Train a model on them, then review the ones that have no tags.", [])


def _version(run: Run) -> Version | None:
    if (pk := run.job.params["version"]) is None:
        return None
    if version := run.job.project.taggers.filter(pk=pk).first():
        return version
    raise JobError("That model has been removed.")


def _result(summary: str, problems: list[str]) -> dict[str, Any]:
    problems = list(dict.fromkeys(problems))
    return {"summary": summary, "skipped": len(problems), "problems": problems[:_MOST_PROBLEMS]}


@contextmanager
def _explained(*others: type[Exception]) -> Iterator[None]:
    expected: tuple[type[Exception], ...] = (TaggingError, ArchiveError, *others)
    try:
        yield
    except expected as error:
        raise JobError(str(error)) from None


@contextmanager
def _network(run: Run) -> Iterator[None]:
    run.progress(0, 0, "Starting")
    from animestudio.backbone import BackboneError  # The web process imports this file too, and must not load Torch.

    with _explained(BackboneError):
        yield
