import errno

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError
from django.urls import reverse

from animestudio.files import StorageError
from animestudio.storage import storage
from animestudio.upkeep import health, pairing
from tests.tagging.tiny import swatch


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (OSError(errno.ENOSPC, "No space left"), 507, "disk is full"),
        (OperationalError("database or disk is full"), 507, "disk is full"),
        (OperationalError("password for user studio"), 503, "did not answer"),
        (StorageError("The file store did not answer."), 503, "file store"),
    ],
)
def test_an_outage_is_named_and_keeps_nothing(project, editor, client_for, monkeypatch, error, status, message):
    def fail(*_):
        raise error

    monkeypatch.setattr(type(storage()), "save", fail)
    for accept in ("*/*", "text/html"):
        form = {"file": SimpleUploadedFile("a.png", swatch(1)[0])}
        response = client_for(editor).post(reverse("pictures:upload", args=[project.pk]), form, HTTP_ACCEPT=accept)
        assert (response.status_code, message in response.text) == (status, True)
    assert not project.pictures.exists()


def test_health_names_the_part_that_fails(db, client_for):
    def ask():
        health.report.cache_clear()
        response = client_for(None).get("/health")
        return response.status_code, [part for part, works in response.json().items() if not works]

    pairing.pair()
    assert ask() == (200, [])
    storage().delete(pairing.MARK)
    assert ask() == (503, ["ok", "storage"])
