"""Which device and precision Torch uses. Calling anything here loads Torch, so the web process never does."""

import sys
from contextlib import AbstractContextManager, nullcontext
from typing import Any


def torch_device() -> str:
    import torch

    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else "cpu"


def describe_device() -> str:
    import torch

    device = torch_device()
    return str(torch.cuda.get_device_name() if device == "cuda" else {"mps": "Apple's GPU", "cpu": "the CPU"}[device])


def torch_advice() -> str:
    import torch

    other = "the smaller CPU" if torch.version.cuda else "a CUDA"
    return (
        f"Torch {torch.__version__} will use {describe_device()}. For {other} build, take the pip command from\n"
        f"https://pytorch.org/get-started/locally/ and run it with --force-reinstall through {sys.executable} -m pip"
    )


def half_precision(device: str, *, training: bool = False) -> Any:
    """The 16-bit Torch type that is faster than 32 bits on `device`, or None.

    Training takes only bfloat16, since float16's gradients underflow unless they are scaled.
    """
    import torch

    if device == "cpu":
        # Elsewhere bfloat16 is emulated, at several times the cost.
        features = torch.cpu.get_capabilities()
        return torch.bfloat16 if features.get("avx512_bf16") or features.get("amx_bf16") else None
    if not training:
        return torch.float16
    return torch.bfloat16 if device == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False) else None


def fast_precision(device: str, *, training: bool = False) -> AbstractContextManager[Any]:
    """A context in which networks run in half precision, where that is faster."""
    import torch

    half = half_precision(device, training=training)
    return torch.autocast(device, half) if half else nullcontext()
