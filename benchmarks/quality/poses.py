"""Score proposed landmarks, compare the search with its exact form, and check the shape model on published figures.

With no files it uses the sample character. Each character's first five drawings by name are the examples.
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np

from animestudio.character import draw_character
from animestudio.character.poses import LIBRARY_POSES
from animestudio.pictures.reader import read_picture
from benchmarks.data import Data
from posematch.engine.cutout import Cutout
from posematch.engine.formats import read_poses
from posematch.engine.index import PoseIndex
from posematch.engine.proposing import Proposer, Reference
from posematch.engine.sample_joints import true_pose
from posematch.engine.shape_model import ShapeModel, riemannian_distance
from posematch.engine.skeletons import COCO, FIGURE, JOINTS


def from_file(path):
    characters = defaultdict(list)
    for record in sorted(read_poses(path.read_bytes(), path.name), key=lambda record: record.picture):
        characters[record.details.get("character", "")].append(
            (read_picture(path.parent / record.picture), record.pose)
        )
    return record.skeleton, characters


def from_sample():
    size = (600, 600)
    return FIGURE, {
        "sample": [(draw_character(pose, size), true_pose(pose, size)) for _, pose in sorted(LIBRARY_POSES.items())]
    }


def score_proposals(skeleton, characters):
    joints, every = [skeleton.names.index(name) for name in JOINTS], []
    for name, drawings in characters.items():
        proposer = Proposer(skeleton, [Reference.of(skeleton, *drawing) for drawing in drawings[:5]])
        errors = []
        for pixels, pose in drawings[5:]:
            found = proposer.propose(Cutout.of(pixels))
            errors.append(np.linalg.norm((found - pose)[joints, :2], axis=1) / max(pixels.shape))
        print(f"{name:20} {100 * np.mean(np.less(errors, 0.05)):.1f}% within 5%")
        every += errors
    print(f"{'all':20} {100 * np.mean(np.less(every, 0.05)):.1f}% within 5%, over {len(every)} drawings")


def check_skulls(path):
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    shapes = (table[:, 2] + 1j * table[:, 3]).reshape(int(table[-1, 0]), -1)
    model = ShapeModel.fit(shapes, np.ones(shapes.shape, bool))
    distances = riemannian_distance(shapes, model.mean)
    print("variance explained, %", (100 * model.explained[:5]).round(3))
    print(
        "RMS distance to the mean", np.sqrt(np.mean(distances**2)).round(7), "specimens 1 to 3", distances[:3].round(7)
    )
    print("between specimens 1 and 2", riemannian_distance(shapes[0], shapes[1]).round(7))


def check_search(count=100_000, queries=200):
    data, index = Data(), PoseIndex(COCO)
    index.add(list(range(count)), COCO, data.poses(count))
    found = [
        [[match.id for match in index.search(COCO, pose, exact=exact)] for exact in (False, True)]
        for pose in data.poses(queries, seed=2)
    ]
    print(f"The first ten were the exact search's for {sum(quick == exact for quick, exact in found)} of {queries}")


def main(argv=None):
    parser = argparse.ArgumentParser("python -m benchmarks poses", description=__doc__)
    parser.add_argument("--proposals", type=Path, help="COCO keypoints with a `character`, beside their pictures")
    parser.add_argument("--search", action="store_true", help="on 100,000 generated poses")
    parser.add_argument("--skulls", type=Path, help="rows of specimen, landmark, x and y")
    options = parser.parse_args(argv)
    if options.skulls:
        check_skulls(options.skulls)
    if options.search:
        check_search()
    if options.proposals or not (options.skulls or options.search):
        score_proposals(*(from_file(options.proposals) if options.proposals else from_sample()))
