"""The editor in a real browser, against a real studio."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from animestudio.character import landmarks
from interp.engine.elastic import STEPS
from tests.interp.doll import SHOULDER, doll, hand
from tests.interp.doll import SIZE as DOLL_SIZE
from tests.interp.drawings import BLUE, RED, WAVE, character, line_error, marks, on_white, paper
from tests.interp.editing import Editing
from tests.studio import wait_until

SIZE = (360, 480)
KEYS = [character(pose, SIZE) for pose in WAVE]
MIDDLE = WAVE[0].towards(WAVE[1], 0.5)
WRIST = np.array(landmarks(MIDDLE, SIZE)["far_wrist"])
LOWERED = np.add(WRIST, (5, 70))


@pytest.fixture
def opened(studio, page):
    """A newcomer has made an account and dropped two keys on the page."""
    studio.sign_up(page)
    editing = Editing(page)
    editing.drop(A10=KEYS[1], A9=KEYS[0])
    editing.settle()
    return editing


@pytest.fixture
def editing(opened):
    opened.show("In-between 3")
    opened.actual_size(SIZE)
    return opened


def has_hand_at(picture, point):
    x, y = np.round(point).astype(int)
    return picture[y - 3 : y + 4, x - 3 : x + 4].min() < 200


def test_the_newcomers_path(opened, page):
    editing, caption = opened, page.locator("#captions")
    for passing in ("In-between 2", "In-between 5", "In-between 1"):
        page.wait_for_function("name => document.querySelector('#captions').textContent.includes(name)", arg=passing)
    editing.show("In-between 3")
    expect(caption).to_contain_text("In-between 3 · 50%")
    editing.actual_size(SIZE)
    before = editing.canvas()
    assert not has_hand_at(before, LOWERED)

    editing.drag(WRIST, LOWERED, release=False)
    wait_until(lambda: has_hand_at(editing.canvas(), LOWERED), "the drawing to follow the pointer")
    live = editing.canvas()
    page.mouse.up()
    editing.settle()
    shown, frames = editing.canvas(), editing.download()

    assert len(frames) == 7
    np.testing.assert_array_equal(frames[::6], KEYS)
    np.testing.assert_allclose(shown, on_white(frames[3]), atol=1)
    assert np.abs(live.astype(int) - shown).mean() < 1
    assert not has_hand_at(shown, WRIST)
    assert line_error(frames[3][300:], character(MIDDLE, SIZE)[300:]) < 0.3
    hand_heights = [np.argwhere(marks(frame)[:, int(WRIST[0]) - 10 :])[:, 0].mean() for frame in frames[1:6]]
    assert np.argmax(hand_heights) == 2


def test_an_anchor_is_dragged_by_keyboard_alone(editing, page):
    wait_until(lambda: page.keyboard.press("Tab") or page.locator(".crosshair").is_visible(), "Tab to reach the canvas")
    for start, end in ((np.divide(SIZE, 2), WRIST), (WRIST, LOWERED)):
        for way, keys in zip(np.round((end - start) / 10), (("Left", "Right"), ("Up", "Down")), strict=True):
            for _ in range(int(abs(way))):
                page.keyboard.press(f"Arrow{keys[int(way > 0)]}")
        page.keyboard.press("Enter")
    editing.settle()
    expect(page.locator("#captions")).to_contain_text("In-between 3")
    page.keyboard.press("Tab")
    expect(page.locator(".crosshair")).to_be_hidden()
    assert has_hand_at(editing.canvas(), LOWERED)
    page.mouse.click(*editing.at((5, 5)))
    page.keyboard.press("ArrowRight")
    expect(page.locator("#captions")).to_contain_text("In-between 4")


def test_edits_are_undone_in_steps_and_outlast_reloads_and_restarts(editing, page, studio):
    plain = editing.canvas()
    editing.drag(WRIST, LOWERED)
    editing.settle()
    lowered = editing.canvas()

    page.reload()
    editing.settle()
    editing.actual_size(SIZE)
    for keys, expected in [("Escape", lowered), ("Control+z", plain), ("Control+Shift+z", lowered)]:
        page.keyboard.press(keys)
        editing.settle()
        np.testing.assert_array_equal(editing.canvas(), expected)

    studio.kill()
    expect(page.locator("#status")).to_contain_text("Offline")
    page.mouse.click(*editing.at(LOWERED), button="right")
    expect(page.locator("#status")).to_contain_text("edits kept")
    address = page.url
    page.close()
    studio.start()
    editing.page = page.context.new_page()
    editing.page.goto(address)
    editing.settle()
    editing.actual_size(SIZE)
    np.testing.assert_array_equal(editing.canvas(), plain)

    studio.kill()
    editing.drag(WRIST, LOWERED)
    studio.start()
    editing.settle()
    np.testing.assert_array_equal(editing.canvas(), lowered)


def test_timing_pins_and_the_inspector(editing, page):
    page.get_by_label("In-betweens").fill("3")
    page.get_by_label("Spacing").select_option("slow-out")
    page.get_by_label("In-betweens").blur()
    editing.settle()
    editing.show("In-between 2")
    expect(page.locator("#captions")).to_contain_text("In-between 2 · 25%")
    expect(page.locator("#strip button")).to_have_count(5)

    before = editing.canvas()
    page.keyboard.press("n")
    editing.settle()
    page.mouse.click(*editing.at(landmarks(WAVE[0], SIZE)["far_wrist"], 0, 3))
    page.mouse.click(*editing.at(landmarks(WAVE[1], SIZE)["far_elbow"], 2, 3))
    page.keyboard.press("a")
    editing.settle()
    assert (editing.canvas() != before).any(2).sum() > 500

    page.keyboard.press("i")
    seen = set()
    for step, fact in [
        ("Foreground", "painted, antialiased"),
        ("Colour segments", "segments"),
        ("Sampled points", "points"),
        ("Meshes", "triangles"),
        ("Matches", "found a partner"),
        ("CPD converging", f"step {STEPS}"),
        ("Distortion", "In-between 2"),
    ]:
        page.get_by_label(step, exact=True).check()
        expect(page.locator("#captions")).to_contain_text(fact)
        overlay = "document.querySelector('#overlay').toDataURL()"
        seen.add(wait_until(lambda: len(url := page.evaluate(overlay)) > 30_000 and url not in seen and url, step))  # noqa: B023
    assert len(seen) == 7
    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Shortcuts")).to_contain_text("Onion skin")


def test_a_pen_drags_beside_a_resting_palm_and_fingers_pinch(editing, page):
    devices = page.context.new_cdp_session(page)
    palm = dict(zip("xy", editing.at(landmarks(MIDDLE, SIZE)["near_wrist"]), strict=True))
    devices.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [palm]})
    for kind, point in [("mousePressed", WRIST), ("mouseMoved", LOWERED), ("mouseReleased", LOWERED)]:
        x, y = editing.at(point)
        pen = {"type": kind, "x": x, "y": y, "button": "left", "buttons": 1, "pointerType": "pen", "clickCount": 1}
        devices.send("Input.dispatchMouseEvent", pen | {"force": 0.6})
    devices.send("Input.dispatchTouchEvent", {"type": "touchMove", "touchPoints": [palm | {"x": palm["x"] + 50}]})
    devices.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    editing.settle()
    lowered = editing.canvas()
    assert has_hand_at(lowered, LOWERED)

    page.keyboard.press("o")
    editing.settle()
    assert (editing.canvas() != lowered).any(2).sum() > 500
    page.wait_for_timeout(300)  # Until then, a touch is taken for the hand that holds the pen.
    x, y = editing.at((180, 200))
    for kind, spread in [("touchStart", 30), ("touchMove", 60), ("touchMove", 91)]:
        fingers = [{"x": x + side * spread, "y": y, "id": side + 1} for side in (-1, 1)]
        devices.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    devices.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(page.locator("#zoom")).to_have_text("300%")


def test_a_bad_key_is_explained_and_can_be_replaced(studio, page):
    studio.sign_up(page)
    editing = Editing(page)
    editing.drop(A1=KEYS[0], A2=paper(SIZE))
    expect(page.get_by_role("alert")).to_contain_text("A2.png is blank")
    editing.drop(A3=KEYS[1])
    expect(page.get_by_role("heading", name="A1 to A3")).to_be_visible()


def test_parts_are_cut_paired_ordered_and_undone(studio, page):
    studio.sign_up(page)
    editing, parts = Editing(page), page.locator("#parts .part-name")
    editing.drop(A1=doll(-40), A2=doll(40))
    editing.settle()
    editing.show("In-between 3")
    editing.actual_size(DOLL_SIZE)

    def arm_hangs():
        page.keyboard.press("a")
        editing.settle()
        shown = editing.canvas()[190, 200]
        page.keyboard.press("c")
        editing.settle()
        return tuple(shown) == RED[:3]

    def click(point, pane):
        page.mouse.click(*editing.at(point, pane, 3))
        editing.settle()

    assert arm_hangs()
    expect(parts).to_have_text([re.compile("Part 1"), re.compile("Body")])
    click((SHOULDER + hand(-40)) / 2, 0)
    page.keyboard.press("Delete")
    assert not arm_hangs()

    for angle, pane in ((-40, 0), (40, 2)):
        click((SHOULDER + hand(angle)) / 2, pane)
    page.get_by_role("button", name="New part").click()
    for angle, pane in ((-40, 0), (40, 2)):
        click(np.add(hand(angle), (0, 6)), pane)
    page.locator("#parts li", has_text="Part 1").get_by_title("Merge").click()
    expect(parts).to_have_count(2)
    assert arm_hangs()
    page.locator("#parts li", has_text="Part 1").get_by_title("Send back").click()
    expect(parts.first).to_contain_text("Body")
    page.keyboard.press("Control+z")
    expect(parts.last).to_contain_text("Body")

    page.keyboard.press("h")
    click((200, 62), 0)
    expect(page.get_by_role("button", name="Remove all")).to_be_enabled()

    page.keyboard.press("s")
    editing.settle()
    page.mouse.click(*editing.at((240, 270)))
    expect(page.locator("#hint")).to_have_text("Drag the outline.")
    editing.drag((265, 265), (280, 265))
    editing.settle()
    assert tuple(editing.canvas()[265, 272]) == BLUE[:3]
