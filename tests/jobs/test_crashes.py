"""Jobs in a real studio, whose processes are really killed."""

import psutil
import pytest
from playwright.sync_api import expect

from tests.jobs.errands.driver import SETTINGS, insert_job, wait_for_job
from tests.studio import Studio, wait_until


@pytest.fixture
def studio(tmp_path):
    with Studio(tmp_path, SETTINGS) as running:
        yield running


def worker_of(job):
    return psutil.Process(int(job["worker"].rpartition(":")[2]))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_job_survives_every_way_of_stopping_and_finishes_once(studio):
    job = insert_job(studio, "errands.gated")
    worker = worker_of(wait_for_job(studio, job, attempt=1, done=1))
    assert worker.nice() > psutil.Process(studio.process.pid).nice()
    assert (studio.home / f"warm-{worker.pid}").exists()

    worker.suspend()
    wait_for_job(studio, job, attempt=2, done=1, crashes=1)

    studio.restart()
    worker = worker_of(wait_for_job(studio, job, attempt=3, done=1, crashes=2))

    studio.process.kill()
    wait_until(lambda: has_ended(worker), "the worker to follow its parent")
    studio.restart()
    wait_for_job(studio, job, attempt=4, done=1, crashes=3)

    (studio.home / "gate").touch()
    assert wait_for_job(studio, job, state="done")["attempt"] == 4
    assert (studio.home / "finishes").read_text() == f"{job}\n"
    assert [path.read_text() for path in studio.home.glob("media/jobs/*")] == ["attempt 4"]
    wait_until(lambda: not list(studio.home.glob("cache/jobs/*")), "the attempts' files to be removed")


def test_the_jobs_page_follows_a_job_through_cancel_retry_and_a_restart(studio, page):
    studio.sign_up(page)
    page.goto(f"{studio.url}/projects/1/jobs/")
    job = insert_job(studio, "errands.gated", "<b>Export")
    row = page.locator(".job", has_text="<b>Export")
    expect(row).to_contain_text("Drawing frames · about")

    insert_job(studio, "errands.write", "On the other queue", "gpu", '{"name": "a.txt"}')
    expect(page.locator(".job", has_text="On the other queue")).to_have_attribute("data-state", "done")
    insert_job(studio, "errands.refuse", "Match")
    row.get_by_role("button", name="Cancel").click()
    expect(page.locator(".job", has_text="Match")).to_contain_text("A001.png is blank.")
    row.get_by_role("button", name="Retry").click()
    wait_for_job(studio, job, attempt=2, done=1)
    page.evaluate("async (id) => { window.ending = (await import('/static/js/jobs.js')).watchJob(id); }", job)

    studio.stop()
    expect(page.get_by_text("Reconnecting")).to_be_visible()
    (studio.home / "gate").touch()
    studio.start()

    with page.expect_download() as download:
        row.get_by_role("link", name="Download").click()
    assert (download.value.suggested_filename, download.value.path().read_text()) == ("frames.txt", "attempt 3")
    assert page.evaluate("window.ending")["result"] == {"frames": 2}
    assert wait_for_job(studio, job, state="done")["crashes"] == 0
