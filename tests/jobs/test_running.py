import errno
import math
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.db import OperationalError
from django.urls import reverse
from django.utils import timezone

from animestudio.jobs import JobError, control, running, start_job, task
from animestudio.jobs.control import cancel_job, retry_job
from animestudio.jobs.models import Job, State, Worker
from animestudio.jobs.queues import sender
from animestudio.jobs.recovery import MAX_CRASHES, explain_waiting, requeue_abandoned, resend_lost
from animestudio.jobs.running import Run, claim
from animestudio.outages import DISK_FULL
from animestudio.pictures.reader import PictureError
from animestudio.storage import storage


@pytest.fixture
def start(project, owner):
    """`start(function)` queues a job that runs the function."""

    def queue(function, queue="cpu"):
        task("test.function", queue=queue)(function)
        return start_job(project, owner, "test.function", "A test", {"count": 3})

    return queue


def ran(job):
    if claimed := claim(job.pk, "crew:1"):
        Run(claimed).execute()
    job.refresh_from_db()
    return job


def a_while_ago():
    return timezone.now() - timedelta(minutes=1)


def test_a_finished_job_offers_its_result_and_file(start, viewer, client_for, home):
    def export(run):
        run.output_path("../cut 1: 走り.zip").write_bytes(b"frames")
        return {"count": run.job.params["count"]}

    state = ran(start(export)).snapshot()

    assert (state["state"], state["result"], state["user"]) == ("done", {"count": 3}, "owner")
    response = client_for(viewer).get(state["download_url"])
    assert response.getvalue() == b"frames"
    assert response["Content-Disposition"].endswith(".._cut%201%3A%20%E8%B5%B0%E3%82%8A.zip")
    assert not list(home.glob("cache/jobs/*"))


def test_a_repeated_message_does_not_repeat_the_job(start):
    runs = []
    job = start(lambda run: runs.append(run) or {})
    assert ran(ran(job)).attempt == len(runs) == 1


def test_time_left_follows_the_pace_so_far(start, monkeypatch):
    monkeypatch.setattr(running, "time", SimpleNamespace(monotonic=iter([100, 100, 110, 110]).__next__))

    def work(run):
        run.progress(0, 8)
        run.progress(2, 8, "Drawing")
        return Job.objects.values("done", "total", "note", "seconds_left").get()

    assert ran(start(work)).result == {"done": 2, "total": 8, "note": "Drawing", "seconds_left": 30}


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (JobError("The keys differ in size."), "The keys differ in size."),
        (PictureError("A1.png is damaged."), "A1.png is damaged."),
        (OSError(errno.ENOSPC, "No space left", "/private"), DISK_FULL),
        (OSError(errno.EACCES, "Not allowed", "/private"), "A file could not be read or written: Not allowed."),
        (MemoryError(), "The worker ran out of memory."),
        (KeyError("private"), "Something unexpected went wrong (KeyError). The studio's log has the details."),
    ],
)
def test_a_failure_is_readable(start, error, message):
    def fail(run):
        raise error

    job = ran(start(fail))
    assert (job.state, job.error) == (State.FAILED, message)


def test_a_result_that_is_not_json_fails_the_job(start):
    assert ran(start(lambda run: {"score": math.nan})).state == State.FAILED


def test_cancelling_stops_a_job_at_its_next_report(start):
    steps = []

    def work(run):
        cancel_job(run.job)
        run.progress(1, 2)
        steps.append("went on")

    assert ran(start(work)).state == State.CANCELLED
    assert not steps


def test_a_replaced_worker_cannot_finish_the_job(start, owner, client_for, sweep_now):
    def work(run):
        if run.job.attempt == 1:
            requeue_abandoned()
            ran(Job.objects.get())
        run.output_path("a.txt").write_text(f"attempt {run.job.attempt}")
        return {"attempt": run.job.attempt}

    job = ran(start(work))

    assert job.result == {"attempt": 2}
    assert client_for(owner).get(job.snapshot()["download_url"]).getvalue() == b"attempt 2"
    sweep_now()
    assert [file.name for file in storage().listing("jobs/")] == [job.stored_output]


def a_worker(seen, queue="cpu"):
    return Worker.objects.create(crew="crew", place=0, name="crew:1", machine="desk", queue=queue, seen=seen)


@pytest.mark.parametrize(("silent_s", "state"), [(1, State.DONE), (60, State.QUEUED)])
def test_a_worker_keeps_its_job_while_it_is_vouched_for(start, silent_s, state):
    def work(run):
        requeue_abandoned()
        return {}

    a_worker(timezone.now() - timedelta(seconds=silent_s))
    assert ran(start(work)).state == state


def test_a_job_that_no_worker_can_take_says_so(start, project, viewer, client_for):
    job = start(lambda run: {}, queue="gpu")
    a_worker(timezone.now(), "cpu")
    explain_waiting()
    assert Job.objects.get().snapshot()["note"].startswith("No gpu worker is running")
    Worker.objects.update(queue="gpu", device="Card 9")
    explain_waiting()
    assert Job.objects.get(pk=job.pk).note == ""
    assert "Takes gpu jobs on Card 9" in client_for(viewer).get(reverse("jobs:list", args=[project.pk])).text


def test_the_jobs_page_does_not_name_another_projects_work(start, outsider, client_for):
    a_worker(timezone.now())
    claim(start(lambda run: {}).pk, "crew:1")
    page = client_for(outsider).get(reverse("jobs:list", args=[outsider.memberships.get().project_id])).text
    assert ("another project" in page, "A test" in page) == (True, False)


def test_a_failure_of_the_database_is_not_the_jobs(start):
    def work(run):
        raise OperationalError("server closed the connection")

    with pytest.raises(OperationalError):
        ran(start(work))
    requeue_abandoned()
    assert Job.objects.get().state == State.QUEUED


def test_a_job_that_keeps_killing_its_worker_fails(start):
    job = start(lambda run: {})
    for _ in range(MAX_CRASHES):
        assert Job.objects.get().state == State.QUEUED
        Job.objects.update(state=State.RUNNING, worker="crew:1")
        requeue_abandoned()
    assert "stopped 5 times" in ran(job).error


def test_a_job_is_sent_to_its_own_queue_on_commit(start, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        job = start(lambda run: {}, queue="gpu")
        assert not sender("gpu").huey.pending()
    assert [message.args for message in sender("gpu").huey.pending()] == [(job.pk,)]
    assert not sender("cpu").huey.pending()


def test_a_lost_message_is_sent_again_once(start, django_capture_on_commit_callbacks):
    start(lambda run: {})
    Job.objects.update(changed=a_while_ago())
    for _ in range(2):
        with django_capture_on_commit_callbacks(execute=True):
            resend_lost()
    assert sender("cpu").huey.pending_count() == 1


def test_only_a_stopped_job_can_be_retried(start, editor, client_for):
    job = start(lambda run: {})
    cancel_job(job)
    assert ran(job).state == State.CANCELLED
    retry_job(job)
    assert ran(job).state == State.DONE
    for action in ("cancel", "retry"):
        assert client_for(editor).post(reverse(f"jobs:{action}", args=[job.project_id, job.pk])).status_code == 409


def test_a_project_cannot_queue_without_limit(start, monkeypatch):
    monkeypatch.setattr(control, "MAX_UNFINISHED", 1)
    start(lambda run: {})
    with pytest.raises(JobError, match="already has 1 unfinished"):
        start(lambda run: {})
