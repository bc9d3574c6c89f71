import numpy as np
import pytest

from animestudio.backbone import Backbone, BackboneError
from tests.tagging.tiny import save_backbone


@pytest.mark.parametrize(("kind", "size", "grid"), [("dinov2", (112, 280), (2, 5)), ("resnet", (64, 96), (2, 3))])
def test_features_follow_the_size_of_the_input(tmp_path, kind, size, grid):
    backbone = Backbone(save_backbone(tmp_path, kind))
    pixels = np.random.default_rng(0).integers(0, 256, (3, *size, 3), np.uint8)
    [last] = backbone.features(pixels)
    assert last.whole.shape == (3, 16)
    assert last.patches.shape == (3, *grid, 16)
    assert backbone.features(pixels, [1, backbone.layers])[1].patches.equal(last.patches)


def test_a_pickle_is_never_loaded(tmp_path):
    save_backbone(tmp_path)
    (tmp_path / "model.safetensors").rename(tmp_path / "pytorch_model.bin")
    with pytest.raises(BackboneError, match=r"has no model\.safetensors"):
        Backbone(str(tmp_path))


def test_weights_that_are_damaged_or_of_another_model_are_refused(tmp_path):
    save_backbone(tmp_path / "a")
    save_backbone(tmp_path / "b", "resnet")
    (tmp_path / "b/model.safetensors").replace(tmp_path / "a/model.safetensors")
    with pytest.raises(BackboneError, match="do not match"):
        Backbone(str(tmp_path / "a"))
    (tmp_path / "b/model.safetensors").write_bytes(b"cut off")
    with pytest.raises(BackboneError, match="damaged"):
        Backbone(str(tmp_path / "b"))
