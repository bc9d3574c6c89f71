"""Record the README's animation from a real studio: `python -m docs.record_editor`.

The page's clock moves only between screenshots, so a busy machine gives the same film.
"""

import io
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from tests.interp.editing import Editing
from tests.studio import Studio, chromium, wait_until

OUT = Path(__file__).with_name("editor.webp")
WINDOW = {"width": 900, "height": 620}
SPAN = "Wave"
# Places in the window.
ZOOM_ON, HAND, PULLS = (340, 130), (432, 202), [(474, 270), (428, 166)]
ON_TWOS_MS, MOVING_MS = 2000 / 24, 50

CLOCK = """
  window.clock = 0;
  performance.now = () => clock;
  const request = requestAnimationFrame;
  window.requestAnimationFrame = (callback) => request(() => callback(clock));
"""
# A screenshot has no pointer of its own.
POINTER = """() => {
  const arrow = document.body.appendChild(document.createElement("div"));
  arrow.innerHTML = `<svg width="22" height="28"><path d="M2 2v19l5-4.5 3.5 8 3.5-1.5-3.5-8h7z"
    fill="#111" stroke="#fff" stroke-width="1.5" stroke-linejoin="round"/></svg>`;
  Object.assign(arrow.style, { position: "fixed", left: "-2px", top: "-2px", pointerEvents: "none" });
  addEventListener("pointermove", ({ x, y }) => (arrow.style.translate = `${x}px ${y}px`), true);
}"""
PAINTED = "async () => { for (const _ of [1, 2]) await new Promise(requestAnimationFrame); }"


class Recording:
    def __init__(self, page):
        self.page, self.frames, self.times, self.at, self.solves = page, [], [], (0, 0), 0
        page.on("websocket", lambda socket: socket.on("framereceived", self._count))

    def _count(self, message):
        self.solves += isinstance(message, bytes)

    def shoot(self, ms):
        self.page.evaluate(PAINTED)
        self.frames.append(Image.open(io.BytesIO(self.page.screenshot())).convert("RGB"))
        self.times.append(round(ms))
        self.page.evaluate("(ms) => (clock += ms)", ms + 0.01)

    def middle_of(self, command):
        box = self.page.locator(f"[data-command={command}]").bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def move(self, to, steps, ms=MOVING_MS, *, dragging=False):
        start = np.array(self.at)
        for time in np.linspace(0, 1, steps + 1)[1:]:
            share = 0.4 * time + 0.3 * (1 - np.cos(np.pi * time))  # Eased, but never so slow as to be no drag.
            self.at, before = np.round(start + share * (to - start)), self.solves
            self.page.mouse.move(*self.at)
            if dragging:
                wait_until(lambda: self.page.evaluate(PAINTED) or self.solves > before, "the drawing to bend", 20)  # noqa: B023
            self.shoot(ms)

    def click(self, command, steps, ms=MOVING_MS):
        self.move(self.middle_of(command), steps, ms)
        self.page.mouse.click(*self.at)


def record(studio, page):
    film, editing = Recording(page), Editing(page)
    page.add_init_script(CLOCK)
    studio.sign_up(page)
    page.get_by_role("link", name=SPAN).click()
    editing.settle()
    page.evaluate(POINTER)
    page.mouse.move(*ZOOM_ON)
    page.mouse.wheel(0, -260)

    rest = film.at = film.middle_of("play")
    page.mouse.click(*rest)
    for _ in range(18):
        film.shoot(ON_TWOS_MS)
    film.move(HAND, 6, ON_TWOS_MS)
    page.mouse.down()
    film.shoot(250)
    for pull in PULLS:
        film.move(pull, 11, dragging=True)
        film.shoot(200)
    page.mouse.up()
    editing.settle()
    film.shoot(400)
    film.click("play", 8)
    for _ in range(18):
        film.shoot(ON_TWOS_MS)
    film.click("undo", 6, ON_TWOS_MS)  # So that it ends as it began.
    editing.settle()
    film.move(rest, 12, ON_TWOS_MS)
    return film


def main():
    with tempfile.TemporaryDirectory() as home, Studio(home) as studio, chromium() as browser:
        film = record(studio, browser.new_page(viewport=WINDOW, reduced_motion="reduce"))
    first, *others = film.frames
    first.save(OUT, save_all=True, append_images=others, duration=film.times, quality=90, method=4, minimize_size=True)


if __name__ == "__main__":
    main()
