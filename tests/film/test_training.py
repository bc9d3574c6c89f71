import io
from contextlib import closing
from itertools import islice

import numpy as np
import pytest
import torch
from django.core.management import CommandError, call_command

from interp.film import generated, weights
from interp.film.examples import Example
from interp.film.losses import Judge, batch_of, flow_error
from interp.film.network import pull
from interp.film.report import Report
from interp.film.training import Plan, Trainer
from tests.film.reels import ball, tiny_network, write_frames

EXAMPLE = Example(np.stack([ball(x)[..., :3] for x in (80, 82, 88)]), 0.25)


def balls(step, rng, count, size, device):
    return batch_of([EXAMPLE.crop(rng, size) for _ in range(count)], device)


def puppets(count):
    torch.manual_seed(0)
    return generated.with_puppets(balls(0, np.random.default_rng(0), 1, 64, "cpu"), generated.make_bank(4, 0), count)


def test_a_puppets_flow_leads_to_both_keys():
    batch = puppets(8)
    truth = batch.frames[1, :8]
    for key, flow in zip(batch.frames[::2, :8], batch.flow, strict=True):
        moved, unmoved = (((frame - truth).abs() * batch.known).sum() for frame in (pull(key, flow), key))
        assert moved < 0.7 * unmoved


def test_the_true_flow_has_the_least_error():
    batch = puppets(3)
    shares = torch.stack([batch.t, 1 - batch.t])[:, :3, None, None, None]
    true = torch.nn.functional.pad(batch.flow / shares, (0, 0, 0, 0, 0, 0, 0, 1)).flatten(0, 1)
    assert flow_error([true], batch) < 0.01 < flow_error([0.7 * true], batch) < flow_error([-true], batch)


def test_a_reversed_crop_reverses_its_time():
    crops = [EXAMPLE.crop(np.random.default_rng(seed), 160) for seed in range(12)]
    assert {crop.t for crop in crops} == {0.25, 0.75}
    for crop in crops:
        first, truth, last = crop.frames.astype(float)
        assert (np.abs(truth - first).sum() < np.abs(truth - last).sum()) == (crop.t < 0.5)


def test_the_perceptual_and_gram_losses_see_a_ghost(tmp_path):
    from transformers import ResNetConfig, ResNetModel

    torch.manual_seed(0)
    ResNetModel(ResNetConfig(embedding_size=8, hidden_sizes=[8, 8], depths=[1, 1])).save_pretrained(tmp_path)
    judge, (first, truth, last) = Judge(str(tmp_path), "cpu"), batch_of([EXAMPLE], "cpu").frames
    assert judge(truth, truth) == {"perceptual": 0, "gram": 0}
    ghost = ((first + last) / 2).requires_grad_()
    for loss in judge(ghost, truth).values():
        assert torch.autograd.grad(loss, ghost, retain_graph=True)[0].abs().sum() > 0
    (tmp_path / "model.safetensors").unlink()
    with pytest.raises(weights.ModelError, match="L1 loss alone"):
        Judge(str(tmp_path), "cpu")


def test_it_learns_and_a_stopped_run_ends_where_an_unbroken_one_does(tmp_path):
    plan = Plan(10, rate=0.4, batch=1, crop=64)
    whole = Trainer(tiny_network(), plan, tmp_path / "whole")
    losses = [step["l1"] for step in whole.run(balls)]
    assert losses[-1] < 0.7 * losses[0]
    with closing(Trainer(tiny_network(), plan, tmp_path / "broken").run(balls)) as steps:
        assert len(list(islice(steps, 4))) == 4
    resumed = Trainer(tiny_network(seed=1), plan, tmp_path / "broken")
    assert [step["l1"] for step in resumed.run(balls)] == losses[4:]
    with pytest.raises(weights.ModelError, match="another model"):
        Trainer(weights.load(weights.BUNDLED), plan, tmp_path / "broken")


def test_the_command_trains_on_generated_drawings(tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(generated, "CANVAS", 160)
    art = write_frames(tmp_path / "art", [np.kron(ball(80)[28:100, 44:116], np.ones((2, 2, 1), np.uint8))])
    (art / "notes.txt").write_text("no picture")
    assert len(generated.make_bank(3, 0, art)) == 4
    words = ["--start", tiny, "--steps", 1, "--parts", 3, "--batch", 2, "--crop", 64, "--l1-only"]
    call_command("train_film", "--out", tmp_path / "run", *map(str, words), stdout=io.StringIO())
    assert weights.widths_of(tmp_path / "run/model.safetensors") == weights.widths_of(tiny)
    assert weights.digest_of(tmp_path / "run/model.safetensors") != weights.digest_of(tiny)


def test_the_command_fine_tunes_and_resumes_only_on_request(tiny, shots, tmp_path):
    words, out = ["--out", str(tmp_path), "--start", str(tiny), "--l1-only"], io.StringIO()
    call_command("finetune_film", shots, *words, "--steps", "1", stdout=out)
    assert "3 triplets from 2 shots, 1 held aside" in out.getvalue()
    with pytest.raises(CommandError, match="--resume"):
        call_command("finetune_film", shots, *words)
    call_command("finetune_film", *words, "--steps", "2", "--resume", stdout=out)
    assert [check["step"] for check in Report.load(tmp_path).checks] == [0, 1, 2]
    with pytest.raises(CommandError, match="nowhere cannot be opened"):
        call_command("finetune_film", "nowhere", "--out", tmp_path / "other", "--l1-only")
