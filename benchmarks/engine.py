"""The engine and the command beside their peers, in one run.

pycpd comes with the tests. For the ARAP peer, `pip install libigl`. For RIFE, pass a command that takes two keys and
a folder, writes five in-betweens and prints the warm seconds that they took.
"""

import argparse
import importlib.util
import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil
from pycpd import DeformableRegistration

from animestudio.character import POSES, SAMPLE_SPANS, draw_character, landmarks
from animestudio.pictures.writer import png_bytes
from interp.engine.keys import make_sheets
from interp.engine.motion import Anchor, Motion
from interp.engine.outline import deformable_cpd
from interp.engine.timing import chart

SIZES = ((480, 270), (1920, 1080), (5760, 3240))
ACTIONS = {
    "hop": SAMPLE_SPANS[1][1:],
    "arm across the body": [replace(POSES["stand"], near_shoulder=angle, near_elbow=20) for angle in (-25, 25)],
}


def median_seconds(work, runs=3):
    times = []
    for _ in range(runs + 1):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return float(np.median(times[1:]))


def inbetweens(keys):
    motion = Motion(make_sheets(keys, "AB"))
    for t in chart(5):
        motion.draw(motion.pose(t))
    return motion


def command(paths, out):
    """Seconds and peak megabytes of the command, start-up included."""
    began, peak = time.perf_counter(), 0
    words = [sys.executable, "manage.py", "inbetween", *paths, "--out", out, "--overwrite", "-v0"]
    with psutil.Popen(words) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.005)
    assert process.returncode == 0
    return time.perf_counter() - began, peak / 2**20


def frames(name, size, rife):
    keys = [draw_character(pose, size) for pose in ACTIONS[name]]
    warm, motion = median_seconds(lambda: inbetweens(keys)), inbetweens(keys)
    times = iter(np.linspace(0.1, 0.9, 10))
    further = median_seconds(lambda: motion.draw(motion.pose(next(times))), 9)
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{letter}.png") for letter in "AB"]
        for path, key in zip(paths, keys, strict=True):
            path.write_bytes(png_bytes(key))
        cold, memory = command(paths, folder)
        line = f"{name:20} {size[0]:4} px: five {warm:5.2f} s, one more {1000 * further:4.0f} ms, "
        line += f"command {cold:5.2f} s in {memory:4.0f} MB"
        if rife and size[0] <= 1920:
            peer = subprocess.run([*shlex.split(rife), *paths, folder], capture_output=True, text=True, check=True)
            line += f"; RIFE's five {float(peer.stdout):.2f} s"
    print(line)


def cpd():
    angle = np.linspace(0, 2 * np.pi, 1000, endpoint=False)
    moving = np.column_stack([np.cos(angle), np.sin(angle)]) * (1 + 0.3 * np.cos(3 * angle))[:, None]
    fixed = moving + 0.15 * np.sin(2 * moving[:, ::-1])
    ways = {
        "ours": lambda: list(deformable_cpd(moving, fixed, steps=40, tolerance=0))[-1](moving),
        "pycpd": lambda: DeformableRegistration(X=fixed, Y=moving, max_iterations=40, tolerance=0).register()[0],
    }
    for name, register in ways.items():
        error = np.linalg.norm(register() - fixed, axis=1).mean()
        print(f"CPD, 1,000 points, 40 steps, {name:5}: {median_seconds(register, 1):.3f} s, mean error {error:.5f}")


def arap():
    first, last = ACTIONS["hop"]
    motion = Motion(make_sheets([draw_character(pose, SIZES[1]) for pose in (first, last)], "AB", fine=True))
    wrist, mesh = landmarks(first, SIZES[1])["far_wrist"], motion.puppets[0].mesh
    anchors = [Anchor(0, wrist, ((0.5, wrist[0], wrist[1] + 80),), reach=3)]
    ours = median_seconds(lambda: motion.pose(0.5, anchors, changeover=1), 200)
    print(f"ARAP, {len(mesh.vertices)} vertices all free, ours: {1000 * ours:.2f} ms")
    if importlib.util.find_spec("igl"):
        import igl

        data, handles = igl.ARAPData(), np.array([mesh.vertices[:, 0].argmax(), mesh.vertices[:, 1].argmax()], np.int32)
        data.max_iter, data.energy = 7, igl.ARAP_ENERGY_TYPE_ELEMENTS
        igl.arap_precomputation(mesh.vertices, mesh.triangles.astype(np.int64), 2, handles, data)
        places = mesh.vertices[handles] + np.array([(0, 80), (0, 0)])
        theirs = median_seconds(lambda: igl.arap_solve(places, data, mesh.vertices), 50)
        print(f"ARAP, the same mesh and rounds, libigl: {1000 * theirs:.2f} ms")


def correction():
    poses = ACTIONS["hop"]
    sheets, stages = make_sheets([draw_character(pose, SIZES[1]) for pose in poses], "AB"), {}
    pins = np.array([[landmarks(pose, SIZES[1])["far_wrist"] for pose in poses]]) + np.array([(0, 0), (12, 12)])
    afresh = median_seconds(lambda: Motion(sheets, pins=pins))
    local = median_seconds(lambda: Motion(sheets, pins=pins, stages=stages))
    print(f"A pin on a wrist at 1080p: {local:.2f} s, against {afresh:.2f} s to match afresh")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rife", metavar="COMMAND")
    rife = parser.parse_args().rife
    cpd()
    arap()
    correction()
    for name in ACTIONS:
        for size in SIZES:
            frames(name, size, rife)


if __name__ == "__main__":
    main()
