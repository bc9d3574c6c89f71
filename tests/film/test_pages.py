import io
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from animestudio.bin.moving import delete_for_good
from animestudio.jobs.control import cancel_job, retry_job
from animestudio.jobs.models import Job
from animestudio.pictures.reader import read_picture
from animestudio.pictures.writer import png_bytes
from animestudio.storage import storage
from interp.film import public, tuning, weights
from interp.footage import library
from interp.footage.models import Origin
from tests.access.routes import IN_A_PROJECT
from tests.film.reels import ball


@pytest.fixture
def model(project, tiny):
    return library.add_model(project, tiny, "tiny.safetensors", Origin.FILE)


@pytest.fixture
def ask(project, editor, client_for):
    """`ask(route, *more, **fields)` is an editor's request."""
    client = client_for(editor)

    def request(route, *more, **fields):
        method, _ = IN_A_PROJECT[f"footage:{route}"]
        return getattr(client, method.lower())(reverse(f"footage:{route}", args=[project.pk, *more]), fields)

    return request


@pytest.fixture
def hub(tiny, monkeypatch):
    """Stands in for Hugging Face, and answers with `hub.status`."""
    content = tiny.read_bytes()

    class Hub(BaseHTTPRequestHandler):
        status = 200

        def do_HEAD(self):
            self.send_response(self.status if self.path == f"/{public.REPOSITORY}/resolve/main/{public.FILE}" else 404)
            for name, value in {"ETag": '"1"', "X-Repo-Commit": "a" * 40, "Content-Length": len(content)}.items():
                self.send_header(name, value)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
        yield Hub
        server.shutdown()


def test_a_model_is_added_chosen_and_removed(project, ask, tiny):
    bundled = library.chosen_model(project.pk)
    assert (bundled.path, bundled.digest) == (weights.BUNDLED, weights.digest_of(weights.BUNDLED))
    added = [ask("add_model", file=SimpleUploadedFile("Ours.safetensors", tiny.read_bytes())).json() for _ in range(2)]
    assert added == [{"id": project.film_models.get().pk, "name": "Ours"}] * 2
    assert library.chosen_model(project.pk) == bundled
    ask("choose", model=added[0]["id"])
    chosen = library.chosen_model(project.pk)
    assert (chosen.path.read_bytes(), chosen.digest) == (tiny.read_bytes(), weights.digest_of(tiny))
    ask("remove_model", added[0]["id"])
    assert library.chosen_model(project.pk) == bundled
    assert ask("add_model", file=SimpleUploadedFile("Again", tiny.read_bytes())).json() == added[0]
    assert not project.deletions.exists()


def test_a_bad_file_and_another_projects_model_are_refused(project, ask, outsider, tiny):
    assert (
        "film.pt is not a whole safetensors"
        in ask("add_model", file=SimpleUploadedFile("film.pt", b"PK")).json()["error"]
    )
    theirs = library.add_model(outsider.memberships.get().project, tiny, "Theirs", Origin.FILE)
    ask("choose", model=theirs.pk)
    assert library.chosen_model(project.pk).path == weights.BUNDLED
    assert not project.film_models.exists()


def test_the_public_model_comes_with_one_click(project, ask, hub, run_jobs, tiny):
    hub.status = 403
    assert ask("download_public").json()["id"] == ask("download_public").json()["id"]
    run_jobs()
    assert "add it as a file" in Job.objects.get().error
    hub.status = 200
    ask("download_public")
    run_jobs()
    assert library.as_chosen(project.film_models.get(origin=Origin.PUBLIC)).path.read_bytes() == tiny.read_bytes()
    assert "public model" not in ask("models").text


def test_footage_is_grouped_and_its_files_go_with_it(project, ask, sweep_now):
    frame = png_bytes(ball(80))
    for path in ("../cut/A1.png", "cut\\A2.png", "cut/A2.png", "B1.png", "B2.png"):
        assert ask("add_footage", file=SimpleUploadedFile("a", frame), path=path).status_code == 200
    assert "numbered frame" in ask("add_footage", file=SimpleUploadedFile("notes.txt", b"a")).json()["error"]
    assert sorted(project.footage.values_list("group", flat=True)) == ["B#.png", "B#.png", "cut", "cut"]
    ask("remove_footage", group="cut")
    assert storage().fetch(project.footage.first().stored_file).read_bytes() == frame
    ask("remove_footage", group="B#.png")
    sweep_now()
    assert len(list(storage().listing("film/"))) == 1
    delete_for_good(project, project.deletions.all())
    sweep_now()
    assert not list(storage().listing("film/"))


def test_a_run_is_stopped_and_resumed_and_gives_a_model(project, ask, model, shots, run_jobs, sweep_now, monkeypatch):
    fields = {"name": "Ours", "model": model.pk, "minutes": 5, "perceptual": "l1"}
    ask("start_tuning", **fields)
    for path in shots.rglob("*.png"):
        ask("add_footage", file=SimpleUploadedFile("a", path.read_bytes()), path=path.relative_to(shots))
    ask("start_tuning", **fields | {"minutes": "nan"})
    assert not project.tunings.exists()
    ask("start_tuning", **fields)
    run, steps, batch = project.tunings.get(), [], tuning.Footage.__call__
    assert run.job.queue == "gpu"

    def watched(self, step, *rest):
        steps.append(step)
        if steps == [0, 1]:
            cancel_job(run.job)
        return batch(self, step, *rest)

    monkeypatch.setattr(tuning, "STEPS_A_TRIPLET", 2)
    monkeypatch.setattr(tuning.Footage, "__call__", watched)
    monkeypatch.setattr("animestudio.jobs.running._PROGRESS_INTERVAL_S", 0)
    run_jobs()
    sweep_now()
    assert (steps, project.film_models.count()) == ([0, 1], 1)
    ask("remove_model", model.pk)
    ask("remove_footage", group="one")
    retry_job(run.job)
    ask("remove_tuning", run.pk)
    run_jobs()
    assert steps == [0, 1, 2, 3]
    run.refresh_from_db()
    assert (run.job.state, run.result.name, run.result.chosen) == ("done", "Ours", False)
    report = ask("report", run.pk).json()
    assert [check["step"] for check in report["checks"]] == [0, 2, 4]
    assert report["losses"][-1]["l1"] > 0
    assert read_picture(io.BytesIO(ask("sample", run.pk, 0, "after").getvalue())).shape[2] == 4
    sweep_now()
    assert {Path(file.name).suffix for file in storage().listing(f"{run.stored_folder}/")} == {".json", ".png"}
    ask("remove_tuning", run.pk)
    assert weights.widths_of(library.as_chosen(run.result).path).width == 2
