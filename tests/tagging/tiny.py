"""Tiny networks and pictures, so that no test downloads anything."""

import numpy as np

from animestudio.pictures.writer import png_bytes


def save_backbone(folder, kind="dinov2"):
    import torch
    import transformers

    torch.manual_seed(0)
    transformers.logging.disable_progress_bar()
    if kind == "dinov2":
        sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "mlp_ratio": 1}
        network = transformers.Dinov2Model(transformers.Dinov2Config(image_size=224, patch_size=56, **sizes))
    else:
        sizes = {"embedding_size": 4, "hidden_sizes": [4, 4, 8, 16], "depths": [1] * 4}
        network = transformers.ResNetModel(transformers.ResNetConfig(layer_type="basic", **sizes))
    network.save_pretrained(folder)
    return str(folder)


COLOURS = {"red": (220, 40, 40), "green": (40, 200, 60), "blue": (50, 60, 230)}
LINKS = [("red", "warm"), ("green", "cool"), ("blue", "cool")]


def swatch(number):
    """A PNG with one coloured square in a corner or not, and its tags."""
    rng = np.random.default_rng(number)
    colour, pixels = list(COLOURS)[number % 3], rng.integers(235, 256, (64, 64, 4), np.uint8)
    pixels[..., 3] = 255
    top, left = 16 * rng.integers(0, 3, 2)
    pixels[top : top + 16, left : left + 16, :3] = COLOURS[colour]
    if dark := number % 4 == 0:
        pixels[48:, :, :3] = 20
    return png_bytes(pixels), [colour, *["shadow"] * dark]


def save_wd(folder):
    """A WD tagger's two files. Each output is a sigmoid of the mean of one input channel, less another's."""
    from onnx import TensorProto, helper, numpy_helper, save

    rows = ["tag_id,name,category,count", "9,general,9,1", "8,sensitive,9,1", "7,blue_theme,0,1", "6,red_theme,0,1"]
    (folder / "selected_tags.csv").write_text("\n".join([*rows, "5,red_girl,4,1", "4,never,0,1"]))
    # Rows are blue, green and red, from 0 to 255.
    weights = np.array([[0, 0, 1, -1, -0.01, 0], [0] * 6, [0, 0, -1, 1, 0.01, 0]], np.float32)
    biases = np.array([2, 1, -3, -3, 0, -9], np.float32)
    graph = helper.make_graph(
        [
            helper.make_node("ReduceMean", ["input"], ["mean"], axes=[1, 2], keepdims=0),
            helper.make_node("Gemm", ["mean", "weights", "biases"], ["logits"]),
            helper.make_node("Sigmoid", ["logits"], ["output"]),
        ],
        "wd",
        [helper.make_tensor_value_info("input", TensorProto.FLOAT, ["batch", 32, 32, 3])],
        [helper.make_tensor_value_info("output", TensorProto.FLOAT, ["batch", 6])],
        [numpy_helper.from_array(weights, "weights"), numpy_helper.from_array(biases, "biases")],
    )
    save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 13)], ir_version=8), folder / "model.onnx")
    return str(folder)
