import pytest

from animestudio.jobs import JobError, running, sharing, start_job, task
from animestudio.jobs.control import cancel_job
from animestudio.jobs.models import Job, State
from animestudio.jobs.recovery import MAX_CRASHES, requeue_abandoned
from animestudio.jobs.running import Run, claim
from animestudio.jobs.sharing import share
from animestudio.projects.turns import turn_in


@pytest.fixture
def run_whole(project, monkeypatch):
    """`run_whole(function)` runs a job of four parts, each of which calls the function with its run and number."""
    monkeypatch.setattr(running, "_PROGRESS_INTERVAL_S", 0)

    @task("test.whole")
    def whole(run):
        parts = share(run, "test.part", [{"number": number} for number in range(4)], "Working")
        return {"parts": [part.error or part.result["by"] for part in parts]}

    def run(function):
        task("test.part")(lambda part: function(part, part.job.params["number"]) or {"by": part.job.worker})
        job = start_job(project, None, "test.whole", "Whole", {})
        Run(claim(job.pk, "first")).execute()
        return Job.objects.get()  # The parts are gone.

    return run


def last_waiting():
    return Job.objects.filter(state=State.QUEUED).first().pk


def test_other_workers_take_parts_and_one_failure_spares_the_rest(run_whole, project):
    def work(part, number):
        if number == 0:
            Run(claim(last_waiting(), "second")).execute()
            part.progress(1, 2)
            assert list(project.jobs.values_list("done", "total")) == [(1.5, 4)]
        if number == 1:
            raise JobError("Blank.")

    assert run_whole(work).result == {"parts": ["first", "Blank.", "first", "second"]}


def test_a_part_whose_worker_dies_is_taken_up_again(run_whole, monkeypatch):
    def bury(_):
        Job.objects.filter(worker="second").update(state=State.QUEUED)

    monkeypatch.setattr(sharing.time, "sleep", bury)
    job = run_whole(lambda part, number: None if number or claim(last_waiting(), "second") else {})
    assert job.result == {"parts": ["first"] * 4}


@pytest.mark.parametrize("stop", [cancel_job, lambda job: requeue_abandoned()])
def test_a_job_that_is_stopped_starts_no_more_parts(run_whole, project, stop):
    begun = []
    job = run_whole(lambda part, number: begun.append(number) or stop(project.jobs.get()))
    assert (begun, job.result) == ([0], {})


@pytest.mark.parametrize(("crashes", "state"), [(0, State.QUEUED), (MAX_CRASHES - 1, State.FAILED)])
def test_a_job_that_loses_its_worker_leaves_no_parts(project, crashes, state):
    job = project.jobs.create(queue="cpu", state=State.RUNNING, worker="gone:1", crashes=crashes)
    Job.objects.create(project=project, whole=job)
    requeue_abandoned()
    assert Job.objects.get().state == state


def test_a_long_job_lets_short_ones_by_but_keeps_its_place_among_the_long(transactional_db, project):
    ran = []

    @task("test.long", gives_way=True)
    def long(run):
        with turn_in(project.pk):
            run.progress(0, 2, "Saving")
        ran.append("saved")
        run.progress(1, 2, "Reading")
        return {}

    task("test.short")(lambda run: ran.append(run.job.title) or {})
    first, second = (start_job(project, None, "test.long", "Long", {}) for _ in range(2))
    start_job(project, None, "test.short", "Short", {})
    deadly = project.jobs.create(kind="test.short", queue="cpu", title="Deadly", crashes=1)
    Run(claim(first.pk, "only")).execute()
    assert ran == ["saved", "Short"]
    assert list(project.jobs.exclude(state=State.DONE)) == [deadly, second]
