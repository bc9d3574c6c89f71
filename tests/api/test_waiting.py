import asyncio
import json
import threading

import pytest
from asgiref.sync import sync_to_async
from asgiref.testing import ApplicationCommunicator
from channels.db import database_sync_to_async

from animestudio.api import waiting
from animestudio.api.tokens import make_token
from animestudio.asgi import application
from animestudio.jobs.models import Job, State


@pytest.fixture
def job(transactional_db, project):
    return project.jobs.create(kind="none", queue="cpu", title="Waiting")


@pytest.fixture
def ask(job, owner):
    headers = [(b"host", b"localhost"), (b"authorization", f"Bearer {make_token(owner, 'Tests')}".encode())]

    async def ask(seconds):
        where = {"path": f"/api/v1/projects/{job.project_id}/jobs/{job.pk}", "query_string": b"wait=%f" % seconds}
        caller = ApplicationCommunicator(application, {"type": "http", "method": "GET", "headers": headers} | where)
        await caller.send_input({"type": "http.request"})
        start, body = await caller.receive_output(90), await caller.receive_output(90)
        await caller.wait(90)
        return start["status"], json.loads(body["body"]).get("state")

    return ask


@pytest.fixture
def waiters(monkeypatch):
    """The thread that each request had until it began to wait."""
    threads, wait = asyncio.Queue(), waiting.NotYet.wait

    async def noted(self, request):
        threads.put_nowait(await sync_to_async(threading.current_thread)())
        await wait(self, request)

    monkeypatch.setattr(waiting.NotYet, "wait", noted)
    return threads


async def test_a_wait_that_runs_out_gives_the_job_as_it_is(ask):
    assert await ask(0.05) == (200, "queued")


async def test_a_caller_that_waits_gives_up_its_thread_and_hears_of_the_end(ask, job, waiters):
    answer = asyncio.create_task(ask(60))
    thread = await waiters.get()
    await asyncio.to_thread(thread.join, 30)
    assert (thread.is_alive(), answer.done()) == (False, False)
    await database_sync_to_async(Job.objects.filter(pk=job.pk).change)(state=State.DONE)
    assert await answer == (200, "done")


async def test_a_token_revoked_during_a_wait_learns_nothing(ask, job, owner, waiters):
    answer = asyncio.create_task(ask(60))
    await asyncio.to_thread((await waiters.get()).join, 30)
    await database_sync_to_async(owner.tokens.all().delete)()
    await database_sync_to_async(Job.objects.filter(pk=job.pk).change)(state=State.DONE)
    assert await answer == (401, None)
