import os
import uuid
from datetime import timedelta

import pytest
from asgiref.sync import sync_to_async
from django.contrib.auth.models import User
from django.test import Client
from playwright.sync_api import expect

from animestudio.jobs import queues
from animestudio.jobs.models import Job, State
from animestudio.jobs.running import Run, claim
from animestudio.projects.members import create_project
from animestudio.projects.models import Role
from animestudio.upkeep import sweeping
from animestudio.upkeep.pairing import pair
from tests.servers import Servers
from tests.sockets import Socket
from tests.studio import PASSWORD, Studio, chromium

expect.set_options(timeout=60_000)

if "PYTEST_XDIST_WORKER" in os.environ and hasattr(os, "SCHED_IDLE"):
    # A studio's workers run only on idle cores, so the tests beside them would starve them unless all are alike.
    os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))


def pytest_addoption(parser):
    parser.addoption("--services", action="store_true", help="also run the tests that need PostgreSQL, Redis and S3")


@pytest.fixture(scope="session")
def servers(request):
    if not request.config.getoption("--services"):
        pytest.skip("needs --services")
    with Servers() as running:
        yield running


@pytest.fixture(scope="session", autouse=True)
def models_folder(tmp_path_factory):
    """So that pages take the tests' tiny networks."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ANIMESTUDIO_MODELS", str(tmp_path_factory.getbasetemp()))
        yield


@pytest.fixture(autouse=True)
def home(settings, tmp_path_factory, monkeypatch):
    """An empty data folder, so that no test, or command that it runs, touches the developer's own."""
    settings.HOME = tmp_path_factory.mktemp("home")
    settings.CACHE_DIR = settings.HOME / "cache"
    settings.MEDIA_ROOT = settings.HOME / "media"
    settings.PUBLIC_URL = ""
    if settings.S3_URL:
        settings.S3_URL += f"/{uuid.uuid4().hex}"
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    monkeypatch.setenv("ANIMESTUDIO_HOME", str(settings.HOME))
    if settings.REDIS_URL:
        queues.sender("cpu").huey.storage.conn.flushdb()
    yield settings.HOME
    if (settings.HOME / "queue.sqlite3").exists():
        for queue in ("cpu", "gpu"):
            queues.sender(queue).huey.storage.close()


@pytest.fixture
def owner(db):
    return User.objects.create_user("owner", password=PASSWORD)


@pytest.fixture
def project(owner):
    return create_project("Pilot", owner)


@pytest.fixture
def editor(project):
    return project.memberships.create(user=User.objects.create_user("editor"), role=Role.EDITOR).user


@pytest.fixture
def viewer(project):
    return project.memberships.create(user=User.objects.create_user("viewer"), role=Role.VIEWER).user


@pytest.fixture
def outsider(db):
    """Has an account and owns a project, but not `project`."""
    user = User.objects.create_user("outsider")
    create_project("Elsewhere", user)
    return user


@pytest.fixture
def client_for():
    """`client_for(user)` is a test client signed in as the user, or a stranger's for None."""

    def make(user):
        client = Client()
        if user:
            client.force_login(user)
        return client

    return make


@pytest.fixture
def run_jobs(db):
    """`run_jobs()` runs every queued job here and now, oldest first."""

    def run():
        while job := Job.objects.filter(state=State.QUEUED).last():
            Run(claim(job.pk, "tests")).execute()

    return run


@pytest.fixture
def sweep_now(db, monkeypatch):
    """`sweep_now()` sweeps as it would once every file had been there for a while."""
    pair()
    monkeypatch.setattr(sweeping, "GRACE", timedelta(seconds=-5))
    return sweeping.sweep


@pytest.fixture
async def open_socket(transactional_db, client_for):
    """`await open_socket(user or client, path)` is a `Socket`, whose `accepted` says whether it was let in."""
    sockets = []

    async def connect(user, path, origin="http://testserver"):
        client = user if isinstance(user, Client) else await sync_to_async(client_for)(user)
        socket = Socket(path, "; ".join(f"{name}={each.value}" for name, each in client.cookies.items()), origin)
        sockets.append(socket)
        await socket.connect()
        return socket

    yield connect
    for socket in sockets:
        await socket.close()


@pytest.fixture
def studio(tmp_path_factory):
    with Studio(tmp_path_factory.mktemp("studio")) as running:
        yield running
        print(running.log)  # noqa: T201 (pytest shows it when the test fails)


@pytest.fixture
def browser():
    # One for each test: while Playwright is open its event loop blocks Django's ORM and async tests.
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    """A browser page. An uncaught error in its scripts, or a breach of the content security policy, fails the test."""
    context = browser.new_context(viewport={"width": 1440, "height": 900})
    context.set_default_timeout(60_000)
    errors = []
    context.on("weberror", lambda event: errors.append(event.error.stack or event.error.message))
    context.on("console", lambda said: "Content Security Policy" in said.text and errors.append(said.text))
    yield context.new_page()
    context.close()
    assert not errors
