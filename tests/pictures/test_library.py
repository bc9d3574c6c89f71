import io

import cv2
import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from PIL import Image
from playwright.sync_api import expect

from animestudio.pictures.library import THUMBNAIL_SIDE, add_picture, add_pixels
from animestudio.pictures.reader import read_picture
from animestudio.pictures.writer import png_bytes
from animestudio.projects.members import create_project
from animestudio.storage import storage
from tests.cuts.files import cel

PIXELS = np.random.default_rng(0).integers(0, 256, (30, 960, 4), dtype=np.uint8)
PNG = png_bytes(PIXELS)


def stored():
    return list(storage().listing(""))


def test_an_upload_can_be_fetched_in_every_form(project, editor, viewer, client_for):
    url = reverse("pictures:upload", args=[project.pk])
    answer = client_for(editor).post(url, {"file": SimpleUploadedFile("原画 A1.png", PNG)}).json()

    picture = project.pictures.get(pk=answer["id"])
    assert (picture.name, picture.width, picture.height) == ("原画 A1.png", 960, 30)
    assert np.array_equal(picture.pixels(), PIXELS)
    get = client_for(viewer).get
    assert get(picture.file_url).getvalue() == PNG
    assert np.array_equal(read_picture(io.BytesIO(get(picture.image_url).content)), PIXELS)
    assert read_picture(io.BytesIO(get(picture.thumbnail_url).getvalue())).shape == (15, THUMBNAIL_SIDE, 4)


def test_the_same_content_is_stored_once(project, owner):
    first = add_picture(project, io.BytesIO(PNG), "A1.png")
    assert add_picture(project, io.BytesIO(PNG), "copy.png") == first
    assert add_picture(create_project("Other", owner), io.BytesIO(PNG), "B1.png").name == "B1.png"
    assert len(stored()) == 2  # The file and its thumbnail.


@pytest.mark.parametrize(("data", "message"), [(PNG[:900], "A1.png is damaged"), (None, "Send one picture")])
def test_a_bad_upload_is_explained_and_stores_nothing(project, editor, client_for, data, message):
    form = {"file": SimpleUploadedFile("A1.png", data)} if data else {}
    response = client_for(editor).post(reverse("pictures:upload", args=[project.pk]), form)
    assert response.status_code == 400
    assert message in response.json()["error"]
    assert not project.pictures.exists()
    assert not stored()


def test_a_name_stays_text_in_pages_and_headers(project, owner, client_for):
    picture = add_picture(project, io.BytesIO(PNG), '<b>"a"\r\n../x.html')
    client = client_for(owner)
    assert b"<b>" not in client.get(reverse("pictures:library", args=[project.pk])).content
    response = client.get(picture.file_url)
    assert response["Content-Disposition"] == 'attachment; filename="<b>\\"a\\"  .._x.html"'
    assert response.getvalue() == PNG


def test_pictures_are_found_by_name_and_those_not_in_use_are_deleted(project, owner, client_for):
    pictures = [add_pixels(project, cel(30 * n), name) for n, name in enumerate(["Run1.png", "run2.png", "sky.png"])]
    project.spans.create(name="Run", first=pictures[0], last=pictures[1])
    client, page = client_for(owner), f"/projects/{project.pk}/pictures/"
    assert list(client.get(page, {"name": "RUN "}).context["page"]) == pictures[:2]
    answer = client.post(f"{page}delete/", {"picture": [each.sha256 for each in pictures]}, follow=True)
    assert "the span “Run” needs it. Kept 1 other in use too. Moved 1 picture to the bin." in answer.text
    assert list(project.pictures.all()) == pictures[:2]


def test_dropped_files_appear_and_refused_ones_are_named(studio, page):
    studio.sign_up(page)
    page.get_by_role("link", name="Pictures").click()
    page.wait_for_url("**/pictures/")
    files = page.evaluate_handle(
        """(bytes) => {
            const files = new DataTransfer();
            files.items.add(new File([new Uint8Array(bytes)], "dropped.png"));
            files.items.add(new File(["timing notes"], "<i>notes.png"));
            return files;
        }""",
        list(png_bytes(PIXELS[:, :40])),
    )
    page.dispatch_event("#picture-drop", "drop", {"dataTransfer": files})

    expect(page.get_by_role("alert")).to_contain_text("<i>notes.png is not a readable")
    expect(page.get_by_role("link", name="View dropped.png").locator("img")).to_have_js_property("naturalWidth", 40)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download dropped.png").click()
    assert np.array_equal(read_picture(download.value.path()), PIXELS[:, :40])

    binning = page.get_by_role("button", name="Move to the bin")
    expect(binning).to_be_hidden()
    page.get_by_label("Tick dropped.png").check()
    expect(page.locator("#ticked")).to_contain_text("1 picture ticked")
    binning.click()
    expect(page.locator("#toasts")).to_have_text("Moved 1 picture to the bin.")


@pytest.mark.parametrize("seed", range(6))
def test_a_png_that_is_written_reads_back_exactly_in_other_libraries(seed):
    rng = np.random.default_rng(seed)
    pixels = rng.integers(0, 256, (*rng.integers(1, 40, 2), 4), np.uint8)[::-1, :: 1 + seed % 3]
    pixels[..., 3] |= 255 * (seed % 2)
    data = png_bytes(pixels)
    Image.open(io.BytesIO(data)).verify()
    np.testing.assert_array_equal(Image.open(io.BytesIO(data)).convert("RGBA"), pixels)
    np.testing.assert_array_equal(cv2.imdecode(np.frombuffer(data, np.uint8), -1)[..., 2::-1], pixels[..., :3])
