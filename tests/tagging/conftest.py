import io
import zipfile

import pytest
from django.contrib.auth.models import User
from django.urls import reverse

from animestudio.pictures.library import add_picture
from animestudio.projects.models import Role
from tagging.searching import search, tags_shown
from tagging.vocabulary import vocabulary_of
from tests.parcels import send_parcel
from tests.tagging.tiny import save_backbone, swatch


@pytest.fixture(scope="session")
def backbone(tmp_path_factory):
    import torch

    torch.set_num_threads(1)  # These networks are too small to share out, and other tests run beside them.
    return save_backbone(tmp_path_factory.mktemp("backbone"))


@pytest.fixture
def reviewer(project):
    return project.memberships.create(user=User.objects.create_user("reviewer"), role=Role.REVIEWER).user


class Person:
    """Does what the pages do, through their addresses."""

    def __init__(self, project, client, run_jobs):
        self.project, self.client, self.run_jobs = project, client, run_jobs

    def url(self, route, *args):
        return reverse(f"tagging:{route}", args=[self.project.pk, *args])

    def get(self, route, *args, **query):
        response = self.client.get(self.url(route, *args), query)
        assert response.status_code in (200, 204)
        return response

    def post(self, route, *args, status=200, **body):
        response = self.client.post(self.url(route, *args), body, content_type="application/json")
        assert response.status_code == status, response.content
        return response.json()

    def refused(self, route, *args, **body):
        return self.post(route, *args, status=400, **body)["error"]

    def job(self, route, *args, **body):
        started = self.post(route, *args, **body)
        self.run_jobs()
        job = self.project.jobs.get(pk=started["id"])
        assert job.state == "done", job.error
        return job

    def drop(self, files):
        return self.job("import", send_parcel(self.client, self.project, files)).result

    def export(self, **form):
        job = self.job("export", **form)
        data = self.client.get(job.snapshot()["download_url"]).getvalue()
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    def edit(self, action, tag="", other="", apply=True, **more):
        return self.post("edit", action=action, tag=tag, other=other, apply=apply, **more)

    def give(self, tag, *pictures, no=()):
        return self.post("save_grid", tag=tag, yes=list(pictures), no=list(no))["change"]

    def tags(self, picture):
        names = vocabulary_of(self.project).names
        return {names[tag] for tag in tags_shown(self.project, [picture], suggested=False)[picture][0]}

    def search(self, query, suggested=False):
        return search(self.project, query, suggested=suggested).tolist()


@pytest.fixture
def person(project, client_for, run_jobs):
    return lambda user: Person(project, client_for(user), run_jobs)


@pytest.fixture
def me(person, owner):
    return person(owner)


@pytest.fixture
def pictures(project):
    return [add_picture(project, io.BytesIO(swatch(number)[0]), f"p{number}.png").pk for number in range(4)]
