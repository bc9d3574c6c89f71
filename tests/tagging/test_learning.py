"""The numerical parts, on made-up numbers."""

import numpy as np
import pytest

from tagging.engine import calibration, gantree
from tagging.engine.hierarchy import Hierarchy
from tagging.engine.lesson import ABSENT, UNKNOWN, YES, Choice, Lesson, fill_splits, lesson_from
from tagging.engine.names import named
from tagging.engine.ridge import fit_ridge
from tagging.engine.space import Space
from tagging.engine.suggestions import priorities
from tagging.engine.tree import assign_labels, correlations

BLOCKS = np.full(13, 8)


def blobs(count, kinds, noise=1.0):
    rng, kind = np.random.default_rng(0), np.arange(count) % kinds
    summaries = rng.normal(size=(kinds, BLOCKS.sum()))[kind] + noise * rng.normal(size=(count, BLOCKS.sum()))
    return summaries.astype(np.float16), kind, Space.fit(summaries, BLOCKS)


def test_no_tag_ever_scores_above_its_parent():
    rng = np.random.default_rng(0)
    for _ in range(30):
        links = [(child, parent) for child in range(12) for parent in range(child) if rng.random() < 0.2]
        pairs = Hierarchy(links).pairs(range(12))
        probabilities = calibration.under_parents(rng.random((50, 12)) ** rng.uniform(0.2, 9, 12), pairs)
        thresholds = calibration.fit_thresholds(probabilities, pairs)
        scores = calibration.scaled(probabilities, thresholds)
        assert all((each[:, pairs[:, 0]] <= each[:, pairs[:, 1]]).all() for each in (probabilities, scores))
        assert ((scores >= 0.5) == (probabilities >= thresholds)).all()


def test_calibration_finds_the_true_probabilities():
    rng = np.random.default_rng(0)
    useless, logits = rng.normal(size=(2, 3000, 2)) * 3
    labels = np.where(rng.random(logits.shape) < 1 / (1 + np.exp(1 - logits / 2)), YES, ABSENT)
    blend = calibration.fit_blend(useless, logits, labels, np.ones(logits.shape), np.array([500, 500]))
    assert blend == pytest.approx(np.array([[0, 0.5, -1]] * 2), abs=0.1)


def test_left_out_scores_are_those_of_a_fit_without_the_group():
    summaries, kind, space = blobs(90, 3)
    labels, groups = np.where(kind[:, None] == range(3), YES, ABSENT), np.arange(90) // 3
    _, left_out = fit_ridge(space, summaries, labels, groups)
    without, _ = fit_ridge(space, summaries[3:], labels[3:], groups[3:])
    assert left_out[:3] == pytest.approx(without.scores(space, summaries[:3]), abs=0.01)


def test_three_examples_teach_a_new_tag():
    summaries, kind, space = blobs(200, 5)
    labels = np.full((200, 1), UNKNOWN)
    labels[[0, 5, 10]] = YES
    scores = fit_ridge(space, summaries, labels, np.arange(200))[1][:, 0]
    assert (kind[np.argsort(-scores)[:30]] == 0).mean() > 0.9


def test_the_tree_finds_real_clusters_and_then_stops():
    summaries, kind, space = blobs(400, 4)
    points = space.points(summaries)
    tree = gantree.grow(points[:300])
    leaves = tree.route(points)[0]
    assert 4 <= len(set(leaves)) <= 6
    # Even the 100 that it never saw go with their kind.
    assert sum(np.bincount(kind[leaves == leaf]).max() for leaf in set(leaves)) >= 395

    labels, pairs = np.where(kind[:, None] == range(4), YES, ABSENT), np.array([[0, 4]])
    labels = np.column_stack([labels, np.full(400, YES)])
    homes = assign_labels(tree, points, labels, pairs)
    assert homes[4] == -1
    assert all(np.isfinite(tree.route(points[kind == tag])[1][:, homes[tag]]).mean() > 0.9 for tag in range(4))
    matrices = correlations(tree.parents, homes, pairs)
    assert (matrices[0] == np.eye(5)).all()
    assert matrices[leaves[0], 4, 0] > 0


def test_near_copies_share_a_split_and_keep_it():
    summaries, kind, space = blobs(200, 50, noise=0.1)
    keys = [f"{key:08x}" for key in np.random.default_rng(0).integers(2**32, size=200)]
    given = np.zeros(200, np.int8)
    given[0] = 3
    splits = fill_splits(Lesson(keys, [], given, given, given), space.near_copies(summaries))
    assert len(set(zip(kind, splits, strict=True))) == 50
    assert (set(splits), splits[50]) == ({1, 2, 3}, 3)


def test_tags_are_chosen_by_count_and_category():
    rows = [(str(row), named(["cat_ears", "character:rin", "hat", "rare"][: 4 - row]), 0) for row in range(4)]
    hierarchy = Hierarchy([("cat_ears", "ears")])
    assert lesson_from(rows, hierarchy, Choice(fewest=2)).tags == ["ears", "cat_ears", "hat"]
    assert lesson_from(rows, hierarchy, Choice(1, 2, ["character"])).tags == ["character:rin"]


def test_the_queue_puts_doubt_first_but_takes_turns_among_clusters():
    order = np.argsort(-priorities(np.array([3, 2.9, 2.8, 2.5, 0.1]), np.array([1, 1, 1, 2, 2])))
    assert order.tolist() == [0, 3, 1, 2, 4]
