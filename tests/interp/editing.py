"""The editor as a person uses it. The benchmarks use this too."""

import base64
import io
import zipfile
from pathlib import Path

import numpy as np

from animestudio.pictures.reader import read_picture
from animestudio.pictures.writer import png_bytes
from tests.studio import wait_until

DROP = """files => {
  const dataTransfer = new DataTransfer();
  for (const [name, data] of files) {
    dataTransfer.items.add(new File([Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0))], name));
  }
  document.querySelector("h1").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""
SETTLED = """async () => {
  for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
  const saved = ["Saved", "View only"].includes(document.querySelector("#status")?.textContent);
  return saved && !document.querySelector("[aria-busy=true]");
}"""


class Editing:
    def __init__(self, page):
        self.page = page

    def drop(self, **keys):
        self.page.wait_for_load_state()
        files = [(f"{name}.png", base64.b64encode(png_bytes(pixels)).decode()) for name, pixels in keys.items()]
        self.page.evaluate(DROP, files)

    def settle(self):
        """Wait until every edit is saved and every exact frame is on show."""
        self.page.locator("#strip button").first.wait_for()
        wait_until(lambda: self.page.evaluate(SETTLED), "the editor to settle")

    def show(self, name):
        self.page.locator("#strip").get_by_label(name, exact=True).click()

    def actual_size(self, size):
        """Show the whole frame at 100%, after which `at` and `canvas` know where it is."""
        for key in "31":
            self.page.keyboard.press(key)
        self.size = size
        self.settle()

    def at(self, point, pane=0, panes=1):
        """The window position of a picture point."""
        box = self.page.locator("#stage").bounding_box()
        centre = box["x"] + (pane + 0.5) * box["width"] / panes, box["y"] + box["height"] / 2
        return tuple(np.add(centre, point) - np.divide(self.size, 2))

    def canvas(self):
        """The drawing as the screen shows it, without handles."""
        x, y = np.floor(np.add(self.at((0, 0)), 0.5))
        clip = {"x": x, "y": y, "width": self.size[0], "height": self.size[1]}
        overlay = self.page.locator("#overlay")
        overlay.evaluate("(overlay) => (overlay.style.opacity = 0)")
        shot = self.page.screenshot(clip=clip)
        overlay.evaluate("(overlay) => (overlay.style.opacity = 1)")
        return read_picture(io.BytesIO(shot))[..., :3]

    def drag(self, start, end, *, release=True):
        self.page.mouse.move(*self.at(start))
        self.page.mouse.down()
        self.page.mouse.move(*self.at(end), steps=5)
        if release:
            self.page.mouse.up()

    def download(self):
        self.page.locator("summary", has_text="Export").click()
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name="PNG sequence").click()
        with zipfile.ZipFile(Path(download.value.path())) as archive:
            return [read_picture(io.BytesIO(archive.read(name))) for name in sorted(archive.namelist())]
