"""Tiny backbones with random weights, so that no test downloads anything."""


def save_backbone(folder, kind="dinov2"):
    import torch
    import transformers

    torch.manual_seed(0)
    if kind == "dinov2":
        sizes = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2, "mlp_ratio": 1}
        network = transformers.Dinov2Model(transformers.Dinov2Config(image_size=224, patch_size=56, **sizes))
    else:
        sizes = {"embedding_size": 4, "hidden_sizes": [4, 4, 8, 16], "depths": [1] * 4}
        network = transformers.ResNetModel(transformers.ResNetConfig(layer_type="basic", **sizes))
    network.save_pretrained(folder)
    return str(folder)
