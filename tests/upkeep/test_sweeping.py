import io
import os
import time
from datetime import timedelta

import pytest
from django.utils import timezone

from animestudio.pictures.library import add_picture
from animestudio.refusals import RefusedError
from animestudio.storage import storage
from animestudio.upkeep import pairing, sweeping
from animestudio.upkeep.models import Hold, Identity
from tests.tagging.tiny import swatch


def names():
    return {file.name for file in storage().listing("")} - {pairing.MARK}


def test_only_old_unneeded_files_in_the_studios_folders_go(project, sweep_now, monkeypatch):
    picture = add_picture(project, io.BytesIO(swatch(1)[0]), "a.png")
    for name in ("pictures/00/stray", "jobs/9-1", "tagging/1/9/model.safetensors", "someone-elses/file"):
        storage().save(name, [b"x"])
    with monkeypatch.context() as usual:
        usual.setattr(sweeping, "GRACE", timedelta(hours=6))
        assert sweep_now() == 0
    assert sweep_now() == 3
    assert names() == {picture.stored_file, picture.stored_thumbnail, "someone-elses/file"}


def test_nothing_goes_during_a_backup(sweep_now):
    storage().save("jobs/9-1", [b"x"])
    Hold.objects.create(until=timezone.now() + timedelta(hours=1))
    assert sweep_now() == 0
    Hold.objects.update(until=timezone.now() - timedelta(hours=1))  # It was killed.
    assert sweep_now() == 1


def test_a_download_expires_and_its_job_stays(project, sweep_now):
    old, new = (project.jobs.create(state="done", output_name="a.zip") for _ in range(2))
    for job in (old, new):
        storage().save(job.stored_output, [b"x"])
    project.jobs.filter(pk=old.pk).update(changed=timezone.now() - timedelta(days=31))
    sweep_now()
    assert names() == {new.stored_output}
    assert [bool(job.snapshot()["download_url"]) for job in project.jobs.all()] == [True, False]


@pytest.mark.parametrize("marked", [True, False])
def test_an_empty_database_is_never_let_loose_on_a_studios_files(project, sweep_now, marked):
    add_picture(project, io.BytesIO(swatch(1)[0]), "a.png")
    project.delete()
    Identity.objects.all().delete()
    if not marked:
        storage().delete(pairing.MARK)
    with pytest.raises(RefusedError, match="not this database’s"):
        sweep_now()
    assert len(names()) == 2


def test_a_machine_that_lacks_the_studios_storage_is_refused(sweep_now):
    storage().delete(pairing.MARK)
    with pytest.raises(RefusedError, match="ANIMESTUDIO_S3_URL"):
        pairing.pair()


def test_the_cache_loses_what_was_used_longest_ago(settings):
    settings.CACHE_BYTES = 25
    for name, days in {
        "a/old": 9,
        "a/older": 10,
        "a/recent": 1,
        "a/now": 0,
        "jobs/1/1/output": 8,
        "jobs/2/1/x": 2,
    }.items():
        (path := settings.CACHE_DIR / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(b"x" * 10)
        os.utime(path, (time.time() - days * 86400,) * 2)
    assert storage().recall(settings.CACHE_DIR / "a/older")
    sweeping.trim_cache()
    assert {path.name for path in settings.CACHE_DIR.rglob("*") if path.is_file()} == {"older", "now", "x"}


@pytest.mark.parametrize("name", ["film/ep01/master.mov", "cuts/c12/A1.tga", "cache/render"])
def test_a_new_studio_does_not_adopt_other_peoples_files(db, name):
    storage().save(name, [b"x"])
    with pytest.raises(RefusedError, match="empty folder"):
        sweeping.sweep()
