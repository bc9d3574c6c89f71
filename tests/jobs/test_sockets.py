import pytest
from asgiref.sync import sync_to_async

from animestudio.jobs.models import Job, State
from animestudio.projects.sockets import NO_ACCESS


@pytest.fixture
def job(transactional_db, project):
    return project.jobs.create(kind="test", queue="cpu", title="Export")


def path(project_id, job=None):
    return f"/ws/projects/{project_id}/jobs/" + (f"{job.pk}/" if job else "")


async def test_a_member_gets_the_state_and_then_its_changes(job, project, viewer, open_socket):
    await project.jobs.acreate(title="Another")
    socket = await open_socket(viewer, path(project.pk, job))
    assert [(each["id"], each["state"]) for each in (await socket.receive())["jobs"]] == [(job.pk, "queued")]
    await sync_to_async(Job.objects.all().change)(state=State.RUNNING)
    assert [(each["id"], each["state"]) for each in (await socket.receive())["jobs"]] == [(job.pk, "running")]


async def test_new_jobs_reach_only_their_own_project(job, project, viewer, outsider, open_socket):
    elsewhere = (await outsider.memberships.aget()).project_id
    ours, theirs = await open_socket(viewer, path(project.pk)), await open_socket(outsider, path(elsewhere))
    await ours.receive()
    assert await theirs.receive() == {"jobs": []}

    for socket, project_id in [(ours, project.pk), (theirs, elsewhere)]:
        new = await Job.objects.acreate(project_id=project_id, title="New")
        assert [each["id"] for each in (await socket.receive())["jobs"]] == [new.pk]


async def test_an_unknown_socket_is_refused(job, owner, open_socket):
    assert not (await open_socket(owner, "/ws/nothing/")).accepted


async def test_a_removed_member_hears_no_more(job, viewer, open_socket):
    socket = await open_socket(viewer, path(job.project_id))
    await socket.receive()
    await viewer.memberships.all().adelete()
    await sync_to_async(Job.objects.all().change)(note="Private")
    assert await socket.receive() == {"closed": NO_ACCESS}
