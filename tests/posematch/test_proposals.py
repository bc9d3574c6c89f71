import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from animestudio import services
from animestudio.jobs.models import Job
from animestudio.pictures.alpha import covered, on_white
from posematch import proposals
from posematch.engine import dwpose
from posematch.engine.cutout import Cutout
from posematch.engine.proposing import Proposer, Reference
from posematch.engine.skeletons import COCO, FIGURE, PoseError
from posematch.figures import stored
from tests.posematch.figures import SIZE, drawn, figure_in, picture_in, stance


@pytest.fixture(scope="module")
def proposer():
    return Proposer(FIGURE, [Reference.of(FIGURE, *drawn(name)) for name in ("stand", "run_1", "arms_out")])


def share_right(found, pose):
    return (np.linalg.norm((found - pose)[:, :2], axis=1) < 0.04 * SIZE[0]).mean()


@pytest.mark.parametrize("name", ["wave", "kick", "lie_back"])
def test_a_new_pose_of_a_known_character_is_found(proposer, name):
    pixels, pose = drawn(name)
    assert share_right(proposer.propose(Cutout.of(pixels)), pose) > 0.85


def test_a_crop_picks_one_of_two_figures_on_paper_facing_the_other_way(proposer):
    pixels, pose = drawn("walk_1")
    both = np.hstack([drawn("stand")[0], pixels[:, ::-1]])
    both = np.dstack([on_white(covered(both)), np.full(both.shape[:2], 255, np.uint8)])
    found = proposer.propose(Cutout.of(both, (SIZE[0], 0, 2 * SIZE[0], SIZE[1])))
    found = found[FIGURE.twins] * [-1, 1, 1] + [2 * SIZE[0], 0, 0]
    assert share_right(found[:11], pose[:11]) > 0.8
    assert abs(found[13, 0] - found[17, 0]) > 30, "one ankle on each leg"


@pytest.mark.parametrize(("box", "message"), [(None, "Nothing is drawn"), ((500, 500, 600, 600), "too little")])
def test_an_empty_picture_or_crop_gets_a_message(box, message):
    with pytest.raises(PoseError, match=message):
        Cutout.of(np.zeros((50, 50, 4), np.uint8), box)


def test_a_folder_is_proposed_in_one_job_and_waits_for_a_person(project, ask, run_jobs):
    pixels, pose = drawn("stand")
    figure_in(project, "stand", pose, pixels=pixels, character="Hana")
    pixels, pose = drawn("wave")
    wave = picture_in(project, "wave.png", pixels)
    picture_in(project, "empty.png", 0 * pixels)
    picture_in(project, "stranger.png", pixels[..., [1, 2, 0, 3]] // np.uint8([2, 1, 3, 1]))
    job = ask("propose/", {"skeleton": "coco17", "character": "Hana"})["job"]
    run_jobs()
    assert Job.objects.get(pk=job).result == {
        "proposed": 1,
        "problems": ["empty.png: Nothing is drawn there.", "stranger.png: Its colours are not this character’s."],
    }
    figure = wave.figures.get()
    assert (figure.proposed, figure.character, services.landmarks_of(wave)) == (True, "Hana", [])
    assert share_right(np.array(figure.points)[5:], FIGURE.convert(pose, COCO)[5:]) > 0.8
    assert ask("change/?show=proposed", {"action": "confirm"}) == {"count": 1}
    assert set(services.landmarks_of(wave)[0]) == set(COCO.names)


def save_network(folder, places):
    """Has DWPose's inputs and outputs, and always answers with `places` in its own crop."""
    nodes, outputs = [], []
    for name, side, column in zip(("simcc_x", "simcc_y"), (288, 384), places.T, strict=True):
        bins = np.zeros((1, 133, 2 * side), np.float32)
        bins[0, np.arange(len(column)), np.rint(2 * column).astype(int)] = 0.9
        nodes.append(helper.make_node("Constant", [], [name], value=numpy_helper.from_array(bins)))
        outputs.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, bins.shape))
    given = helper.make_tensor_value_info("input", TensorProto.FLOAT, ["batch", 3, 384, 288])
    graph = helper.make_graph(nodes, "pose", [given], outputs)
    onnx.save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]), folder / dwpose.HUB_FILE
    )


def test_a_new_character_gets_the_pose_models_answer_within_the_crop(project, ask, run_jobs, tmp_path, monkeypatch):
    pose, crop = stance("Walking", COCO), [60, 30, 240, 270]
    save_network(tmp_path, (pose[:, :2] - 150) * 384 / (1.25 * 240) + [144, 192])
    monkeypatch.setenv("ANIMESTUDIO_POSE_MODEL", str(tmp_path))
    picture = picture_in(project, "new.png", drawn("stand")[0])
    figure = {"key": "a", "skeleton": "figure", "points": stored(np.zeros((19, 3))), "crop": crop}
    job = ask(f"pictures/{picture.pk}/propose/", figure)["job"]
    run_jobs()
    found = np.array(Job.objects.get(pk=job).result["points"])
    assert FIGURE.convert(found, COCO)[5:] == pytest.approx(pose[5:], abs=0.5)
    assert found[:5] == pytest.approx(stance("Walking")[:5], abs=8), "the shape model adds what COCO lacks"

    proposals._network.cache_clear()
    (tmp_path / dwpose.HUB_FILE).unlink()
    job = ask(f"pictures/{picture.pk}/propose/", figure)["job"]
    run_jobs()
    assert "Landmark one drawing of this character first" in Job.objects.get(pk=job).error
