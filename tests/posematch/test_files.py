import io
import json
import zipfile

import numpy as np
import pytest
from PIL import Image

from animestudio.jobs.models import Job
from animestudio.projects.members import create_project
from animestudio.storage import storage
from posematch.engine.formats import Record, write_coco, write_openpose
from posematch.engine.skeletons import COCO, HIDDEN, OPENPOSE
from posematch.exporting import FORMATS
from posematch.importing import import_files
from tests.posematch.figures import SIZE, figure_in, plain_png, stance


def bring(project, files):
    return import_files(project, [(name, io.BytesIO(content)) for name, content in files.items()])


def coco(*names, size=SIZE):
    return write_coco([Record(COCO, stance("Running", COCO), n, name, size)] for n, name in enumerate(names))


def test_pictures_of_one_name_are_told_apart_by_their_folders_and_a_second_import_adds_nothing(project):
    files = {"set/a/idle.png": plain_png(1), "set/b/idle.png": plain_png(2), "set/k.json": coco("b/idle.png")}
    report = bring(project, files | {"set/bad.json": b"{"})
    assert (report.added, len(report.problems)) == (1, 1)
    assert project.figures.get().picture.pixels()[0, 0, 0] == 2
    assert (bring(project, files).known, project.figures.count()) == (1, 1)
    assert "2 pictures could be its own" in bring(project, {"k.json": coco("idle.png")}).problems[0]


def test_poses_wait_for_their_pictures(project):
    assert bring(project, {"k.json": coco("run.png")}).pictureless == 1
    bring(project, {"RUN.PNG": plain_png()})
    assert project.figures.get().picture.name == "RUN.PNG"


def test_one_characters_picture_does_not_take_the_poses_of_another(project):
    assert (
        bring(
            project, {"k.json": coco("a/idle.png", "b/idle.png", "c/idle.png"), "a/idle.png": plain_png()}
        ).pictureless
        == 2
    )
    bring(project, {"idle.png": plain_png(1)})
    bring(project, {"c/idle.png": plain_png(2, (600, 600))})
    assert [figure.name for figure in project.figures.filter(picture=None)] == ["b/idle.png"]
    assert project.figures.get(width=600).points == pytest.approx(stance("Running", COCO) * [2, 2, 1], abs=0.01)


def test_openpose_is_scaled_to_its_picture(project):
    pose = stance("Running", OPENPOSE)
    written = write_openpose([Record(OPENPOSE, pose, 1, size=SIZE)], OPENPOSE, fractions=True)
    bring(project, {"a.png": plain_png(size=(600, 600)), "a_keypoints.json": written})
    assert project.figures.get().points == pytest.approx(pose * [2, 2, 1], abs=0.01)


def test_a_phone_picture_is_upright_and_points_made_on_its_side_are_refused(project):
    photo, exif = io.BytesIO(), Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (400, 300)).save(photo, "JPEG", exif=exif)
    files = {
        "a.jpg": photo.getvalue(),
        "up.json": coco("a.jpg", size=(300, 400)),
        "side.json": coco("a.jpg", size=(400, 300)),
    }
    report = bring(project, files)
    assert report.added == 1
    assert "made on a picture of 400 × 300, and a.jpg is 300 × 400" in report.problems[0]


@pytest.mark.parametrize("kind", FORMATS)
def test_each_export_opens_again(project, owner, ask, run_jobs, client_for, kind):
    pose = stance("Running", OPENPOSE).round(2)
    pose[4, 2], pose[10] = HIDDEN, 0
    figure = figure_in(project, "run", pose, OPENPOSE, character="Hana")
    job = ask("export/", {"choice": kind})["job"]
    run_jobs()
    job = Job.objects.get(pk=job)
    with storage().fetch(job.stored_output).open("rb") as stream:
        content = stream.read()
    alone = client_for(owner).get(f"/projects/{project.pk}/poses/pictures/{figure.picture_id}/export/?format={kind}")
    if kind.startswith("coco"):
        assert json.loads(alone.content)["annotations"][0]["character"] == "Hana"
    else:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            assert archive.read(*archive.namelist()) == alone.content
    other = create_project("Other", owner)
    report = bring(other, {job.output_name: content})
    assert not report.problems
    if kind == "picture":
        assert other.pictures.get().width == SIZE[0]
    else:
        points = np.array(other.figures.get().points)
        assert np.abs(points - (pose[4] if kind != "pts" else [*pose[4, :2], 2])).sum(1).min() < 0.01
