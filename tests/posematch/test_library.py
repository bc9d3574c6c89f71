import numpy as np
import pytest
from asgiref.sync import sync_to_async
from django.core.files.uploadedfile import SimpleUploadedFile

from animestudio import services
from animestudio.refusals import RefusedError
from posematch import sample
from posematch.engine.mannequin import stances
from posematch.engine.skeletons import BODY_25, COCO, FIGURE, HIDDEN, PoseError
from posematch.figures import change_figures, stored
from posematch.listing import Listing
from posematch.search import Search, allowed_by, search
from posematch.skeletons import define_skeleton, skeletons_of
from tests.posematch.figures import figure_in, picture_in, plain_png, stance

HORSE = "nose, head, withers, rump\nWithers > left knee > left hoof\n\nwithers; right knee; right hoof\n"


@pytest.fixture
def library(project):
    return {name: figure_in(project, name.replace(" ", "_"), stance(name)) for name in stances()}


def found(project, pose, skeleton=FIGURE, **options):
    asked = Search(skeleton=skeleton.key, points=stored(pose), **options)
    return search(project, asked, allowed_by(project, asked))["results"]


async def test_the_socket_answers_members_only(project, viewer, outsider, library, open_socket):
    path = f"/ws/projects/{project.pk}/poses/"
    assert not (await open_socket(outsider, path)).accepted
    socket = await open_socket(viewer, path)
    await socket.send({"skeleton": "coco17", "points": stored(stance("Sitting", COCO)), "number": 4})
    answer = await socket.receive()
    assert (answer["number"], answer["total"], answer["results"][0]["name"]) == (4, 7, "Sitting.png")
    await sync_to_async(figure_in)(project, "new", stance("Sitting")[FIGURE.twins] * [-1, 1, 1])
    await socket.send({"skeleton": "figure", "points": stored(stance("Sitting")[FIGURE.twins] * [-1, 1, 1])})
    assert (await socket.receive())["results"][0]["name"] == "new.png"
    for message, error in (("{", "did not understand"), ({"skeleton": "figure", "points": []}, "has 19 points")):
        await socket.send(message)
        assert error in (await socket.receive())["error"]


def test_results_carry_the_query_laid_on_them(project, library):
    (result,) = found(project, stance("Running")[FIGURE.twins] * [-3, 3, 1], mirror=True, top=1)
    assert (result["mirrored"], result["closeness"]) == (True, "very close")
    assert np.array(result["query"]) == pytest.approx(stance("Running"), abs=0.01)
    assert {result["closeness"] for result in found(project, stance("Running") * [1, -1, 1])} == {"far"}


def test_filters_and_removals_narrow_a_search(project, library, other_apps):
    def names(**options):
        return [result["key"] for result in found(project, stance("Sitting"), **options)]

    assert names(tags="S") == ["Sitting", "Standing"]
    assert names(tags="S", without=library["Sitting"].pk) == ["Standing"]
    with pytest.raises(RefusedError):
        names(tags="(")
    change_figures(project, project.figures.filter(key="Sitting"), proposed=True, character="Hana")
    assert "Sitting" not in names(proposals=False)
    assert names(character="Hana") == ["Sitting"]
    change_figures(project, project.figures.filter(key="Sitting"), removed=True)
    library["Lying"].picture.delete()
    assert len(names()) == 5


def test_the_weight_vector_takes_lying_for_standing_as_the_paper_does(project, library):
    assert {result["key"] for result in found(project, stance("Lying"), method="weights", top=2)} == {
        "Lying",
        "Standing",
    }


def test_a_result_goes_to_a_cut(project, library, ask, other_apps):
    assert ask("layers/")["layers"] == [{"address": "7/A", "name": "Cut 7, layer A"}]
    address = f"pictures/{library['Lying'].picture_id}/send/"
    assert ask(address, {"choice": "7/A"}) == {"url": "/cuts/7/?key=Lying.png"}
    assert ask(address, {"choice": "8/A"}) == {"error": "That layer is gone."}


def test_other_apps_get_the_confirmed_points_that_show(project, ask):
    picture, pose = picture_in(project, "two.png"), stance("Walking", BODY_25)
    pose[0, 2], pose[1] = HIDDEN, 0
    for key, proposed in (("a", False), ("a", False), ("b", True)):
        ask(
            f"pictures/{picture.pk}/save/",
            {"key": key, "skeleton": "body25", "points": stored(pose), "proposed": proposed},
        )
    (landmarks,) = services.landmarks_of(picture)
    assert set(landmarks) == set(BODY_25.names[2:])
    assert landmarks["right_shoulder"] == pytest.approx(pose[2, :2], abs=0.001)
    bad = {"key": "a", "skeleton": "body25", "points": [[1e9, 0, 2]] * 25}
    assert "error" in ask(f"pictures/{picture.pk}/save/", bad)
    assert services.landmarks_of(picture) == [landmarks]


def test_suggestions_follow_the_characters_own_build(project, ask):
    stubby = stance("Standing")
    stubby[11:, 1] = 150 + (stubby[11:, 1] - 150) / 3
    figure_in(project, "a", stubby, character="Chibi")
    clicks = stored(stubby * (np.arange(19) < 6)[:, None])
    points = ask("complete/", {"skeleton": "figure", "points": clicks, "character": "Chibi"})["points"]
    assert points[:6] == clicks[:6]
    assert np.array(points) == pytest.approx(stubby, abs=20)


def test_a_skeleton_of_ones_own_is_landmarked_modelled_and_searched(project, owner, client_for, library):
    client, root = client_for(owner), f"/projects/{project.pk}/poses/"
    client.post(f"{root}skeletons/", {"name": "Horse", "points": HORSE})
    row = project.skeletons.get()
    horse = skeletons_of(project.pk)[row.key]
    assert (len(horse.points), len(horse.bones), horse.twins[5]) == (8, 7, 7)
    standing = np.array([(0, 20), (20, 0), (50, 30), (120, 30), (45, 60), (45, 90), (55, 60), (55, 90)], float)
    poses = [np.column_stack([standing, [2] * 8]) for _ in range(4)]
    for step, pose in enumerate(poses):
        pose[5, 0] -= 12 * step
        figure_in(project, f"horse{step}", pose, horse)
    horse = skeletons_of(project.pk)[row.key]
    assert horse.guide[3] == (120, 30)
    assert [result["key"] for result in found(project, poses[3], horse)] == ["horse3", "horse2", "horse1", "horse0"]
    assert len(client.get(f"{root}model/?skeleton={row.key}").context["model"]["ids"]) == 4
    assert b"is used by 4 figures" in client.post(f"{root}skeletons/{row.pk}/delete/", follow=True).content
    with pytest.raises(PoseError, match="3 to 150 points"):
        define_skeleton(project, "Stub", "a, b")


def test_the_next_drawing_follows_the_list_even_after_this_one_has_left_it(project):
    first, last = picture_in(project, "a.png"), picture_in(project, "d.png")
    done, _ = figure_in(project, "b", stance("Standing")), figure_in(project, "c", stance("Standing"))
    assert Listing("bare").neighbours(project, done.picture) == (first, last)


def test_a_query_picture_is_not_kept(project, viewer, client_for):
    answer = client_for(viewer).post(
        f"/projects/{project.pk}/poses/preview/", {"file": SimpleUploadedFile("q.png", plain_png())}
    )
    assert answer.json()["image"].startswith("data:image/png")
    assert not project.pictures.exists()


def test_the_sample_has_dozens_of_poses_and_none_looks_mislabelled(project, owner, client_for):
    sample.add_sample_figures(project)
    assert project.figures.count() == sample.undrawn(project).count() >= 36
    for name, wanted in (("Sitting", "sit_chair.png"), ("Lying", "lie_back.png"), ("Running", "run_1.png")):
        assert found(project, stance(name))[0]["name"] == wanted
    assert client_for(owner).get(f"/projects/{project.pk}/poses/model/").context["model"]["doubts"] == []
