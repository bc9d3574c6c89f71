"""A whole cut at 1080p: in-betweening it, exporting it, and watching it."""

import time

import numpy as np
import psutil

from benchmarks.cases import Cases, Timed, counted, seconds
from benchmarks.data import zipped
from benchmarks.timings.inbetweens import warm_project
from tests.cuts.desk import Desk
from tests.studio import wait_until

cases = Cases()
SIZES = counted(2, "spans")
WATCH = """window.shown = [];
new MutationObserver(() => {
  const frame = +document.querySelector("#stage").dataset.frame;
  if (shown.at(-1)?.[0] !== frame) shown.push([frame, performance.now() / 1000]);
}).observe(document, { subtree: true, attributeFilter: ["data-frame"] });"""
FLIP = """async (flips) => {
  const times = [];
  for (let n = 0; n < flips; n++) {
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 40)));
    const [before, began] = [shown.length, performance.now() / 1000];
    dispatchEvent(new KeyboardEvent("keydown", { code: n % 8 < 4 ? "KeyG" : "KeyF" }));
    for (let waited = 0; shown.length === before && waited < 120; waited++) await new Promise(requestAnimationFrame);
    times.push(shown[before][1] - began);
  }
  return times;
}"""


@cases.add("cut", "A cut, from keys to cels", "command", SIZES)
def by_command(bench, spans):
    return bench.command("inbetween_cut", bench.folder(bench.data.cut_files(spans)), "--out", bench.folder())


def _drawn(bench, spans):
    """The seconds that it took, the owner in its project, and the cut."""

    def draw():
        owner, file = warm_project(bench), ("cut.zip", zipped(bench.data.cut_files(spans)))
        began = time.perf_counter()
        cut = owner.wait(owner.api("POST cuts", fields={"file": file}))["result"]["cut"]
        owner.fetch(owner.api(f"POST cuts/{cut}/export"))
        return time.perf_counter() - began, owner.project, f"cuts/{cut}/"

    taken, project, cut = bench.once(("cut", spans), draw)
    return taken, bench.owner_in(project), cut


@cases.add("cut", "A cut, from keys to cels", "api", SIZES)
def by_api(bench, spans):
    return _drawn(bench, spans)[0]


@cases.add("cut", "A cut, from keys to its page", "browser", SIZES, long=["large"])
def by_browser(bench, spans):
    owner, folder = warm_project(bench), bench.folder(bench.data.cut_files(spans))
    with bench.page() as page:
        page.goto(f"/projects/{owner.project}/cuts/")
        return seconds(Desk(page).start, folder)


@cases.add("export", "Export a drawn cut as PNGs", "api", SIZES)
def export_by_api(bench, spans):
    _, owner, cut = _drawn(bench, spans)
    return seconds(lambda: owner.fetch(owner.api(f"POST {cut}export")))


@cases.add("export", "Export a drawn cut as PNGs", "page", SIZES, long=["large"])
def export_by_page(bench, spans):
    _, owner, cut = _drawn(bench, spans)
    return seconds(lambda: owner.get(owner.finish(owner.post(f"{cut}export/", {"format": "png"}))["download_url"]))


def _megabytes(browser):
    """Of all its processes, with the pages that they share counted once where the system can tell."""
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    memories = [psutil.Process(each["id"]).memory_full_info() for each in processes]
    return sum(getattr(memory, "pss", memory.uss) for memory in memories) / 2**20


def _watched(bench, spans):
    _, owner, cut = _drawn(bench, spans)
    length = owner.api(f"GET {cut[:-1]}")["document"]["length"]
    with bench.page() as page:
        page.add_init_script(WATCH)
        page.goto(f"/projects/{owner.project}/{cut}")
        opening = wait_until(lambda: page.evaluate("shown[0]?.[1]"), "the first frame", 60)
        Desk(page).settle()
        flipping = float(np.median(page.evaluate(FLIP, 16)))
        page.evaluate("shown.length = 0")
        page.keyboard.press("p")
        page.wait_for_timeout(1000 * max(length, 48) / 24)
        numbers, times = np.transpose(page.evaluate("shown")[1:])
        note = f"{np.count_nonzero(np.diff(numbers) % length != 1)} skipped, {_megabytes(page.context.browser):,.0f} MB"
        return opening, flipping, Timed(np.ptp(times) / (len(times) - 1), note)


for place, what in enumerate(["Open a cut", "Flip to the next drawing", "Play a cut, each frame"]):
    cases.add("cut", what, "browser", SIZES)(
        lambda bench, spans, place=place: bench.once(("watch", spans), lambda: _watched(bench, spans))[place]
    )
