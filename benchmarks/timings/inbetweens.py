"""From two keys to five in-betweens, matching included, and exporting them."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np

from benchmarks.cases import Cases, Peer, counted, seconds, typical
from benchmarks.data import LARGE, SMALL, USUAL
from benchmarks.peers import RIFE, RIFE_COLD, installed
from interp.engine.keys import make_sheets
from interp.engine.motion import Motion
from interp.engine.outline import deformable_cpd
from interp.engine.timing import chart
from interp.film.frames import draw_at
from interp.film.methods import Method
from tests.interp.editing import Editing
from tests.member import next_of

cases = Cases()


def new_span(owner, files, method=Method.MESH):
    """Its address within the project."""
    first, last = (owner.upload(*file) for file in files.items())
    return f"spans/{owner.api('POST spans', json={'first': first, 'last': last, 'method': method})['id']}/"


def open_editor(page, owner, span):
    page.goto(f"/projects/{owner.project}/{span}")
    (editing := Editing(page)).settle()
    return editing


def _draw(keys, method):
    motion = Motion(make_sheets(keys, "AB"))
    for t in chart(5):
        draw_at(motion, t, method)


def _order(owner, files, method):
    keys = dict(zip(("first", "last"), files.items(), strict=True))
    return owner.api("POST inbetweens", fields=keys | {"method": method})["job"]


def _frames(owner, files, method):
    with owner.socket(new_span(owner, files, method)) as editor, ThreadPoolExecutor(6) as browser:
        list(browser.map(owner.get, [frame["url"] for frame in next_of(editor, "state")["frames"][1:-1]]))


def warm_project(bench, method=Method.MESH):
    """A new project, once the web process and the workers have loaded what the method needs."""

    def warm():
        jobs = [_order(owner, bench.data.key_files(SMALL.value), method) for _ in range(2)]
        _frames(owner, bench.data.key_files(SMALL.value), method)
        return [owner.wait(job) for job in jobs]

    owner = bench.project()
    bench.once(("warm studio", method), warm)
    return owner


def _warm_engine(bench, method):
    """This also compiles the loops that a command then finds on disk."""
    bench.once(("warm engine", method), lambda: _draw(bench.data.keys(SMALL.value), method))


def by_engine(method, bench, size, kind="keys"):
    _warm_engine(bench, method)
    keys, runs = getattr(bench.data, kind)(size), 3 if method == Method.MESH and size != LARGE.value else 1
    return float(np.median([seconds(_draw, keys, method) for _ in range(runs)]))


def by_command(method, bench, size):
    _warm_engine(bench, method)

    def run(size):
        keys = sorted(bench.folder(bench.data.key_files(size)).iterdir())
        return bench.command("inbetween", *keys, "--method", method, "--out", bench.folder())

    if method == Method.MESH:
        bench.once("bytecode", lambda: run(SMALL.value))
    return run(size)


def by_api(method, bench, size):
    owner, files = warm_project(bench, method), bench.data.key_files(size)
    return seconds(lambda: owner.fetch(_order(owner, files, method)))


def by_socket(method, bench, size):
    return seconds(_frames, warm_project(bench, method), bench.data.key_files(size), method)


def by_browser(method, bench, size):
    owner, files = warm_project(bench, method), bench.data.key_files(size)
    with bench.page() as page:
        return seconds(lambda: open_editor(page, owner, new_span(owner, files, method)))


for method, name, long in ((Method.MESH, "the mesh", ()), (Method.FILM, "FILM", ["large"])):
    add = partial(cases.add, str(method), f"Five in-betweens by {name}")
    add("engine", [SMALL, USUAL, LARGE], RIFE)(partial(by_engine, method))
    add("command", [SMALL, USUAL, LARGE], RIFE_COLD)(partial(by_command, method))
    add("api", [USUAL, LARGE], RIFE)(partial(by_api, method))
    add("socket", [USUAL, LARGE], RIFE, long=long)(partial(by_socket, method))
    add("browser", [USUAL, LARGE], RIFE, long=long)(partial(by_browser, method))
cases.add("film", "Five in-betweens of a scene by FILM", "engine", [SMALL, USUAL, LARGE], RIFE, long=["large"])(
    partial(by_engine, Method.FILM, kind="scenes")
)


def _outlines(count):
    angle = np.linspace(0, 2 * np.pi, count, endpoint=False)
    moving = np.column_stack([np.cos(angle), np.sin(angle)]) * (1 + 0.3 * np.cos(3 * angle))[:, None]
    return moving, moving + 0.15 * np.sin(2 * moving[:, ::-1])


def _pycpd(_, count):
    (moving, fixed), pycpd = _outlines(count), installed("pycpd", "pycpd")
    return seconds(lambda: pycpd.DeformableRegistration(X=fixed, Y=moving, max_iterations=40, tolerance=0).register())


@cases.add("mesh", "Deformable CPD, 40 steps", "engine", counted(100, "points"), Peer("pycpd", _pycpd))
def cpd(_, count):
    return typical(lambda: list(deformable_cpd(*_outlines(count), steps=40, tolerance=0)))


def _to_export(bench, size):
    owner = warm_project(bench)
    return owner, new_span(owner, bench.data.key_files(size))


@cases.add("export", "Export a span as PNGs", "api", [USUAL, LARGE])
def export_by_api(bench, size):
    owner, span = _to_export(bench, size)
    return seconds(lambda: owner.fetch(owner.api(f"POST {span}export")))


@cases.add("export", "Export a span as PNGs", "page", [USUAL, LARGE], long=["large"])
def export_by_page(bench, size):
    owner, span = _to_export(bench, size)
    return seconds(
        lambda: owner.get(owner.finish(owner.post(f"{span}export/", fields={"format": "zip"}))["download_url"])
    )
