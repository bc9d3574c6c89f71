"""Fine-tune a model on footage. The page's job and the command both come here. Importing this loads Torch."""

from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path
from statistics import fmean

import numpy as np
from filelock import FileLock
from numpy.random import Generator

from animestudio.archives import Source
from animestudio.files import write_whole
from animestudio.pictures.alpha import covered, on_white
from animestudio.pictures.writer import png_bytes
from interp.engine.drawing import KeysError
from interp.engine.keys import make_sheets
from interp.engine.motion import Motion
from interp.film import frames, weights
from interp.film.clips import FootageError
from interp.film.dataset import Dataset, Progress, make_dataset, triplet_path
from interp.film.examples import Example, bent_examples
from interp.film.generated import make_bank, with_puppets
from interp.film.inference import guess
from interp.film.losses import Batch, batch_of
from interp.film.report import SHOWN, Report, sample_path
from interp.film.training import MODEL, Plan, Trainer
from interp.film.triplets import lines_apart, lines_of

RATE = 4e-4
STEPS_A_TRIPLET = 50  # Beyond this a model learns its triplets by heart.
PUPPET_PARTS = 200
CHECKED = 8  # held triplets
CHECKS = 8  # in a run, after the one before it
CHECK_COST = 20  # steps that take about as long as a check
LOSS_POINTS = 100


def fine_tune(
    sources: Iterable[Source],
    folder: Path,
    start: Path,
    progress: Progress,
    *,
    minutes: float,
    steps: int | None = None,
    judge: str | None = weights.JUDGE,
) -> Path:
    """Train on from the model `start`, and return the new one. A run that `folder` already holds is taken up again.

    `progress` may raise to stop the run. Raises FootageError, ArchiveError, PictureError or ModelError.
    """
    network = weights.load(start)
    folder.mkdir(parents=True, exist_ok=True)
    # A cancelled job may still be saving when it is resumed.
    with FileLock(folder / "lock"):
        dataset, report = Dataset.load(folder) or make_dataset(sources, folder, progress), Report.load(folder)
        report.counts = dataset.counts
        report.save(folder)
        progress(0, "Drawing the held shots")
        plan = Plan(steps or STEPS_A_TRIPLET * len(dataset.training), minutes, RATE, judge=judge)
        trainer, held = Trainer(network, plan, folder), Held(folder, dataset)
        # After a crash the report can be ahead of the checkpoint.
        report.losses, report.checks = (
            [point for point in points if point["step"] <= trainer.step] for points in (report.losses, report.checks)
        )
        if not report.checks:
            held.check(start, 0, report)
        _train(trainer, Footage(folder, dataset), held, report, progress)
    return folder / MODEL


class Footage:
    """Batches for training. Each triplet's keys are bent by the mesh when it is first picked."""

    def __init__(self, folder: Path, dataset: Dataset) -> None:
        self.folder, self.numbers, self.bank = folder, dataset.training, make_bank(PUPPET_PARTS, 0)

    def __call__(self, step: int, rng: Generator, count: int, size: int, device: str) -> Batch:
        # Matching a triplet costs about a step. Taking them in slowly keeps a short run from being all matching.
        order = np.random.default_rng(0).permutation(self.numbers)[: 8 + step // 3]
        # Footage says nothing of the flow, which would drift into crumpling without some puppets.
        puppets = max(1, count // 3)
        crops = [self._bent(number).crop(rng, size) for number in rng.choice(order, count - puppets)]
        return with_puppets(batch_of(crops, device), self.bank, puppets)

    def _bent(self, number: int) -> Example:
        plain = triplet_path(self.folder, number)
        path = plain.with_suffix(".bent")
        if not path.exists():
            (first, truth, last), t = Example.load(plain)
            try:
                bent_examples(first, last, [(t, truth)])[0].save(path)
            except KeysError:
                Example(np.stack([on_white(covered(frame)) for frame in (first, truth, last)]), t).save(path)
        return Example.load(path)


class Held:
    """Triplets of the held shots, drawn as the editor would draw them."""

    def __init__(self, folder: Path, dataset: Dataset) -> None:
        self.folder, self.triplets = folder, []
        for number in dataset.held[:CHECKED]:
            first, truth, last = Example.load(triplet_path(folder, number)).frames
            with suppress(KeysError):
                self.triplets.append((Motion(make_sheets((first, last), ("first", "last"))), first, truth, last))
        if not self.triplets:
            raise FootageError("The shots that were held aside have nothing drawn in them. Add more footage.")
        sample_path(folder, 0, "").parent.mkdir(exist_ok=True)

    def check(self, model: Path, step: int, report: Report) -> None:
        lines, errors = [], []
        for number, (motion, first, truth, last) in enumerate(self.triplets):
            poses = frames.poses_at(motion, 0.5)
            frame = frames.draw(motion, poses, model)
            pictures = (frame, truth, motion.draw(poses.first), motion.draw(poses.last))
            ours, true, early, late = (on_white(covered(picture)) for picture in pictures)
            lines.append(lines_apart(lines_of(ours), lines_of(true)))
            errors.append(float(np.abs(guess(model, early, late, 0.5)[0] / 255 - true / 255).mean()))
            views = {"after": frame} | ({} if step else {"before": frame, "first": first, "truth": truth, "last": last})
            for view, pixels in views.items() if number < SHOWN else ():
                write_whole(sample_path(self.folder, number, view), png_bytes(pixels))
        report.checks.append({"step": step, "line": fmean(lines), "l1": fmean(errors)})
        report.samples = min(SHOWN, len(self.triplets))
        report.save(self.folder)


def _train(trainer: Trainer, footage: Footage, held: Held, report: Report, progress: Progress) -> None:
    recent: list[dict[str, float]] = []
    before = trainer.progress

    def passed(marks: int) -> bool:
        return int(trainer.progress * marks) > int(before * marks)

    progress(before, "Training")
    with closing(trainer.run(footage)) as steps:
        for losses in steps:
            recent += [losses] if np.isfinite(list(losses.values())).all() else []
            if recent and (len(recent) >= 500 or (passed(LOSS_POINTS) and len(recent) >= 5) or trainer.progress == 1):
                report.losses.append({"step": trainer.step} | {name: fmean(x[name] for x in recent) for name in losses})
                report.save(held.folder)
                recent.clear()
            if trainer.progress == 1 or (passed(CHECKS) and trainer.step >= report.checks[-1]["step"] + CHECK_COST):
                trainer.save()
                held.check(held.folder / MODEL, trainer.step, report)
            before = trainer.progress
            progress(before, "Training")
