import tempfile
from pathlib import Path
from typing import Any

from animestudio.jobs import JobError, Run, task
from animestudio.storage import storage
from interp.footage.library import DOWNLOAD, add_model
from interp.footage.models import Origin
from interp.footage.tunings import TUNE
from interp.pretrained import judge_folder, public_model


@task(DOWNLOAD)
def download(run: Run) -> dict[str, Any]:
    run.progress(0, 0, "Asking Hugging Face")
    # Windows cannot delete a model that a refusal still has mapped.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        file = public_model(Path(folder), lambda done, total: run.progress(done, total, "Downloading"))
        run.progress(1, 1, "Checking the model")
        return {"model": add_model(run.job.project, file, "FILM", Origin.PUBLIC).pk}


@task(TUNE, queue="gpu")
def tune(run: Run) -> dict[str, Any]:
    project = run.job.project
    tuning = project.tunings.filter(pk=run.job.params["tuning"]).first()
    if tuning is None:
        raise JobError("This run has been removed.")
    if tuning.result_id:
        return {"model": tuning.result_id}
    run.progress(0, 0, "Starting")

    from interp.film.tuning import fine_tune

    with storage().working_in(tuning.stored_folder, run.is_latest) as workplace:

        def progress(share: float, stage: str) -> None:
            run.progress(share, 1, stage)
            workplace.keep()

        file = fine_tune(
            ((file.name, storage().fetch(file.stored_file)) for file in project.footage.all()),
            workplace.folder,
            storage().fetch(tuning.stored_start),
            progress,
            minutes=tuning.minutes,
            judge=judge_folder() if tuning.perceptual else None,
        )
        model = add_model(project, file, tuning.name, Origin.TUNED)
    project.tunings.filter(pk=tuning.pk).update(result=model)
    return {"model": model.pk}
