import io
import zipfile

import pytest
from django.core.cache import cache
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from animestudio.api.tokens import make_token


class Caller:
    """Paths that do not begin with "/" are within the project."""

    def __init__(self, secret, project, run_jobs):
        self.client = Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {secret}"})
        self.project, self.run_jobs = project, run_jobs

    def __call__(self, line, body=None, *, files=None, status=None):
        method, _, path = line.partition(" ")
        path = path if path.startswith("/") else f"/projects/{self.project.pk}/{path}".rstrip("/")
        path = path if path.startswith("/api/") else f"/api/v1{path}"
        if files:
            form = dict(body or {})
            for field, name, data in files:
                form.setdefault(field, []).append(SimpleUploadedFile(name, data))
            response = self.client.post(path, form)
        else:
            content = {} if body is None else {"data": body, "content_type": "application/json"}
            response = (
                getattr(self.client, method.lower())(path, **content) if content else self.client.generic(method, path)
            )
        assert response.status_code == status if status else response.status_code < 300, response.getvalue()
        self.headers = response.headers
        content = response.getvalue()
        return response.json() if content and not response.streaming and "json" in response["Content-Type"] else content

    def refused(self, line, body=None, *, files=None, status=400):
        answer = self(line, body, files=files, status=status)
        assert answer.keys() == {"error"}
        return answer["error"]

    def finished(self, job):
        self.run_jobs()
        job = self(f"GET {job['url']}?wait=5")
        assert job["state"] == "done", job
        return job

    def unzipped(self, job):
        with zipfile.ZipFile(io.BytesIO(self(f"GET {self.finished(job)['url']}/download"))) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    def add(self, name, data):
        return self("POST pictures", files=[("file", name, data)])["id"]


@pytest.fixture
def caller(project, run_jobs):
    cache.clear()

    def make(user, limit=None, **options):
        return Caller(make_token(user, "Tests", limit, **options), project, run_jobs)

    return make


@pytest.fixture
def api(caller, owner):
    return caller(owner)
