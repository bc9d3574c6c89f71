"""Every page and dialog, under axe-core and on a tablet."""

import re

from playwright.sync_api import expect

from tests.studio import ROOT

AXE = ROOT / "node_modules/axe-core/axe.min.js"
# What no tab or menu leads to, with something that shows once it is ready.
OTHER_PAGES = {
    "/projects/1/spans/1/": "#strip button",
    "/projects/1/cuts/1/": "#stage[data-frame]",
    "/projects/1/poses/search/": "#results .card",
    "/projects/1/poses/pictures/1/": "#figures button",
    "/projects/1/tags/confirm/?tag=hat": ".tile",
    "/projects/1/tags/review/": "#picture[src]",
    "/projects/9/": "h1",
}
LINKS = "[...document.querySelectorAll('.topbar a:not(.skip, [href*=format]), .subtabs a')].map((a) => a.pathname)"
CHECK = """async () => {
  const faults = [];
  async function check(part) {
    const { violations } = await axe.run(part, { resultTypes: ["violations"] });
    for (const { id, nodes } of violations) faults.push(`${id}: ${nodes.map(({ target }) => target)}`);
    const box = part.documentElement ?? part;
    if (box.scrollWidth > box.clientWidth) faults.push(`${box.id || "The page"} scrolls sideways`);
  }
  await check(document);
  for (const dialog of document.querySelectorAll("dialog")) {
    dialog.showModal();
    await check(dialog);
    dialog.close();
  }
  for (const bar of document.querySelectorAll(".topbar, .tabs, .transport, .sheet-tools, .editor"))
    if (bar.scrollWidth > bar.clientWidth) faults.push(`.${bar.className} is cut off`);
  return faults;
}"""


def test_every_page_is_accessible_and_fits_a_tablet(studio, browser):
    page = browser.new_page(viewport={"width": 768, "height": 1024}, has_touch=True, reduced_motion="reduce")
    page.set_default_timeout(60_000)
    faults, axe = [], AXE.read_text(encoding="utf-8")
    page.on("pageerror", lambda error: faults.append(f"{page.url} {error}"))

    def check(path, ready="h1"):
        page.goto(studio.url + path)
        page.locator(ready).first.wait_for()
        page.evaluate(axe)
        faults.extend(f"{path} {fault}" for fault in page.evaluate(CHECK))

    check(studio.setup_link.removeprefix(studio.url))
    studio.sign_up(page)
    page.goto(f"{studio.url}/projects/1/spans/2/")
    page.get_by_label("More", exact=True).press("Enter")
    for key in ("Tab", "Tab", "Enter", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#toasts")).to_contain_text("to the bin")
    page.goto(f"{studio.url}/projects/1/poses/")
    page.locator("#cards image").first.wait_for()

    paths = ["/"]
    for path in paths:  # It grows as the links are found.
        check(path, OTHER_PAGES.get(path, "h1"))
        paths += sorted({*page.evaluate(LINKS), "/projects/1/spans/"} - {*paths})
    assert {"/projects/1/bin/", "/projects/1/film/", "/projects/1/tags/history/"} < {*paths}
    for path in OTHER_PAGES.keys() - paths:
        check(path, OTHER_PAGES[path])
    page.context.clear_cookies()
    check("/sign-in/")
    assert not faults, "\n".join(faults)


def test_no_template_has_inline_code():
    inline = re.compile(r"<style|<script(?![^>]* src=)|\s(style|on[a-z]+)=\"|javascript:")
    assert not [path for path in (ROOT / "templates").rglob("*.html") if inline.search(path.read_text("utf-8"))]
