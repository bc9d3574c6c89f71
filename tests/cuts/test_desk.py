"""A cut's page in a real browser, against a real studio."""

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.cuts.desk import Desk
from tests.cuts.files import cel, decoded, unzipped, write_folder
from tests.interp.drawings import BLUE, RED, middle, painted
from tests.outages import full_disk
from tests.studio import PASSWORD

SKY = (150, 200, 240, 255)
RECORD = """() => {
  const stage = document.querySelector("#stage");
  window.shown = [];
  new MutationObserver(() => shown.at(-1) === +stage.dataset.frame || shown.push(+stage.dataset.frame))
    .observe(stage, { attributeFilter: ["data-frame"] });
}"""


def test_a_day_at_the_desk(studio, page, browser, tmp_path):
    """Two stories in one studio, since starting one takes longer than either."""
    keys = {f"A/A000{n}.png": cel(x) for n, x in enumerate((40, 70, 100), 1)}
    others = {
        "B1.tga": cel(130, 30, BLUE, clear=False),
        "BG.png": np.full((120, 160, 4), SKY, np.uint8),
        "memo.txt": b"",
    }
    studio.sign_up(page)
    desk = Desk(page)
    desk.start(write_folder(tmp_path / "c12", keys | others), count=1)
    from_a_folder_through_the_sheet_to_cels(desk, page)
    page.get_by_role("link", name="Sample").click()
    desk.start(tmp_path / "c12", count=1)
    two_people_review_line_up_and_retake(desk, page, browser, tmp_path)


def ball_at(desk):
    """Where the red ball is on the canvas, in the cut's own pixels."""
    canvas = desk.canvas()
    columns = np.flatnonzero(painted(canvas, SKY).any(0))
    return (middle(painted(canvas, RED))[0] - columns[0]) * 160 / len(columns) - 0.5


def from_a_folder_through_the_sheet_to_cels(desk, page):
    expect(page.locator("#notes")).to_contain_text("Skipped memo.txt")
    assert desk.column("A") == "1-o-2-o-3-"
    desk.press("g")
    assert ball_at(desk) == pytest.approx(55, abs=1)
    assert painted(desk.canvas(), BLUE).any()

    page.evaluate(RECORD)
    desk.press("p")
    page.wait_for_function("() => shown.length > 12")
    desk.press("p")
    assert set(np.diff(page.evaluate("shown"))) == {1, -9}

    for frame, keys, column in [
        (1, "Shift+Digit3", "1--o--2-o-3-"),
        (2, "i", "1o-o--2-o-3-"),
        (7, "]", "1o-o--2--o-3-"),
        (7, "[", "1o-o--2-o-3--"),
        (13, "x", "1o-o--2-o-3-x"),
        (11, "1 Enter", "1o-o--2-o-1-x"),
        (2, "Delete", "1--o--2-o-1-x"),
        (7, "Shift+ArrowDown Control+c ArrowDown Control+v", "1--o--2-2-1-x"),
        (1, "Control+a Shift+Digit1", "1o221x-------"),
        (4, "Shift+i ArrowUp Shift+ArrowUp Shift+ArrowUp Shift+ArrowUp r", "1o21o2r1x----"),
        (4, "Shift+ArrowDown Shift+ArrowDown Shift+ArrowDown Shift+r", "1o21o2r1o2r1o"),
        (1, "Control+z " * 12, "1-o-2-o-3-"),
    ]:
        desk.click("A", frame)
        desk.press(*keys.split())
        assert desk.column("A") == column
    desk.drag(desk.at("A", 5), desk.at("A", 6))
    page.get_by_text("Time", exact=True).click()
    page.get_by_role("button", name="On every frame").click()
    assert desk.column("A") == "1-o--2oo3-"
    first, second = (page.get_by_label(f"Key {n}", exact=True).bounding_box() for n in "12")
    desk.drag((first["x"] + 20, first["y"] + 20), (second["x"] + 20, second["y"] + 20))
    assert desk.column("A") == "2-o--1oo3-"

    desk.click("A", 7)
    desk.press("d")
    assert ball_at(desk) == pytest.approx(60, abs=1.5)
    desk.press("k")
    assert desk.column("A") == "2-o--11ao3-"
    desk.click("A", 8)
    desk.press("Enter")
    page.get_by_label("In-betweens", exact=True).and_(page.locator(".editor:not(.desk) *")).fill("2")
    desk.press("Tab")
    expect(page.locator("#strip button")).to_have_count(4)
    page.go_back()
    assert desk.column("A") == "2-o--11aoo3"
    expect(page.locator("#caption")).to_have_text("In-between 1 of 2, A1a to A3")
    cels = unzipped(desk.download("PNG cels").read_bytes())
    np.testing.assert_array_equal([decoded(cels[f"A/A000{n}.png"]) for n in (1, 3, 7)], [cel(70), cel(40), cel(100)])


def two_people_review_line_up_and_retake(desk, page, browser, tmp_path):
    theirs = browser.new_page()
    theirs.goto(page.url)
    theirs.get_by_label("Username").fill("owner")
    theirs.get_by_label("Password").fill(PASSWORD)
    theirs.get_by_role("button", name="Sign in").click()
    other = Desk(theirs)
    other.settle()
    other.click("A", 3)
    other.press("a", "c", *"<b>ok", "Enter")
    expect(page.locator("#others")).to_have_text("owner")
    expect(page.locator("#others .cursor")).to_have_css("top", "40px")
    page.get_by_label("owner is here").click()
    expect(page.locator("#thread")).to_contain_text("<b>ok")
    expect(page.locator(".cell[data-verdict=approved]")).to_have_count(1)

    page.locator("#comment").fill("Half a thought")
    for frame, draft in ((5, ""), (3, "Half a thought")):
        desk.click("A", frame)
        expect(page.locator("#comment")).to_have_value(draft)

    desk.click("A", 5)
    desk.press("l")
    box = page.locator("#stage").bounding_box()
    start = box["x"] + 300, box["y"] + 300
    desk.drag(start, (start[0] + 24, start[1]))
    expect(page.get_by_label("Pixels across")).to_have_value("6")
    desk.press("Escape")
    assert ball_at(desk) == pytest.approx(76, abs=1)
    expect(theirs.locator("#stale")).to_contain_text("changed since owner approved")
    desk.press("Control+z")
    expect(theirs.locator(".cell[data-verdict=approved]")).to_have_count(1)

    page.get_by_label("Retake…").set_input_files(write_folder(tmp_path, {"new.png": cel(90)}) / "new.png")
    expect(page.locator("#drawing-facts")).to_contain_text("new.png")
    desk.settle()
    assert ball_at(other) == pytest.approx(65, abs=1)
    expect(theirs.locator(".cell[data-verdict=stale]")).to_have_count(1)

    desk.click("A", 2)
    with full_disk(page, "**/act/"):
        desk.press("i")
    expect(theirs.locator(".mark.tick")).to_have_count(3)
    other.click("A", 2)
    other.press("x")
    expect(page.locator(".mark.blank")).to_have_count(1)
    desk.press("Control+z")
    expect(page.locator("#toasts")).to_contain_text("Someone else has changed")
    assert desk.column("A") == "1xo-2-o-3-"

    leaving = page.context.new_page()
    leaving.goto(page.url.partition("/projects/")[0])
    leaving.get_by_text("owner", exact=True).click()
    leaving.get_by_role("button", name="Sign out").click()
    expect(page.locator("#toasts")).to_contain_text("You have been signed out")
