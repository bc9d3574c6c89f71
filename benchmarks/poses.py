"""Time pose search against a NumPy OKS scan, and compare it with its own exact search.

python -m benchmarks.poses [--poses 100000] [--queries 200] [--from COCO.json]
"""

import argparse
import time
from pathlib import Path

import numpy as np

from posematch.engine.formats import read_poses
from posematch.engine.index import PoseIndex
from posematch.engine.mannequin import random_poses
from posematch.engine.skeletons import COCO, EVERY_POINT, pose_of

SIGMAS = np.array([26, 25, 25, 35, 35, 79, 79, 72, 72, 62, 62, 107, 107, 87, 87, 89, 89], np.float32) / 1000


def generated(count, seed, source=None):
    """Mannequins, or a file's poses with every point moved by a twentieth of the figure's radius."""
    random = np.random.default_rng(seed)
    if source is None:
        poses = EVERY_POINT.convert(pose_of(random_poses(count, seed)), COCO)
    else:
        poses = source[random.integers(len(source), size=count)]
    radii = np.linalg.norm(poses[..., :2].std(1), axis=1)[:, None, None]
    poses[..., :2] += random.normal(size=(count, 17, 2)) * 0.05 * radii
    return poses


class OksScan:
    """At its best: float32, with the library normalised beforehand and x and y kept apart."""

    def __init__(self, poses):
        self.xs, self.ys = self.normalised(poses)

    @staticmethod
    def normalised(poses):
        points = poses[..., :2] - poses[..., :2].mean(-2, keepdims=True)
        points /= np.sqrt((points**2).sum(-1).mean(-1))[..., None, None]
        return points[..., 0].astype(np.float32), points[..., 1].astype(np.float32)

    def search(self, pose):
        x, y = self.normalised(pose)
        likeness = np.exp(((self.xs - x) ** 2 + (self.ys - y) ** 2) / (-32 * SIGMAS**2)).sum(1)
        best = np.argpartition(-likeness, 10)[:10]
        return best[np.argsort(-likeness[best])]


def timed(work, items):
    times = []
    for item in items:
        began = time.perf_counter()
        work(item)
        times.append(1000 * (time.perf_counter() - began))
    return f"median {np.median(times):.2f} ms, 95th percentile {np.percentile(times, 95):.2f} ms"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--poses", type=int, default=100_000)
    parser.add_argument("--queries", type=int, default=200)
    parser.add_argument("--from", dest="source", type=Path, help="whole COCO-17 poses to make the library from")
    options = parser.parse_args()
    source = options.source and np.array([each.pose for each in read_poses(options.source.read_bytes(), "poses")])
    library, queries = generated(options.poses, 1, source), generated(options.queries, 2, source)

    index = PoseIndex(COCO)
    print("build     ", timed(lambda poses: index.add(list(range(len(poses))), COCO, poses), [library]))
    index.search(COCO, queries[0])
    print("search    ", timed(lambda pose: index.search(COCO, pose), queries))
    print("  mirrored", timed(lambda pose: index.search(COCO, pose, mirror=True), queries))
    print("OKS scan  ", timed(OksScan(library).search, queries))
    found = [
        [[match.id for match in index.search(COCO, pose, exact=exact)] for exact in (False, True)] for pose in queries
    ]
    same = [quick == exact for quick, exact in found]
    print(f"the same first ten as the exact search: {100 * np.mean(same):.1f}% of queries")

    def add_and_find(number):
        index.add([options.poses + number], COCO, queries[number][None])
        assert index.search(COCO, queries[number])[0].id == options.poses + number

    print("add one pose and find it", timed(add_and_find, range(len(queries))))


if __name__ == "__main__":
    main()
