"""Which device Torch uses. Calling anything here loads Torch, so the web process never does."""

import sys


def torch_device() -> str:
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def report_device() -> None:
    import torch

    device = torch_device()
    name = torch.cuda.get_device_name() if device == "cuda" else {"mps": "Apple's GPU", "cpu": "the CPU"}[device]
    other = "the smaller CPU" if torch.version.cuda else "a CUDA"
    sys.stdout.write(
        f"Torch {torch.__version__} will use {name}. For {other} build, take the pip command from\n"
        f"https://pytorch.org/get-started/locally/ and run it with --force-reinstall through {sys.executable} -m pip\n"
    )
    sys.stdout.flush()
