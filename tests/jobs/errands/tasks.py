import os
import time

from django.conf import settings

from animestudio.jobs import JobError, task, warm_up


@warm_up(queue="cpu")
def note_the_warm_up():
    (settings.HOME / f"warm-{os.getpid()}").touch()


@task("errands.gated")
def gated(run):
    """Stays half done until the test creates the file `gate`."""
    run.output_path("frames.txt").write_text(f"attempt {run.job.attempt}")
    run.progress(0, 2, "Drawing frames")
    while not (settings.HOME / "gate").exists():
        time.sleep(0.06)
        run.progress(1, 2, "Drawing frames")
    with (settings.HOME / "finishes").open("a") as finishes:
        finishes.write(f"{run.job.pk}\n")
    return {"frames": 2}


@task("errands.write", queue="gpu")
def write(run):
    run.output_path(run.job.params["name"]).write_text("cels")
    return {"written": True}


@task("errands.refuse")
def refuse(run):
    raise JobError("A001.png is blank.")
