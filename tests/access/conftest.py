import io
import uuid
from pathlib import Path

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from animestudio.bin.models import Binnable
from animestudio.bin.moving import put_in_bin
from animestudio.jobs import start_job
from animestudio.pictures.library import add_picture
from animestudio.pictures.writer import png_bytes
from animestudio.projects.invitations import invite
from animestudio.projects.models import Role
from animestudio.storage import storage
from interp.film.report import sample_path
from interp.spans import create_span
from posematch.skeletons import define_skeleton
from tagging.engine.basics import FILE
from tagging.forms import GridForm
from tagging.reviewing import save_grid
from tests.access.routes import API_IN_A_PROJECT, IN_A_PROJECT, PARAMETERS
from tests.cuts.conftest import Artist
from tests.cuts.files import cel
from tests.jobs.errands import tasks  # noqa: F401 (registers them)
from tests.posematch.figures import figure_in, stance


@pytest.fixture
def members(project, owner, editor, viewer):
    reviewer = project.memberships.create(user=User.objects.create_user("reviewer"), role=Role.REVIEWER).user
    return {Role.VIEWER: viewer, Role.REVIEWER: reviewer, Role.EDITOR: editor, Role.OWNER: owner}


@pytest.fixture
def elsewhere(outsider):
    return outsider.memberships.get().project_id


@pytest.fixture
def things(project, members, owner, client_for, run_jobs):
    """One of everything that an address can name, by the name of its parameter."""

    def picture(x):
        return add_picture(project, io.BytesIO(png_bytes(cel(x))), f"A{x}.png")

    keys, artist = [picture(40), picture(50)], Artist(client_for(owner), project, run_jobs)
    artist.drop({"c1/A0001.png": cel(40), "c1/A0002.png": cel(50)}, count=1)
    job = start_job(project, owner, "errands.write", "Write", {"name": "a.html"})
    run_jobs()
    invite(project, Role.VIEWER, owner)
    figure = figure_in(project, "Mika7", stance("Standing"))
    model = project.film_models.create(name="Ours", origin="file", sha256="0" * 64, size=1)
    tuning = project.tunings.create(name="Run", start_name="Cels", minutes=1, perceptual=False)
    tagger = project.taggers.create(number=1, taught=1)
    sample = sample_path(Path(tuning.stored_folder), 0, "truth").as_posix()
    for name in (model.stored_file, sample, f"tagging/{project.pk}/{tagger.pk}/{FILE}"):
        storage().save(name, [b"stored"])
    define_skeleton(project, "Horse", "nose, head, withers, rump")
    deletion = put_in_bin(project, owner, "Picture", "Old", project.pictures.filter(pk=picture(60).pk))
    grid = GridForm(tag="hat", yes=[figure.picture_id])
    return {
        "project_id": project.pk,
        "membership_id": members[Role.VIEWER].memberships.get().pk,
        "invitation_id": project.invitations.get().pk,
        "deletion_id": deletion.pk,
        "job_id": job.pk,
        "sha256": keys[0].sha256,
        "picture_id": figure.picture_id,
        "span_id": create_span(project, *keys).pk,
        "cut_id": artist.cut_id,
        "name": keys[0].sha256,
        "model_id": model.pk,
        "tuning_id": tuning.pk,
        "version_id": tagger.pk,
        "change_id": save_grid(project, members[Role.REVIEWER], grid).pk,
        "figure_id": figure.pk,
        "token_id": owner.tokens.create(name="Farm", secret_hash="0" * 64).pk,
        "skeleton_id": project.skeletons.get().pk,
        # The rest name nothing of the project's.
        "newest": deletion.pk,
        "parcel": uuid.uuid4(),
        "start": 0,
        "number": 0,
        "side": 0,
        "shrink": 1,
        "kind": "cel",
        "key": "new",
        "drawer": "mesh",
        "percent": 50,
        "view": "truth",
    }


@pytest.fixture
def visit(things, client_for):
    """`visit(user, route)` is the response. What it changed is undone, and `wrote` says whether it did."""
    clients = {}

    def request(user, route, method=None, body="{}", kind="application/json", query="format=coco", **other):
        client = user if isinstance(user, Client) else clients.get(user) or clients.setdefault(user, client_for(user))
        url = reverse(route, kwargs={name: (things | other)[name] for name in PARAMETERS[route]})
        with transaction.atomic(), CaptureQueriesContext(connection) as queries:
            response = client.generic(
                method or (IN_A_PROJECT | API_IN_A_PROJECT)[route][0], f"{url}?{query}", body, kind
            )
            response.body = response.getvalue()
            writes = [each["sql"] for each in queries if each["sql"].startswith(("INSERT", "UPDATE", "DELETE"))]
            response.wrote = any(not sql.startswith('UPDATE "api_token" SET "used"') for sql in writes)
            transaction.set_rollback(True)
        return response

    return request


@pytest.fixture
def bin_everything(project, things):
    def move():
        for model in apps.get_models():
            if issubclass(model, Binnable):
                model.everything.filter(project=project).update(deletion=things["deletion_id"])

    return move
