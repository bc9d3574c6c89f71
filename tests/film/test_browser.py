from playwright.sync_api import expect

DRAW_CURVES = """async () => {
    const { Curves } = await import("/static/js/curves.js");
    const element = document.body.appendChild(Object.assign(document.createElement("div"), { id: "chart" }));
    const curves = new Curves(element, { names: { a: "Loss", b: "Never" }, along: "epoch", scale: "log" });
    curves.show([{ epoch: 1, a: 2 }, { epoch: 2, a: 0 }, { epoch: 3, a: 0.25 }]);
}"""


def test_footage_is_dropped_and_a_run_is_started(studio, page, shots):
    studio.sign_up(page)
    page.goto(f"{studio.url}/projects/1/film/")
    page.get_by_role("button", name="Cels", exact=True).press("ArrowLeft")
    expect(page.get_by_role("img", name="Mesh")).to_be_visible()

    page.evaluate(DRAW_CURVES)
    expect(page.locator("#chart svg")).to_have_attribute("aria-label", "At epoch 3, Loss 0.25")

    page.locator("#footage-drop input").set_input_files([*(shots / "one").iterdir(), __file__])
    expect(page.locator("#upload-errors")).to_contain_text("test_browser.py is not a video")
    expect(page.get_by_role("list", name="Footage")).to_contain_text("4 files")
    page.get_by_role("button", name="Fine-tune…").click()
    page.get_by_label("Losses").select_option("l1")
    page.get_by_role("button", name="Start").click()
    # Which of the two it is depends on whether a worker has yet found that one shot is too few.
    expect(page.get_by_role("button", name="Stop").or_(page.get_by_role("button", name="Resume"))).to_be_visible()
