import numpy as np
import pytest

from posematch.engine.index import CLOSE, VERY_CLOSE, PoseIndex
from posematch.engine.mannequin import stances
from posematch.engine.skeletons import ARMS, BODY_25, COCO, FIGURE, HIDDEN, LAYOUTS, PoseError, pose_of, shapes_of
from tests.posematch.figures import mannequins, stance

NAMES = list(stances())
ARMS_ONLY = dict.fromkeys(("Head", "Trunk", "Left leg", "Right leg"), 0)


def index_of(poses, skeleton=FIGURE):
    index = PoseIndex(skeleton)
    index.add(list(range(len(poses))), skeleton, np.array(poses))
    return index


@pytest.fixture
def index():
    return index_of([stance(name) for name in NAMES])


def best(index, pose, skeleton=FIGURE, **options):
    return NAMES[index.search(skeleton, pose, **options)[0].id]


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_each_stance_finds_itself_in_any_layout_place_and_size(index, layout):
    for name in NAMES:
        (match,) = index.search(layout, stance(name, layout) * [3, 3, 1] + [900, -40, 0], 1)
        assert NAMES[match.id] == name
        assert match.distance < VERY_CLOSE


def test_lying_is_not_standing_unless_rotation_is_ignored():
    index = index_of([stance("Standing")])
    assert index.search(FIGURE, stance("Lying"))[0].distance > CLOSE
    assert index.search(FIGURE, stance("Lying"), turn=True)[0].distance < VERY_CLOSE


def test_a_back_view_is_not_a_front_view_even_in_a_mirror():
    assert index_of([stance("Standing")]).search(FIGURE, stance("From behind"), mirror=True)[0].distance > CLOSE


def test_mirror_images_are_an_option(index):
    flipped = stance("Sitting")[FIGURE.twins] * [-1, 1, 1]
    assert index.search(FIGURE, flipped)[0].distance > CLOSE
    match = index.search(FIGURE, flipped, mirror=True)[0]
    assert (NAMES[match.id], match.mirrored) == ("Sitting", True)


def test_covered_points_count_and_skipped_ones_do_not(index):
    pose, arms = stance("Standing"), slice(5, 11)
    pose[arms] = stance("Arms up")[arms]
    pose[arms, 2] = HIDDEN
    assert best(index, pose) == "Arms up"
    pose[arms, 2] = 0
    assert best(index, pose) == "Standing"


def test_a_chibi_finds_the_same_pose(index):
    for name in NAMES:
        shape = shapes_of(stance(name))[0]
        shape[:2] = shape[2] + 2.5 * (shape[:2] - shape[2])
        for limb in FIGURE.limbs:
            shape[limb] = shape[limb[0]] + 0.45 * (shape[limb] - shape[limb[0]])
        assert best(index, pose_of(shape)) == name


def test_chosen_parts_decide(index):
    pose, arms = stance("Sitting"), [FIGURE.names.index(name) for arm in ARMS.values() for name in arm]
    pose[arms] = stance("Arms up")[arms]
    assert best(index, pose, parts=ARMS_ONLY) == "Arms up"
    assert best(index, pose, parts={"Left arm": 0, "Right arm": 0}) == "Sitting"
    assert best(index, pose, parts={"Left leg": 9, "Right leg": 9}) == "Sitting"


def test_a_pose_of_three_points_does_not_match_everything():
    scrap = stance("Standing")
    scrap[3:] = 0
    near = stance("Standing") + np.random.default_rng(0).normal(size=(19, 3)) * [4, 4, 0]
    assert index_of([scrap, near]).search(FIGURE, stance("Standing"))[0].id == 1


@pytest.mark.parametrize(
    ("pose", "parts", "message"),
    [
        (np.vstack([stance("Standing")[:2], np.zeros((17, 3))]), {}, "at least 3 points, and this has 2"),
        (np.tile([5.0, 5, 2], (19, 1)), {}, "in one place"),
        (stance("Standing"), ARMS_ONLY | {"Left arm": 0, "Right arm": 0}, "chosen parts need"),
        (stance("Standing"), {"Tail": 1}, "no part called"),
    ],
)
def test_a_query_without_a_shape_gets_a_message(index, pose, parts, message):
    with pytest.raises(PoseError, match=message):
        index.search(FIGURE, pose, parts=parts)


def test_the_shortlist_agrees_with_the_exact_search_and_follows_changes():
    index = index_of(mannequins(4000, COCO), COCO)
    queries = mannequins(6, BODY_25, seed=2)
    for number, query in enumerate(queries):
        options = {"turn": number == 1, "mirror": number == 2}
        quick, exact = (index.search(BODY_25, query, 5, exact=exact, **options) for exact in (False, True))
        assert [match.id for match in quick] == [match.id for match in exact]
    index.add([9000], BODY_25, queries[:1])
    assert index.search(BODY_25, queries[0])[0].id == 9000
    assert [match.id for match in index.search(BODY_25, queries[0], among=index.ids == 17)] == [17]
    index.remove(9000)
    assert index.search(BODY_25, queries[0])[0].id != 9000


def test_any_scatter_of_points_gets_finite_distances():
    random = np.random.default_rng(3)
    poses = random.normal(size=(60, 19, 3)) * 10.0 ** random.integers(-2, 6, (60, 1, 1))
    poses[..., 2] = random.random((60, 19)) < 0.6
    poses[::3, :, 0] = 7  # in a line
    index = index_of(poses)
    for pose in poses[:20]:
        distances = [match.distance for match in index.search(FIGURE, pose, mirror=True)]
        assert len(distances) == 10
        assert np.isfinite(distances).all()


@pytest.mark.parametrize("turn", [False, True])
def test_a_pose_scores_the_same_whatever_is_scored_beside_it(turn):
    poses, rng = mannequins(300), np.random.default_rng(0)
    poses[::3][rng.random((100, poses.shape[1])) < 0.1] = 0  # Many patterns of skipped points, and one common one.
    index, query = index_of(poses), stance("Sitting")
    for match in index.search(FIGURE, query, 300, turn=turn)[::10]:
        (alone,) = index.search(FIGURE, query, among=index.ids == match.id, turn=turn)
        assert alone.distance == pytest.approx(match.distance, rel=1e-3)
