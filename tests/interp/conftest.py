import io

import pytest

from animestudio.pictures.library import add_picture
from animestudio.pictures.writer import png_bytes
from interp.spans import create_span
from tests.interp.drawings import WAVE, character


@pytest.fixture
def picture(project):
    """`picture(pixels, name)` is a picture of the project."""
    return lambda pixels, name: add_picture(project, io.BytesIO(png_bytes(pixels)), name)


@pytest.fixture
def span(project, picture):
    return create_span(project, picture(character(WAVE[0]), "A1.png"), picture(character(WAVE[1]), "A2.png"))
