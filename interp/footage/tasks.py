import shutil
import tempfile
from pathlib import Path
from typing import Any

from animestudio.archives import ArchiveError
from animestudio.jobs import JobError, Run, task
from interp.film import public, weights
from interp.film.clips import FootageError
from interp.film.dataset import triplet_path
from interp.footage.library import DOWNLOAD, add_model
from interp.footage.models import Origin
from interp.footage.tunings import TUNE


@task(DOWNLOAD)
def download(run: Run) -> dict[str, Any]:
    run.progress(0, 0, "Asking Hugging Face")
    try:
        with tempfile.TemporaryDirectory() as folder:
            file = public.download(Path(folder), lambda done, total: run.progress(done, total, "Downloading"))
            run.progress(1, 1, "Checking the model")
            return {"model": add_model(run.job.project, file, "FILM", Origin.PUBLIC).pk}
    except weights.ModelError as error:
        raise JobError(str(error)) from None


@task(TUNE, queue="gpu")
def tune(run: Run) -> dict[str, Any]:
    project = run.job.project
    tuning = project.tunings.filter(pk=run.job.params["tuning"]).first()
    if tuning is None:
        raise JobError("This run has been removed.")
    if tuning.result:
        return {"model": tuning.result.pk}
    run.progress(0, 0, "Starting")

    from interp.film.tuning import fine_tune

    try:
        file = fine_tune(
            [(file.name, file.path) for file in project.footage.all()],
            tuning.folder,
            tuning.start_path,
            lambda share, stage: run.progress(share, 1, stage),
            minutes=tuning.minutes,
            judge=weights.JUDGE if tuning.perceptual else None,
        )
        model = add_model(project, file, tuning.name, Origin.TUNED)
    except (FootageError, ArchiveError, weights.ModelError) as error:
        raise JobError(str(error)) from None
    project.tunings.filter(pk=tuning.pk).update(result=model)
    # Triplets can take gigabytes, and a finished run needs only its curves and samples.
    shutil.rmtree(triplet_path(tuning.folder, 0).parent, ignore_errors=True)
    for weighty in tuning.folder.glob("*.safetensors"):
        weighty.unlink()
    return {"model": model.pk}
