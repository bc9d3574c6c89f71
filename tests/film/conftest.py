import pytest

from interp.film import weights
from tests.film.reels import tiny_network, write_shots


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """The file of a model that is quick, and draws nonsense."""
    path = tmp_path_factory.mktemp("model") / "tiny.safetensors"
    weights.save(tiny_network(), path)
    return path


@pytest.fixture(scope="session")
def shots(tmp_path_factory):
    """A folder of two shots, with two triplets and one."""
    return write_shots(tmp_path_factory.mktemp("footage") / "reel")


@pytest.fixture(autouse=True)
def _few_parts_and_one_thread(monkeypatch):
    import torch

    from interp.film import tuning

    monkeypatch.setattr(tuning, "PUPPET_PARTS", 2)
    monkeypatch.setattr(tuning, "CHECKS", 2)
    monkeypatch.setattr(tuning, "CHECK_COST", 1)
    # Threads that wait for each other are very slow on a busy machine.
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)
