"""Open, flip and play a 1080p cut of three layers in a real browser, and then one that is ten times as long."""

import argparse
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import psutil

from animestudio.character import SAMPLE_SPANS, draw_character
from animestudio.pictures.writer import png_bytes
from interp.cuts.document import Paperwork
from interp.cuts.exposure import spaced
from interp.cuts.scenery import meadow
from interp.cuts.xdts import Cel, Timesheet, xdts_bytes
from tests.cuts.desk import Desk
from tests.studio import Studio, chromium

SIZE = (1920, 1080)
KEYS, FRAMES = 10, 144  # for each layer, at the usual length
WATCH = """window.shown = [];
new MutationObserver(() => {
  const frame = +document.querySelector("#stage").dataset.frame;
  if (shown.at(-1)?.[0] !== frame) shown.push([frame, performance.now()]);
}).observe(document, { subtree: true, attributeFilter: ["data-frame"] });"""
# A key is pressed between two display frames. Counts those that pass until the drawing is there, and times the gaps.
FLIP = """async (flips) => {
  const rows = [];
  for (let n = 0; n < flips; n++) {
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve, 40)));
    const before = shown.length;
    dispatchEvent(new KeyboardEvent("keydown", { code: "KeyG" }));
    let [frames, began] = [0, 0];
    while (shown.length === before) [began, frames] = [await new Promise(requestAnimationFrame), frames + 1];
    rows.push([frames, (await new Promise(requestAnimationFrame)) - began]);
  }
  return rows;
}"""


def write_cut(folder, times):
    """Every key differs, and each layer is on twos with seven in-betweens, so no drawing is shown twice."""
    folder.mkdir()
    (folder / "BG.png").write_bytes(png_bytes(meadow(SIZE)))
    count, columns = (KEYS - 1) * times + 1, []
    for place, (name, (_, *poses)) in enumerate(zip("ABC", SAMPLE_SPANS, strict=True)):
        for n in range(count):
            pose = replace(poses[n % 2], x=0.2 + 0.3 * place + 0.03 * np.sin(0.7 * n))
            (folder / f"{name}{n + 1:04}.png").write_bytes(png_bytes(draw_character(pose, SIZE)))
        cells = spaced([str(n + 1) for n in range(count)], 7, 2)
        columns.append((name, {frame: Cel(cell) if cell.isdigit() else cell for frame, cell in cells.items()}))
    (folder / "sheet.xdts").write_bytes(xdts_bytes(Timesheet(FRAMES * times, columns, Paperwork())))
    return folder


def browser_megabytes(browser):
    """Of all its processes, with the pages that they share counted once."""
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    return sum(psutil.Process(each["id"]).memory_full_info().pss for each in processes) / 2**20


def measure(url, cookies, opens):
    with chromium() as browser:
        waits, context = [], None
        for _ in range(opens):
            if context:
                context.close()
            context = browser.new_context(viewport={"width": 1440, "height": 900}, storage_state=cookies)
            page = context.new_page()
            page.add_init_script(WATCH)
            page.goto(url)
            page.wait_for_function("shown.length")
            waits.append(page.evaluate("shown[0][1]") / 1000)
        print(
            f"  Open with an empty cache, to the first whole frame: {np.median(waits):.2f} s, at worst {max(waits):.2f}"
        )
        Desk(page).settle()
        frames, gaps = np.transpose(page.evaluate(FLIP, 40))
        print(
            f"  Flip: at most {frames.max():.0f} display frame; the next follows in {np.median(gaps):.1f} ms,", end=" "
        )
        print(f"at worst {gaps.max():.1f}")

        length, rate = (page.evaluate(f"JSON.parse(setup.textContent).state.document.{x}") for x in ("length", "rate"))
        page.evaluate("shown.length = 0")
        page.keyboard.press("p")
        memory = []
        while page.evaluate("shown.length") < 2 * length:
            time.sleep(1)
            memory.append(browser_megabytes(browser))
        numbers, times = np.transpose(page.evaluate("shown")[1:])
        skipped, late = np.count_nonzero(np.diff(numbers) % length != 1), np.sum(np.diff(times) > 2000 / rate)
        speed = 1000 * (len(times) - 1) / np.ptp(times)
        print(f"  Play twice: {speed:.2f} frames a second, {skipped} skipped, {late} a whole frame late")
        first, second = np.array_split(memory, 2)
        print(f"  Browser memory: at most {first.max():.0f} MB in the first pass, {second.max():.0f} MB in the second")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", help="a cut of your own, in place of the generated ones")
    parser.add_argument("--times", type=int, nargs="+", default=[1, 10], help="lengths, in multiples of 144 frames")
    parser.add_argument("--opens", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, Studio(Path(scratch, "home")) as studio:
        cookies = None
        for times in [1] if options.folder else options.times:
            folder = options.folder or write_cut(Path(scratch, f"{FRAMES * times} frames"), times)
            with chromium() as browser:
                page = browser.new_page(storage_state=cookies)
                if cookies:
                    page.goto(f"{studio.url}/projects/1/cuts/")
                else:
                    studio.sign_up(page)
                desk, began = Desk(page), time.perf_counter()
                desk.start(folder)
                print(f"{folder.name}\n  Import and in-between: {time.perf_counter() - began:.1f} s")
                url, cookies = page.url, page.context.storage_state()
            measure(url, cookies, options.opens)


if __name__ == "__main__":
    main()
