"""One visit to a real studio, through every page."""

import json

import pytest
from playwright.sync_api import expect

from animestudio.pictures.writer import png_bytes
from tests.posematch.figures import drawn


def on_stage(page, point, box):
    """Where a point shows while `box` is fitted."""
    stage = page.locator("#stage").bounding_box()
    left, top, right, bottom = box
    scale = min((stage["width"] - 72) / (right - left), (stage["height"] - 72) / (bottom - top))
    x, y = (point[0] - (left + right) / 2) * scale, (point[1] - (top + bottom) / 2) * scale
    return stage["x"] + stage["width"] / 2 + x, stage["y"] + stage["height"] / 2 + y


def test_a_drawing_is_landmarked_and_found(studio, page, tmp_path):
    studio.sign_up(page)
    page.goto(f"{studio.url}/projects/1/poses/")
    expect(page.locator("#cards image")).to_have_count(39)

    (pixels, pose), frame = drawn("kick"), (0, 0, 300, 300)
    for name, picture in (("new_1.png", pixels), ("new_2.png", drawn("wave")[0])):
        (tmp_path / name).write_bytes(png_bytes(picture))
    page.locator("#choose-files input").set_input_files(sorted(tmp_path.glob("*.png")))
    expect(page.get_by_text("Imported 2 pictures.")).to_be_visible()
    page.get_by_label("Open new_1.png").click()
    page.wait_for_load_state("networkidle")

    for point in pose[:7]:
        page.mouse.click(*on_stage(page, point, frame))
    page.keyboard.press("h")
    expect(page.locator("#point-name")).to_have_text("Right wrist")
    page.keyboard.press("s")
    expect(page.locator("#status")).to_have_text("Saved")
    page.reload()
    expect(page.locator("#point-state")).to_contain_text("9 of 19")
    expect(page.locator("#hint")).to_contain_text("11 suggested points")
    for key in ("a", "x", "Control+z"):
        page.keyboard.press(key)
    with page.expect_download() as download:
        page.get_by_text("Export", exact=True).click()
        page.get_by_text("COCO keypoints, every point").click()
    points = json.loads(download.value.path().read_text())["annotations"][0]["keypoints"]
    assert points[2::3] == [2] * 6 + [1, 0] + [2] * 11
    assert points[15:17] == pytest.approx(pose[5, :2], abs=1)

    page.keyboard.press("]")
    expect(page.locator("h1")).to_have_text("new_2.png")
    expect(page.locator("#point-name")).to_have_text("Head top")
    page.keyboard.press("p")
    expect(page.locator("#proposed")).to_be_visible()
    page.keyboard.press("a")
    expect(page.locator("#proposed")).to_be_hidden()
    page.get_by_role("button", name="Find poses like this").click()
    first = page.locator("#results .card").first
    expect(first).to_contain_text("wave.png")

    page.get_by_label("Start from a stick figure").select_option("Standing")
    expect(first).to_contain_text("stand.png")
    standing = json.loads(page.locator("#setup").text_content())["skeletons"]["figure"]["stances"]["Standing"]
    xs, ys = zip(*standing, strict=True)
    box = (min(xs) - 220, min(ys) - 220, max(xs) + 220, max(ys) + 220)
    page.get_by_role("button", name="Arms only").click()
    for elbow, way in ((6, -1), (9, 1)):
        page.mouse.move(*on_stage(page, standing[elbow], box))
        page.mouse.down()
        page.mouse.move(*on_stage(page, (standing[elbow - 1][0] + 160 * way, standing[elbow - 1][1]), box), steps=3)
        if way == 1:
            expect(first).to_contain_text("arms_out.png")  # before the button is let go
        page.mouse.up()

    page.goto(f"{studio.url}/projects/1/poses/model/")
    before = page.locator("#nearest .card").inner_text()
    page.get_by_role("slider", name="Mode 1", exact=True).fill("-2")
    expect(page.locator("#nearest .card")).not_to_contain_text(before.split()[0])
    nearest = page.locator("#nearest bdi").inner_text()
    page.get_by_role("link", name="Search by weight vector").click()
    expect(first).to_contain_text(nearest)
