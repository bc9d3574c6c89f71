"""Charts, arcs, retouching, masks and comparing, in a real browser."""

import numpy as np
from playwright.sync_api import expect

from tests.interp.drawings import BLUE, RED, ball, marks, middle, on_white, painted, paper
from tests.interp.editing import Editing

SIZE = (480, 400)
PARSE = """async texts => {
  const { parse } = await import("/static/interp/fractions.js");
  return texts.map((text) => { try { return parse(text); } catch (error) { return error.message; } });
}"""


def opened(studio, page, first, last):
    studio.sign_up(page)
    editing = Editing(page)
    editing.drop(A1=first, A2=last)
    editing.settle()
    editing.show("In-between 3")
    editing.actual_size(SIZE)
    return editing


def place_of(picture):
    return middle((picture[..., :3] == RED[:3]).all(2))


def test_timing_and_arcs(studio, page):
    editing = opened(studio, page, ball(paper(), (100, 300), 30), ball(paper(), (380, 300), 30))
    alike = ["1/4 1/2", "¼, ½", "0,25 0,5", "0.25,.5", "25 %; 50%", "１／４、１／２", " 1 / 4,1/2,"]  # noqa: RUF001
    assert page.evaluate(PARSE, alike) == [[0.25, 0.5]] * len(alike)
    for text, message in zip(("half", "1/0", "1", "3"), page.evaluate(PARSE, ["half", "1/0", "1", "3"]), strict=True):
        assert message.startswith(f"“{text}”")

    page.get_by_label("Times").fill("1/4 1/2 110%")
    page.keyboard.press("Enter")
    editing.settle()
    tick = page.locator("#timing-chart .tick path").first.bounding_box()
    page.mouse.move(tick["x"], tick["y"] + 5)
    page.mouse.down()
    page.mouse.move(tick["x"] - 22, tick["y"] + 5, steps=3)
    page.mouse.up()
    editing.settle()
    expect(page.get_by_label("Times")).to_have_value("1/8  1/2  110%")

    editing.show("In-between 2")
    page.mouse.click(*editing.at((240, 300)))
    editing.settle()
    editing.drag((290, 300), (290, 200))
    editing.settle()
    places = [place_of(frame) for frame in editing.download()]
    np.testing.assert_allclose(places, [(100, 300), (135, 256), (240, 200), (408, 300), (380, 300)], atol=3)

    page.keyboard.press("v")
    editing.show("In-between 1")
    editing.settle()
    np.testing.assert_allclose(place_of(editing.canvas()), (480 - 135, 256), atol=3)
    for key in "5666666":
        page.keyboard.press(key)
    editing.settle()
    np.testing.assert_allclose(place_of(editing.canvas()), (240 - 56, 200 - 105), atol=3)


def test_masking_retouching_and_comparing(studio, page):
    first, last = ball(ball(paper(), (100, 300), 30), (240, 60), 12, BLUE), ball(paper(), (380, 300), 30)
    editing = opened(studio, page, first, last)
    page.keyboard.press("k")
    editing.settle()
    page.mouse.move(*editing.at((200, 30), 0, 3))
    page.mouse.down()
    for corner in ((280, 30), (280, 90), (200, 90)):
        page.mouse.move(*editing.at(corner, 0, 3), steps=2)
    page.mouse.up()
    page.keyboard.press("t")
    editing.settle()
    page.get_by_title("#325adc").click()
    for y in (150, 170):
        editing.drag((100, y), (200, y))
    page.get_by_label("Fill").check()
    page.mouse.click(*editing.at((240, 300)))
    expect(page.locator("#captions")).to_contain_text("retouched")
    page.keyboard.press("a")
    page.get_by_label("Spacing").select_option("favour-a")
    editing.settle()

    frames = editing.download()
    assert not any(marks(frame[:120]).any() for frame in frames[1:])
    assert painted(frames[5], BLUE)[(150, 170, 300), (150, 150, 240)].all()
    editing.show("In-between 5")
    np.testing.assert_array_equal(editing.canvas(), on_white(frames[5]))

    page.keyboard.press("x")
    page.get_by_role("button", name="Remember").click()
    page.get_by_label("Spacing").select_option("even")
    editing.settle()
    expect(page.locator("#captions")).to_contain_text("Remembered")
    page.get_by_role("button", name="Go back to it").click()
    editing.settle()
    np.testing.assert_array_equal(editing.download(), frames)
