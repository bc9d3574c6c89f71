import uuid
from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from animestudio.archives import ArchiveError, open_members
from animestudio.storage import storage
from animestudio.uploads import parcels
from tests.parcels import parcel_of, send_piece


@pytest.fixture
def send(project, editor, client_for):
    client = client_for(editor)
    return lambda name, start, piece: send_piece(client, project, name, start, piece)


@pytest.mark.parametrize("seed", range(4))
def test_files_come_out_whole_however_they_are_cut_up_or_repeated(project, send, seed):
    rng, name = np.random.default_rng(seed), uuid.uuid4()
    files = {f"絵/{number}.png": rng.bytes(size) for number, size in enumerate(rng.integers(0, 40, 6) ** 2)}
    whole = parcel_of(files)
    starts = sorted({0, *rng.integers(1, len(whole), 7).tolist()})
    for start, end in zip(starts, [*starts[1:], len(whole)], strict=True):
        for _ in range(rng.integers(1, 3)):
            assert send(name, start, whole[start:end]) == {}
    with open_members(parcels.files_of(project, name)) as members:
        assert {str(member.path): member.read() for member in members} == files


def test_a_gap_is_refused_and_so_is_a_parcel_that_is_cut_short(project, send):
    name, whole = uuid.uuid4(), parcel_of({"a.png": b"abcdef"})
    send(name, 0, whole[:-3])
    assert "out of order" in send(name, len(whole) - 2, whole[-2:])["error"]
    with pytest.raises(ArchiveError, match="did not all arrive"):
        parcels.files_of(project, name)


def test_a_project_can_have_only_so_much_waiting(project, send, monkeypatch):
    monkeypatch.setattr(parcels, "MOST_WAITING_BYTES", 10)
    name = uuid.uuid4()
    send(name, 0, b"123456")
    assert "waiting to be read" in send(name, 6, b"123456")["error"]
    assert not list(storage().listing("uploads/"))


def test_another_project_cannot_read_a_parcel(project, outsider, send):
    send(name := uuid.uuid4(), 0, parcel_of({"a.png": b"a"}))
    with pytest.raises(ArchiveError, match="no longer waiting"):
        parcels.files_of(outsider.memberships.get().project, name)


def test_an_abandoned_parcel_is_swept_unless_a_job_awaits_it(project, send, sweep_now):
    names = [uuid.uuid4() for _ in range(2)]
    for name in names:
        send(name, 0, parcel_of({"a.png": b"a"}))
    project.jobs.create(kind="any", params={"parcel": str(names[0])})
    project.parcels.update(changed=timezone.now() - timedelta(days=2))
    sweep_now()
    assert [file.name.split("/")[2] for file in storage().listing("uploads/")] == [str(names[0])]
