from typing import Any

from animestudio.jobs import JobError, Run, task
from animestudio.projects.turns import turn_in
from animestudio.uploads.parcels import discard_parcel, files_of
from animestudio.words import counted
from tagging import exporting, importing, versions
from tagging.engine.files.gathering import open_dropped
from tagging.forms import ExportForm
from tagging.models import Version
from tagging.sample import SAMPLE, add_sample_pictures
from tagging.vocabulary import desk_of, picture_ids

_MOST_PROBLEMS = 200


# The web process imports this file too, and must not load Torch, so the tasks that need it import late.


@task(versions.TRAIN, queue="gpu")
def train(run: Run) -> dict[str, Any]:
    run.progress(0, 0, "Starting")
    from tagging.spreading import look_together
    from tagging.surveying import Survey

    version, problems = _version(run), []
    assert version
    if not version.taught:  # Otherwise it was stopped while tagging.
        if not version.options["fine_tune"]:
            look_together(run, picture_ids(run.job.project), backbone=version.options["backbone"])
        problems = versions.train_version(version, run)
    if versions.is_worse(version):
        return _result(f"{version} is trained, but scores below the one in use, which stays.", problems)
    survey = Survey(run)
    survey.run(version, None)
    return _result(f"{version} is trained and in use.", survey.problems)


@task(versions.SURVEY, queue="gpu")
def survey(run: Run) -> dict[str, Any]:
    run.progress(0, 0, "Starting")
    from tagging.surveying import Survey

    work = Survey(run)
    work.run(_version(run), run.job.params["backbone"])
    using = desk_of(run.job.project).version
    return _result(f"{using}’s suggestions are up to date." if using else "The clusters are ready.", work.problems)


@task(versions.LOOK, queue="gpu")
def look(run: Run) -> dict[str, Any]:
    from tagging import spreading

    return spreading.look(run)


@task(versions.SAY, queue="gpu")
def say(run: Run) -> dict[str, Any]:
    from tagging import spreading

    return spreading.say(run)


@task(importing.IMPORT, gives_way=True)
def import_parcel(run: Run) -> dict[str, Any]:
    project, parcel = run.job.project, run.job.params["parcel"]
    with open_dropped(files_of(project, parcel)) as (members, problems):
        found = importing.import_files(project, run.job.user, members, run.progress)
    summary = f"Imported {counted(found['pictures'], 'picture')}, {found['tagged']:,} with tags."
    with turn_in(project.pk):
        if found["pictures"] and desk_of(project).version:
            versions.start_survey(project, run.job.user, None)
        result = run.conclude(_result(summary, problems + found["problems"]))
    discard_parcel(project, parcel)
    return result


@task(exporting.EXPORT, gives_way=True)
def export(run: Run) -> dict[str, Any]:
    form = ExportForm(**run.job.params)
    count = exporting.export(run.job.project, form, run.output_path(f"tags-{form.format}.zip"), run.progress)
    return _result(f"Exported the tags of {counted(count, 'picture')}.", [])


@task(SAMPLE, gives_way=True)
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
