"""Correcting a span: dragging an anchor, letting it go, and adding a pin."""

import json
import time

import numpy as np

from benchmarks.cases import Cases, Peer, Timed, seconds, spread, typical
from benchmarks.data import LARGE, USUAL
from benchmarks.peers import installed
from benchmarks.timings.inbetweens import new_span, open_editor, warm_project
from interp.engine.keys import make_sheets
from interp.engine.motion import Anchor, Motion
from tests.member import next_of

cases = Cases()
SIZES = [USUAL, LARGE._replace(label=f"{LARGE.label}, fine mesh")]
MOVES = 120
OBSERVE = """() => {
  window.drags = [];
  new PerformanceObserver((list) => drags.push(...list.getEntries().map((each) => each.duration / 1000)))
    .observe({ type: "measure" });
}"""


def _circle(start):
    angles = 2 * np.pi * np.arange(1, MOVES + 1) / 100
    return (start + 50 * np.column_stack([np.sin(angles), 1 - np.cos(angles)])).tolist()


def _motion(bench, size):
    def match():
        sheets, stages = make_sheets(bench.data.keys(size), "AB", fine=size == LARGE.value), {}
        return Motion(sheets, stages=stages), sheets, stages

    return bench.once(("motion", size), match)


def _libigl(bench, size):
    igl, mesh = installed("igl", "libigl"), _motion(bench, size)[0].puppets[0].mesh
    data, handles = igl.ARAPData(), mesh.vertices.argmax(0).astype(np.int32)
    data.max_iter, data.energy = 7, igl.ARAP_ENERGY_TYPE_ELEMENTS
    igl.arap_precomputation(mesh.vertices, mesh.triangles.astype(np.int64), 2, handles, data)
    places = mesh.vertices[handles] + np.array([(0, 80), (0, 0)])
    return typical(lambda: igl.arap_solve(places, data, mesh.vertices), 50)


@cases.add("drag", "Drag an anchor", "engine", SIZES, Peer("libigl", _libigl))
def drag_in_engine(bench, size):
    """With a reach that frees the whole mesh, as the peer does."""
    motion = _motion(bench, size)[0]
    vertices = motion.puppets[0].mesh.vertices
    x, y = vertices[vertices[:, 0].argmax()].tolist()
    anchors = [Anchor(0, (x, y), ((0.5, x, y + 80),), reach=3)]
    return Timed(typical(lambda: motion.pose(0.5, anchors, changeover=1), 200), f"{len(vertices):,} vertices")


@cases.add("drag", "Match again around a pin", "engine", SIZES)
def pin(bench, size):
    motion, sheets, stages = _motion(bench, size)
    match = motion.puppets[0].match
    vertex = match.sheet.mesh.vertices[:, 0].argmax()
    pins = np.array([[match.sheet.mesh.vertices[vertex], match.vertices[vertex] + size[1] / 90]])
    return typical(lambda: Motion(sheets, pins=pins, stages=stages), 2)


def _span(bench, size):
    """The owner, a span, and on its middle frame an anchor at the vertex nearest the centre, with its place."""

    def make():
        owner = warm_project(bench)
        span = new_span(owner, bench.data.key_files(size))
        owner.api(f"PATCH {span}edits", json={"fine_mesh": size == LARGE.value})
        with owner.socket(span) as editor:
            state = next_of(editor, "state")
        frame, centre = state["frames"][3], np.divide(bench.data.keys(size)[0].shape[1::-1], 2)
        rest, posed = (np.reshape(each["vertices"], (-1, 2)) for each in (state["keys"][frame["side"]], frame))
        vertex = np.linalg.norm(posed - centre, axis=1).argmin()
        return owner.project, span, {"side": frame["side"], "point": rest[vertex].tolist()}, posed[vertex]

    project, *rest = bench.once(("span", size), make)
    return bench.owner_in(project), *rest


@cases.add("drag", "Drag an anchor", "socket", SIZES)
def drag_by_socket(bench, size):
    owner, span, anchor, start = _span(bench, size)

    def move(number, place):
        moved = anchor | {"places": [[0.5, *place]]}
        editor.send(json.dumps({"type": "drag", "number": number, "t": 0.5, "id": "a", "anchor": moved}))
        while not isinstance(editor.recv(60), bytes):
            pass

    with owner.socket(span) as editor:
        next_of(editor, "state")
        return spread([seconds(move, *each) for each in enumerate(_circle(start))])


def _in_browser(bench, size):
    """Circle the pointer at 60 events a second, at 100% zoom, and let go."""
    owner, span, _, start = _span(bench, size)
    with bench.page() as page:
        editing = open_editor(page, owner, span)
        page.keyboard.press("a")
        editing.actual_size(bench.data.keys(size)[0].shape[1::-1])
        page.evaluate(OBSERVE)
        page.mouse.move(*editing.at(start))
        page.mouse.down()
        path, began = _circle(editing.at(start)), time.perf_counter()
        for move, place in enumerate(path, 1):
            page.mouse.move(*place)
            time.sleep(max(0, began + move / 60 - time.perf_counter()))
        page.wait_for_timeout(200)
        return spread(page.evaluate("drags")), seconds(lambda: (page.mouse.up(), editing.settle()))


@cases.add("drag", "Drag an anchor", "browser", SIZES)
def drag_in_browser(bench, size):
    return bench.once(("drag", size), lambda: _in_browser(bench, size))[0]


@cases.add("drag", "Release an anchor, to exact frames", "browser", SIZES)
def release(bench, size):
    return bench.once(("drag", size), lambda: _in_browser(bench, size))[1]
