"""Drag an anchor in a real browser, with the studio idle and while it exports, and time the editor's other steps."""

import argparse
import tempfile
import time
from dataclasses import replace

import numpy as np

from animestudio.character import SAMPLE_SPANS, draw_character, landmarks
from tests.interp.editing import Editing
from tests.studio import Studio, chromium

SIZE = (1920, 1080)
PLACES = (0.33, 0.67)
OBSERVE = """() => {
  window.drags = [];
  new PerformanceObserver((list) => {
    for (const { duration, detail } of list.getEntries()) drags.push([duration, detail.solve, detail.vertices]);
  }).observe({ type: "measure" });
}"""
START_EXPORTS = """async count => {
  const { post } = await import("/static/js/http.js");
  const form = new FormData();
  form.set("format", "webp");
  for (let n = 0; n < count; n++) window.lastJob = await post("export/", form);
}"""
LAST_JOB_STATE = """async () => {
  const { watchJob } = await import("/static/js/jobs.js");
  return new Promise((resolve) => watchJob(location.pathname.split("/")[2], lastJob.id, ({ state }) => resolve(state)));
}"""


def key(pose):
    return np.max([draw_character(replace(pose, x=x), SIZE) for x in PLACES], 0)


def drag(editing, start, moves):
    """Circle the pointer at 60 events a second. Returns rows of (latency, solve, vertices)."""
    page = editing.page
    page.evaluate("drags = []")
    page.mouse.move(*start)
    page.mouse.down()
    began = time.perf_counter()
    for move in range(1, moves + 1):
        angle = 2 * np.pi * move / 100
        page.mouse.move(start[0] + 50 * np.sin(angle), start[1] + 50 * (1 - np.cos(angle)))
        time.sleep(max(0, began + move / 60 - time.perf_counter()))
    page.wait_for_timeout(200)
    rows = np.array(page.evaluate("drags"))
    page.keyboard.press("Escape")
    page.mouse.up()
    return rows


def report(name, rows):
    latency, solve, vertices = rows.T
    figures = [f"{np.median(times):5.2f} median, {np.percentile(times, 95):5.2f} p95" for times in (solve, latency)]
    print(f"{name:16} {vertices[0]:.0f} vertices. Solve {figures[0]} ms; to the browser {figures[1]} ms")


def timed(name, editing, action):
    began = time.perf_counter()
    action()
    editing.settle()
    print(f"{name:44} {time.perf_counter() - began:.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--moves", type=int, default=600)
    moves = parser.parse_args().moves
    _, first, last = SAMPLE_SPANS[0]
    keys = {"A1": key(first), "A2": key(last)}
    wrist = landmarks(replace(first.towards(last, 0.5), x=PLACES[0]), SIZE)["far_wrist"]
    with tempfile.TemporaryDirectory() as home, Studio(home) as studio, chromium() as browser:
        page = browser.new_page(viewport={"width": 1440, "height": 900}, reduced_motion="reduce")
        studio.sign_up(page)
        editing = Editing(page)
        page.get_by_role("link", name="Hop").click()  # Waits out the first start's compiling.
        editing.settle()
        page.go_back()
        timed("Drop two 1080p keys, to all exact frames", editing, lambda: editing.drop(**keys))
        page.keyboard.press("i")
        timed(
            "Match again on the fine mesh", editing, lambda: page.get_by_label("Mesh", exact=True).select_option("true")
        )
        page.keyboard.press("a")
        editing.actual_size(SIZE)
        page.evaluate(OBSERVE)
        report("Idle", drag(editing, editing.at(wrist), moves))
        editing.drag(wrist, np.add(wrist, 30), release=False)
        timed("Release an anchor, to all exact frames", editing, page.mouse.up)
        timed("Export a PNG sequence and unpack it", editing, editing.download)
        page.evaluate(START_EXPORTS, 190)
        report("While a job runs", drag(editing, editing.at(np.add(wrist, 30)), moves))
        assert page.evaluate(LAST_JOB_STATE) in ("queued", "running"), "The jobs ended before the drag did."


if __name__ == "__main__":
    main()
