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


def normalised(poses):
    points = poses[..., :2] - poses[..., :2].mean(-2, keepdims=True)
    return points / np.sqrt((points**2).sum(-1).mean(-1))[..., None, None]


def first_ten(likeness):
    best = np.argpartition(-likeness, 10)[:10]
    return best[np.argsort(-likeness[best])]


def oks_scan(library):
    """As it is usually written, with the library normalised beforehand."""
    points = normalised(library)
    return lambda pose: first_ten(np.exp(((points - normalised(pose)) ** 2).sum(2) / (-32 * SIGMAS**2)).mean(1))


def tuned_oks_scan(library):
    """In single precision, with x and y kept apart."""
    xs, ys = np.ascontiguousarray(np.moveaxis(normalised(library), 2, 0), np.float32)

    def search(pose):
        x, y = normalised(pose).T.astype(np.float32)
        return first_ten(np.exp(((xs - x) ** 2 + (ys - y) ** 2) / (-32 * SIGMAS**2)).sum(1))

    return search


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
    print("OKS scan  ", timed(oks_scan(library), queries))
    print("  tuned   ", timed(tuned_oks_scan(library), queries))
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
