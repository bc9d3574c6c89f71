"""A cut's page as a person uses it. The benchmark uses this too."""

import io

from animestudio.pictures.reader import read_picture
from tests.studio import wait_until

SETTLED = """async () => {
  for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
  const text = (selector) => document.querySelector(selector)?.textContent;
  const still = document.querySelector("#drawing progress")?.hidden && !text("#work");
  const loaded = document.querySelector("#stage")?.ariaBusy === "false";
  return ["Saved", "View only"].includes(text("#status")) && still && loaded;
}"""
COLUMN = """layer => {
  const heads = [...document.querySelector("#sheet-head").children];
  const column = heads.findIndex((head) => head.textContent.trim() === layer);
  const signs = { tick: "o", back: "r", blank: "x" };
  return [...document.querySelectorAll(".sheet-row:not(.past)")].map((row) => {
    const mark = row.children[column].firstChild;
    return mark ? (signs[mark.classList[1]] ?? mark.textContent) : "-";
  }).join("");
}"""


class Desk:
    def __init__(self, page):
        self.page = page

    def start(self, folder, count=3):
        """From any page of a project, make a cut of a folder."""
        self.page.get_by_role("link", name="Cuts", exact=True).click()
        self.page.get_by_label("in-betweens in each span").fill(str(count))
        self.page.wait_for_load_state()
        self.page.get_by_label("Choose a folder").set_input_files(folder)
        self.settle()

    def settle(self):
        """Wait until all is saved, no job is running, and the cels have loaded."""
        self.page.locator("#stage[data-frame]").wait_for(timeout=600_000)
        wait_until(lambda: self.page.evaluate(SETTLED), "the cut to settle", 1800)

    def column(self, layer):
        """The rows in view, a sign for each frame, such as 1-o-2-."""
        self.settle()
        return self.page.evaluate(COLUMN, layer)

    def at(self, layer, frame, across=0.5):
        """The window position of a cell. Frames count from 1, as on the page."""
        head = self.page.locator("#sheet-head > div", has_text=layer).last.bounding_box()
        return head["x"] + across * head["width"], self.page.locator("#sheet-body").bounding_box()[
            "y"
        ] + 20 * frame - 10

    def click(self, layer, frame):
        self.page.mouse.click(*self.at(layer, frame, 0.15))

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def canvas(self):
        self.settle()
        return read_picture(io.BytesIO(self.page.locator("#artwork").screenshot()))

    def download(self, name):
        self.page.locator("summary", has_text="Export").click()
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=name).click()
        return download.value.path()
