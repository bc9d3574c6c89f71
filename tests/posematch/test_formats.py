import json

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from posematch.engine.controlnet import skeleton_picture
from posematch.engine.formats import Record, read_poses, write_coco, write_openpose, write_pts
from posematch.engine.skeletons import BODY_25, COCO, HIDDEN, LAYOUTS, OPENPOSE, PoseError, point_name
from tests.posematch.figures import mannequins, stance


def read(document):
    return read_poses(json.dumps(document).encode(), "poses.json")


def flagged(layout):
    pose = stance("Running", layout).round(2)
    pose[3], pose[6, 2] = 0, HIDDEN
    return pose


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_coco_keeps_covered_and_skipped_points_and_numbers_its_bones_from_one(layout):
    written = write_coco([[Record(layout, flagged(layout), 4, "a.png", (300, 200))]])
    (record,) = read_poses(written, "a.json")
    assert (record.skeleton, record.id, record.picture, record.size) == (layout, 4, "a.png", (300, 200))
    assert (record.pose == flagged(layout)).all()
    document = json.loads(written)
    assert document["annotations"][0]["num_keypoints"] == len(layout.points) - 1
    assert set(np.ravel(document["categories"][0]["skeleton"])) == set(range(1, len(layout.points) + 1))


@pytest.mark.parametrize(("layout", "fractions"), [(BODY_25, False), (OPENPOSE, False), (OPENPOSE, True)])
def test_openpose_keeps_visibility_and_writes_confidence_as_one(layout, fractions):
    written = write_openpose([Record(layout, flagged(layout), 1, size=(300, 200))], layout, fractions=fractions)
    assert set(json.loads(written)["people"][0]["pose_keypoints_2d"][2::3]) == {0, 1}
    assert read_poses(written, "a.json")[0].pose == pytest.approx(flagged(layout))


def test_the_layouts_are_in_their_published_orders():
    assert [OPENPOSE.names.index(name) for name in COCO.names] == [
        0,
        15,
        14,
        17,
        16,
        5,
        2,
        6,
        3,
        7,
        4,
        11,
        8,
        12,
        9,
        13,
        10,
    ]
    assert [BODY_25.names.index(name) for name in COCO.names] == [
        0,
        16,
        15,
        18,
        17,
        5,
        2,
        6,
        3,
        7,
        4,
        12,
        9,
        13,
        10,
        14,
        11,
    ]


def test_fractions_beyond_the_canvas_and_hands_in_pixels_do_not_collapse_the_pose():
    person = {"pose_keypoints_2d": [0.5, 0.2, 1] * 17 + [0.25, 1.1131, 1], "hand_left_keypoints_2d": [300, 400, 1] * 21}
    (record,) = read([{"people": [person], "canvas_width": 400, "canvas_height": 1000}])
    assert record.pose[-1] == pytest.approx([100, 1113.1, 2])


def test_the_editors_forms_open():
    pairs = stance("Standing", OPENPOSE)[:, :2].tolist()
    first, second = read({"width": 300, "height": 300, "keypoints": [*pairs, [-1, -1], *pairs[1:]]})
    assert first.pose[:, :2].tolist() == pairs
    assert second.pose[0].tolist() == [0, 0, 0]


def test_coco_points_are_read_by_name():
    names = [name.replace("left_", "L ").replace("right_", "R ").upper() for name in reversed(COCO.points)]
    figure = {"id": 1, "category_id": 3, "keypoints": flagged(COCO)[::-1].ravel().tolist()}
    (record,) = read({"annotations": [figure], "categories": [{"id": 3, "keypoints": names}]})
    assert record.skeleton is COCO
    assert (record.pose == flagged(COCO)).all()
    assert {point_name(name) for name in ("LBigToe", "Left big toe", "l_big_toe")} == {"left_big_toe"}


def test_bones_to_points_that_do_not_exist_are_dropped():
    category = {"id": 1, "name": "kite", "keypoints": ["a", "b", "c"], "skeleton": [[1, 2], [3, 33]]}
    (record,) = read({"annotations": [{"keypoints": [0, 5, 2, 9, 5, 2, 4, 1, 1]}], "categories": [category]})
    assert (record.skeleton.name, record.skeleton.bones) == ("kite", ((0, 1),))


def test_pts_counts_from_one_and_keeps_skipped_points():
    (record,) = read_poses(
        b"\xef\xbb\xbfversion: 1\r\nn_points:  4\r\n{\r\n1 1\r\n11\t1\r\n\r\n6 9.5\r\nnan nan\r\n}", "A.PTS"
    )
    assert record.pose.tolist() == [[0, 0, 2], [10, 0, 2], [5, 8.5, 2], [0, 0, 0]]
    assert (read_poses(write_pts(record.pose), "a.pts")[0].pose == record.pose).all()


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", b"", "not valid JSON"),
        ("a.json", b"[" * 100_000, "not COCO keypoints"),
        ("a.json", b'{"tags": 1}', "not COCO keypoints"),
        ("a.json", b'{"annotations": [{"bbox": [1, 2, 3, 4]}]}', "no keypoints"),
        ("a.json", b'{"annotations": [{"id": 8, "keypoints": [1, 2, 2, 4]}]}', "Annotation 8 has 4 numbers"),
        ("a.json", b'{"people": [{"pose_keypoints_2d": [1, 2, 1]}]}', "18 or 25"),
        ("a.json", b'{"people": [{"pose_keypoints_2d": [1e99, 2, 1]}]}', "px away"),
        ("a.pts", b"n_points: 4\n{\n1 2\n3 4\n5 7\n}", "promises 4 points and has 3"),
        ("a.pts", b"{\n1,5 2,5\n}", "decimal points"),
    ],
)
def test_a_bad_file_is_refused_by_name_and_cause(name, content, message):
    with pytest.raises(PoseError, match=f"{name}.*{message}"):
        read_poses(content, name)


def test_damage_never_raises_anything_else():
    whole, random = write_coco([[Record(COCO, flagged(COCO), 1, "a.png", (9, 9))]]), np.random.default_rng(0)
    refused = 0
    for _ in range(300):
        damaged = bytearray(whole)
        damaged[random.integers(len(whole))] = random.choice(list(b'0-"[{e,'))
        try:
            read_poses(bytes(damaged), "a.json")
        except PoseError:
            refused += 1
    assert 0 < refused < 300


def test_the_skeleton_picture_has_controlnets_colours():
    pose = stance("Standing", OPENPOSE) * [2, 2, 1]
    picture = skeleton_picture([pose], (600, 640))

    def colour(place):
        return picture[int(place[1]), int(place[0]), :3].tolist()

    assert (picture.shape, colour((0, 0))) == ((640, 600, 4), [0, 0, 0])
    assert [colour(pose[point]) for point in (0, 4, 13)] == [[255, 0, 0], [170, 255, 0], [85, 0, 255]]
    assert colour((pose[3] + pose[4]) / 2) == [153, 153, 0]


def test_the_command_answers_by_annotation_id(tmp_path, capsys):
    poses = mannequins(30, COCO)
    library, queries, out = (tmp_path / name for name in ("library.json", "queries.json", "out.json"))
    library.write_bytes(write_coco([Record(COCO, pose, 100 + number)] for number, pose in enumerate(poses)))
    flipped = poses[7][COCO.twins] * [-1, 1, 1]
    queries.write_bytes(write_coco([[Record(COCO, flipped, 5), Record(COCO, 0 * flipped, 6)]]))
    call_command("pose_search", library, queries, "--top", "3", "--mirror", "--out", out)
    found = json.loads(out.read_text())
    assert (found["5"][0], len(found["5"]), found["6"]) == (107, 3, [])
    assert "Query 6: A pose needs at least 3 points" in capsys.readouterr().err
    with pytest.raises(CommandError, match="one of the inputs"):
        call_command("pose_search", library, queries, "--out", library)
