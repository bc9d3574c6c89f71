import re
import zipfile

from playwright.sync_api import expect

from tests.outages import full_disk
from tests.tagging.tiny import LINKS, swatch


def test_the_whole_loop_from_the_pages(studio, page, backbone, tmp_path):
    for number in range(36):
        picture, tags = swatch(number)
        (tmp_path / f"{number:02}.png").write_bytes(picture)
        (tmp_path / f"{number:02}.txt").write_text(", ".join(tags) * (number < 30))
    (tmp_path / "empty.png").touch()
    (tmp_path / "hierarchy.csv").write_text("\n".join(["child,parent", *map(",".join, LINKS)]))
    studio.sign_up(page)
    page.goto(studio.url)
    page.get_by_role("button", name="New project").click()
    page.get_by_label("Name").fill("Swatches")
    page.keyboard.press("Enter")
    page.wait_for_url("**/projects/2/**")
    page.goto(f"{studio.url.rstrip('/')}/projects/2/tags/")

    def go(section):
        page.get_by_role("navigation", name="Tags").get_by_role("link", name=section).click()
        page.wait_for_url(f"**/{section.lower()}/")

    def row(name):
        return page.get_by_role("treeitem", name=re.compile(rf"^{name}\b"))

    page.get_by_role("button", name="Import…", exact=True).click()
    page.locator("#import-folder").set_input_files(tmp_path)
    expect(page.locator("#tag-jobs")).to_contain_text("empty.png is an empty file")
    expect(page.locator(".card.tagged")).to_have_count(36)

    go("Hierarchy")
    row("shadow").drag_to(row("cool"))
    expect(page.get_by_role("dialog")).to_contain_text("This changes the tags of 3 pictures.")
    page.get_by_role("button", name="Cancel").click()
    row("cool").click()
    page.get_by_label("Parents", exact=True).fill("blu")
    page.keyboard.press("Enter")
    expect(page.locator("#toasts")).to_contain_text("its own parent")
    page.get_by_label("Aliases", exact=True).fill("chilly")
    page.keyboard.press("Enter")
    expect(row("cool")).to_contain_text("also chilly")

    go("Models")
    page.get_by_role("button", name="Train a model").click()
    expect(page.locator("#chosen-tags")).to_contain_text("6 tags")
    page.get_by_label("Backbone", exact=True).fill(backbone)
    page.get_by_role("button", name="Train", exact=True).click()
    expect(page.locator("#tag-jobs")).to_contain_text("Model 1 is trained and in use.", timeout=300_000)
    expect(page.locator("#curves polyline").first).to_be_attached()

    go("Review")
    name = page.locator("#picture-name")
    expect(name).to_contain_text(".png")
    first = name.inner_text()
    colour = swatch(int(first[:2]))[1][0]
    expect(row(colour)).to_have_attribute("data-state", "suggested")
    page.keyboard.press("h")
    expect(page.locator("#heat")).to_be_visible()
    page.keyboard.press("t")
    page.keyboard.type("Lens Flare\n")
    expect(row("lens_flare")).to_be_checked()
    page.reload()
    expect(row("lens_flare")).to_be_checked()
    page.keyboard.press("Enter")
    expect(name).not_to_have_text(first)
    page.keyboard.press("u")
    expect(name).to_have_text(first)
    page.keyboard.press("Enter")
    expect(page.locator("#standing")).to_have_text("35 waiting")

    board = page.context.new_page()
    board.goto(page.url.replace("review", "dashboard"))
    expect(board.locator(".tallies b").first).to_have_text("1")
    with full_disk(page, "**/save/"):
        page.keyboard.press("Enter")
    expect(board.locator(".tallies b").first).to_have_text("2")
    expect(page.locator("#standing")).to_have_text("34 waiting")

    page.locator("#verdicts").evaluate("(list) => (list.style.maxHeight = '30px')")
    page.keyboard.press("s")
    expect(page.locator("[data-command=save]")).to_contain_text("more ticked")
    unsaved = name.inner_text()
    page.keyboard.press("Enter")
    expect(page.get_by_role("treeitem").nth(1)).to_be_in_viewport()
    expect(name).to_have_text(unsaved)

    go("Confirm")
    page.get_by_label("Tag", exact=True).fill("lens")
    expect(page.get_by_role("option").first).to_contain_text("lens_flare")
    page.keyboard.press("Enter")
    expect(page.locator(".tile input").first).to_be_focused()
    for key in ("Space", "ArrowRight", "Space", "Enter"):
        page.keyboard.press(key)
    page.get_by_role("link", name="See them in the library").click()
    expect(page.locator(".card.tagged")).to_have_count(3)

    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("dialog").get_by_role("button", name="Export").click()
    with zipfile.ZipFile(download.value.path()) as archive:
        assert b"lens flare" in archive.read(first.replace(".png", ".txt"))
