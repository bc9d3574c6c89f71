import io
import json
import zipfile

import pytest
from django.core.files.base import ContentFile
from django.core.management import CommandError, call_command

from animestudio.bin.moving import delete_for_good
from animestudio.pictures.library import add_picture, delete_pictures
from animestudio.refusals import RefusedError
from animestudio.storage import storage
from animestudio.upkeep import backups, pairing
from animestudio.uploads.parcels import discard_parcel, keep_files
from interp.spans import create_span, save_edit
from tests.cuts.files import cel, encoded
from tests.studio import Studio
from tests.upkeep.contents import contents

pytestmark = pytest.mark.django_db(transaction=True)


def picture_of(project, x):
    return add_picture(project, io.BytesIO(encoded("a.png", cel(x))), f"走り{x}.png")


def test_a_backup_is_of_one_moment_whatever_happens_while_it_is_written(project, owner, sweep_now, tmp_path):
    span, doomed = create_span(project, picture_of(project, 40), picture_of(project, 70)), picture_of(project, 90)
    save_edit(span.pk, {"pins": {name: {"first": [40, 50], "last": [70, 5e-7]} for name in ("zz", "a")}})
    delete_pictures(project, owner, [picture_of(project, 100)])
    parcel = keep_files(project, [("a.png", ContentFile(b"waiting for its job"))])
    before = contents()

    def meanwhile(done, total):
        if project.pictures.filter(pk=doomed.pk).exists():
            save_edit(span.pk, {"count": 9})
            picture_of(project, 110)
            discard_parcel(project, parcel)
            delete_pictures(project, owner, [doomed])
            delete_for_good(project, project.deletions.all())
            sweep_now()

    assert backups.back_up(tmp_path / "studio.zip", meanwhile).missing == []
    assert not project.pictures.filter(pk=doomed.pk).exists()
    restored = Studio(tmp_path / "new")
    assert restored.manage("restore", tmp_path / "studio.zip").stderr == ""
    assert restored.contents() == before

    # It is another studio now, and a restore that is stopped at its last step is finished by the next.
    name = (mark := restored.home / "media/studio-id").read_text()
    assert name != pairing.mark()
    mark.write_text(f"restoring {name}")
    assert restored.manage("restore", tmp_path / "studio.zip").stderr == ""
    assert mark.read_text() == name


def test_nothing_is_overwritten(project, tmp_path):
    call_command("backup", tmp_path, verbosity=0)
    [file] = tmp_path.iterdir()
    assert file.stat().st_mode & 0o077 == 0
    with pytest.raises(CommandError, match="exists already"):
        call_command("backup", file)
    with pytest.raises(CommandError, match="already holds a studio"):
        call_command("restore", file)


def test_a_name_that_is_not_a_zips_is_a_folder_to_make(project, tmp_path):
    call_command("backup", tmp_path / "backups", verbosity=0)
    assert [file.suffix for file in (tmp_path / "backups").iterdir()] == [".zip"]
    with pytest.raises(CommandError, match="no folder"):
        call_command("backup", tmp_path / "unmounted" / "backups")


def test_a_lost_file_is_reported_and_the_rest_is_backed_up(project, sweep_now, tmp_path):
    storage().delete((picture := picture_of(project, 40)).stored_file)
    with pytest.raises(CommandError, match=picture.sha256):
        call_command("backup", tmp_path / "studio.zip", verbosity=0)
    with zipfile.ZipFile(tmp_path / "studio.zip") as archive:
        assert f"files/{picture.stored_thumbnail}" in archive.namelist()


@pytest.mark.parametrize(
    ("index", "name", "message"),
    [
        (None, "a.png", "not a backup"),
        ({"version": 2, "migrations": []}, "a", "newer"),
        ({"version": 1, "migrations": [["projects", "9999_later"]]}, "a", "newer"),
        ({"version": 1, "migrations": []}, "files/../../outside", "damaged"),
        ({"version": 1, "migrations": []}, "files/C:/outside", "damaged"),
    ],
)
def test_a_file_that_cannot_be_restored_says_why(tmp_path, index, name, message):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(name, "x")
        if index:
            archive.writestr(backups.INDEX, json.dumps(index))
    with pytest.raises(RefusedError, match=message):
        backups.restore(tmp_path / "a.zip")
