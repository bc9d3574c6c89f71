import io
import zipfile

import numpy as np
import pytest
from PIL import Image, ImageSequence

from animestudio.jobs.models import Job
from animestudio.pictures.reader import read_picture
from interp.export import Format, write_animation
from interp.spans import save_edit
from tests.interp.drawings import drawn, on_white, wave


@pytest.fixture
def export(span, viewer, client_for, run_jobs):
    def run(kind, meanwhile=lambda: None):
        client = client_for(viewer)
        job = client.post(span.url("export"), {"format": kind}).json()
        meanwhile()
        run_jobs()
        state = Job.objects.get(pk=job["id"]).snapshot()
        return state["error"] or io.BytesIO(client.get(state["download_url"]).getvalue())

    return run


def played(file):
    with Image.open(file) as image:
        return [(np.array(frame.convert("RGBA")), frame.info["duration"]) for frame in ImageSequence.Iterator(image)]


def test_the_sequence_has_every_drawing_once_as_it_was_asked_for(span, export):
    span.name = "../cut 12: 走る"
    span.save()
    save_edit(span.pk, {"count": 3})
    with zipfile.ZipFile(export("zip", meanwhile=lambda: save_edit(span.pk, {"count": 9}))) as archive:
        assert archive.namelist() == [f"cut_12_走る_{number:04}.png" for number in range(1, 6)]
        for name, t in zip(archive.namelist(), (0, 0.25, 0.5, 0.75, 1), strict=True):
            np.testing.assert_array_equal(read_picture(io.BytesIO(archive.read(name))), drawn(wave(), t))


def test_a_webp_is_lossless_and_goes_there_and_back(span, export):
    save_edit(span.pk, {"count": 1, "exposure": 3})
    for (frame, duration), t in zip(played(export("webp")), (0, 0.5, 1, 0.5), strict=True):
        np.testing.assert_array_equal(on_white(frame), on_white(drawn(wave(), t)))
        assert (duration, frame[0, 0, 3]) == (125, 0)


def test_a_gif_keeps_its_speed_its_transparency_and_its_flat_colours(span, export):
    save_edit(span.pk, {"count": 4, "bounce": False})
    frames = played(export("gif"))
    assert sum(duration for _, duration in frames) == 500
    for (frame, _), t in zip(frames, (0, 0.2, 0.4, 0.6, 0.8, 1), strict=True):
        exact = drawn(wave(), t)
        np.testing.assert_array_equal(frame[..., 3] > 0, exact[..., 3] >= 128)
        flat = (exact[..., 3] == 255) & np.all([(exact == np.roll(exact, 2, axis)).all(2) for axis in (0, 1)], 0)
        assert (frame[flat] == exact[flat]).all(1).mean() > 0.99


def test_a_gif_of_a_two_valued_cel_is_exact(tmp_path):
    drawings = [drawn(wave(two_valued=True, transparent=False), t) for t in (0, 0.5, 1)]
    write_animation(tmp_path / "a.gif", Format.GIF, drawings, 1, bounce=False)
    np.testing.assert_array_equal([frame for frame, _ in played(tmp_path / "a.gif")], drawings)


def test_too_large_an_animation_says_what_to_do(export, monkeypatch):
    monkeypatch.setattr("interp.tasks.MOST_ANIMATED_PIXELS", 1000)
    assert "Export a PNG sequence" in export("gif")


def test_a_gradient_leaves_room_in_a_gif_for_small_flat_colours(tmp_path):
    rows, columns = np.mgrid[:200, :300]
    sky = np.dstack([100 + rows // 2, 180 + columns // 20, 240 + 0 * rows, 255 + 0 * rows]).astype(np.uint8)
    sky[:3, :120:3, :3] = np.random.default_rng(0).integers(0, 256, (40, 3))
    write_animation(tmp_path / "a.gif", Format.GIF, [sky], 1, bounce=False)
    ((frame, _),) = played(tmp_path / "a.gif")
    np.testing.assert_array_equal(frame[:3, :120:3], sky[:3, :120:3])
    assert np.abs(frame.astype(int) - sky).max() <= 4
