import pytest
import torch
from safetensors.torch import load_file, save_file

from interp.film import weights
from interp.film.network import Film, pull
from tests.film.reels import tiny_network


def test_at_full_width_it_has_the_public_checkpoints_tensors():
    with torch.device("meta"):
        tensors = Film(64, (32, 64, 128, 256)).state_dict()
    assert len(tensors) == 82
    assert sum(tensor.numel() for tensor in tensors.values()) == 34_436_667
    for name, shape in {
        "extract.extract_sublevels.convs.3.0.conv": (512, 256, 3, 3),
        "predict_flow._predictor._convs.0.conv": (256, 1920, 3, 3),
        "predict_flow._predictors.0._convs.0.conv": (128, 896, 3, 3),
        "predict_flow._predictors.2._convs.4.conv": (2, 16, 1, 1),
        "fuse.convs.0.0.conv": (512, 1930, 2, 2),
        "fuse.convs.3.1.conv": (64, 202, 3, 3),
        "fuse.output_conv": (3, 64, 1, 1),
    }.items():
        assert tensors[f"{name}.weight"].shape == shape


def test_a_pull_reads_x_then_y_and_stops_at_the_border():
    picture = torch.arange(12.0).view(1, 1, 3, 4)
    moved = pull(picture, torch.tensor([1.5, -1.0]).view(1, 2, 1, 1).expand(1, 2, 3, 4))
    torch.testing.assert_close(moved[0, 0], torch.tensor([[1.5, 2.5, 3, 3], [1.5, 2.5, 3, 3], [5.5, 6.5, 7, 7]]))


@pytest.mark.parametrize("size", [(2, 2), (5, 9), (32, 7)])
def test_drawing_pulls_as_training_does(size):
    seed = torch.Generator().manual_seed(size[0])
    picture, flow = torch.rand(2, 5, *size, generator=seed), 4 * torch.randn(2, 2, *size, generator=seed)
    with torch.inference_mode():
        drawn = pull(picture, flow)
    torch.testing.assert_close(drawn, pull(picture, flow))


def test_a_saved_model_loads_at_its_own_width(tiny):
    assert weights.widths_of(tiny) == (2, (4, 4, 4, 4))
    for ours, theirs in zip(weights.load(tiny).parameters(), tiny_network().parameters(), strict=True):
        torch.testing.assert_close(ours, theirs.half().float())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"fuse.output_conv.bias": None}, "bias is missing"),
        ({"extra": torch.zeros(1)}, "extra is no part of FILM"),
        ({"fuse.output_conv.bias": torch.zeros(4)}, "wrong shape"),
        ({"fuse.output_conv.bias": torch.full((3,), torch.nan)}, "not numbers"),
        ({"extract.extract_sublevels.convs.0.0.conv.weight": None}, "not a FILM model"),
    ],
)
def test_loading_is_strict(tiny, tmp_path, change, cause):
    tensors = {name: tensor for name, tensor in (load_file(tiny) | change).items() if tensor is not None}
    save_file(tensors, tmp_path / "odd.safetensors")
    with pytest.raises(weights.ModelError, match=rf"odd\.safetensors.*{cause}"):
        weights.load(tmp_path / "odd.safetensors")


def test_other_files_are_refused_by_name(tiny, tmp_path):
    torch.save({}, tmp_path / "pickled.pt")
    (tmp_path / "short").write_bytes(tiny.read_bytes()[:-9])
    (tmp_path / "empty").touch()
    (tmp_path / "folder").mkdir()
    for name in ("pickled.pt", "short", "empty", "folder", "missing"):
        with pytest.raises(weights.ModelError, match=name):
            weights.load(tmp_path / name)


def test_the_bundled_model_is_small_and_is_the_one_on_its_card():
    assert weights.BUNDLED.stat().st_size <= 16e6
    assert weights.digest_of(weights.BUNDLED) in weights.BUNDLED.with_suffix(".md").read_text()
