"""Importing poses, proposing landmarks, and searching."""

import json
import sys
from functools import partial
from itertools import cycle, islice

import numpy as np

from animestudio.character import draw_character
from animestudio.character.poses import LIBRARY_POSES
from animestudio.pictures.writer import png_bytes
from benchmarks.cases import Cases, Peer, counted, duration, seconds, spread
from benchmarks.data import unseen
from benchmarks.peers import oks_scan
from posematch.engine.formats import Record, write_coco
from posematch.engine.index import PoseIndex
from posematch.engine.sample_joints import true_pose
from posematch.engine.skeletons import COCO, FIGURE

cases = Cases()
LIBRARIES = counted(10_000, "poses")
DRAWING = (600, 600)
QUERIES = 100


def _file(poses):
    return write_coco([Record(COCO, pose, n, f"{n}.png", (512, 512))] for n, pose in enumerate(poses, 1))


def importing(interface, bench, count):
    owner, fields = bench.project(), {"file": ("poses.json", _file(bench.data.poses(count)))}
    send = partial(owner.api, "POST poses/import") if interface == "api" else partial(owner.post, "poses/import/")
    taken = seconds(lambda: send(fields=fields))
    assert owner.api("GET poses?limit=1")["count"] == count
    return taken


def proposing(interface, bench, count):
    """From five drawings of the sample character."""
    owner, poses = bench.project(), [pose for _, pose in sorted(LIBRARY_POSES.items())]
    asked = {"skeleton": FIGURE.key, "character": "Sample"}
    for number, pose in enumerate([*poses[:5], *islice(cycle(poses[5:]), count)]):
        picture = owner.upload(f"{number}.png", unseen(png_bytes(draw_character(pose, DRAWING))))
        if number < 5:
            points = [[x, y, int(flag)] for x, y, flag in true_pose(pose, DRAWING).tolist()]
            owner.api(f"PUT pictures/{picture}/poses/f{number}", json=asked | {"points": points})
    if interface == "api":
        return seconds(lambda: owner.wait(owner.api("POST poses/propose", json=asked)))
    return seconds(lambda: owner.finish({"id": owner.post("poses/propose/", asked)["job"], "state": "queued"}))


for interface, long in (("api", ()), ("page", ["large"])):
    cases.add("pose-import", "Import poses", interface, counted(1000, "poses"))(partial(importing, interface))
    cases.add("proposal", "Propose landmarks", interface, counted(3, "drawings"), long=long)(
        partial(proposing, interface)
    )


def _searches(search, bench):
    first, *queries = bench.data.poses(QUERIES + 1, seed=2)
    return seconds(search, first), spread([seconds(search, pose) for pose in queries])


def _scan(bench, count):
    return bench.once(("scan", count), lambda: _searches(oks_scan(bench.data.poses(count)), bench)[1].seconds)


OKS = Peer("OKS scan", _scan)


@cases.add("pose-search", "Search poses", "engine", LIBRARIES, OKS)
def search_in_engine(bench, count):
    index = PoseIndex(COCO)
    index.add(list(range(count)), COCO, bench.data.poses(count))
    return _searches(partial(index.search, COCO), bench)[1]


@cases.add("pose-search", f"Read poses, and search {QUERIES} times", "command", LIBRARIES)
def search_by_command(bench, count):
    files = {"library.json": _file(bench.data.poses(count)), "queries.json": _file(bench.data.poses(QUERIES, seed=2))}
    return bench.command("pose_search", *sorted(bench.folder(files).iterdir()))


def _library(bench, count):
    def fill(owner):
        np.save(path := bench.folder() / "poses.npy", bench.data.poses(count))
        bench.run(sys.executable, "-m", "benchmarks.filling", "poses", owner.project, path, in_studio=True)

    return bench.project(("poses", count), fill)


def _asked(pose):
    return {"skeleton": COCO.key, "points": [[x, y, int(flag)] for x, y, flag in pose.tolist()], "top": 10}


@cases.add("pose-search", "Search poses", "socket", LIBRARIES, OKS)
def search_by_socket(bench, count):
    def search(pose):
        socket.send(json.dumps(_asked(pose)))
        assert json.loads(socket.recv(120))["results"]

    with _library(bench, count).socket("poses/") as socket:
        first, timed = _searches(search, bench)
    return timed._replace(note=f"{timed.note}; first: {duration(first)}")


@cases.add("pose-search", "Search poses", "api", LIBRARIES, OKS)
def search_by_api(bench, count):
    owner = _library(bench, count)
    return _searches(lambda pose: owner.api("POST poses/search", json=_asked(pose)), bench)[1]
