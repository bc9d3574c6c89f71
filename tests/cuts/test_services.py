import io

import pytest

from animestudio import services
from animestudio.pictures.library import add_picture
from animestudio.pictures.writer import png_bytes
from animestudio.refusals import RefusedError
from tests.cuts.files import cel
from tests.interp.drawings import STAND, character


def added(project, pixels):
    return add_picture(project, io.BytesIO(png_bytes(pixels)), "found.png")


def test_another_app_can_send_a_picture_to_a_cut_as_a_key(newcomer, project):
    newcomer.drop({"A1.png": cel(0), "A2.png": cel(1)})
    (layer,) = services.cut_layers(project)
    assert services.add_key(project, layer.address, added(project, cel(2))) == newcomer.cut.get_absolute_url()
    assert newcomer.span("A2 to A3").last.name == "found.png"
    services.add_key(project, layer.address, added(project, character(STAND)))
    fitted = newcomer.span("A3 to A4").last
    assert (fitted.name, fitted.pixels().shape) == ("found fitted.png", cel(0).shape)


def test_a_key_cannot_be_sent_to_another_projects_cut(newcomer, project, outsider):
    newcomer.drop({"A1.png": cel(0)})
    theirs = outsider.memberships.get().project
    with pytest.raises(RefusedError):
        services.add_key(theirs, services.cut_layers(project)[0].address, added(theirs, cel(1)))
