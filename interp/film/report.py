"""How a fine-tuning run is going, as a file that a page can read while the run writes it."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

from animestudio.files import write_whole

NAME = "report.json"
SHOWN = 4  # held triplets whose frames are kept as samples
VIEWS = ("first", "last", "truth", "before", "after")


@dataclass
class Report:
    counts: dict[str, int] = field(default_factory=dict)  # of the footage
    losses: list[dict[str, float]] = field(default_factory=list)  # "step", and each loss's mean since the last entry
    # "step", and on the held shots "line" (pixels from the true lines) and "l1". The first is from before training.
    checks: list[dict[str, float]] = field(default_factory=list)
    samples: int = 0
    version: int = 1

    @staticmethod
    def load(folder: Path) -> "Report":
        return Report(**json.loads((folder / NAME).read_text())) if (folder / NAME).exists() else Report()

    def save(self, folder: Path) -> None:
        write_whole(folder / NAME, self.as_json())

    def as_json(self) -> bytes:
        return json.dumps(asdict(self)).encode()


def sample_path(folder: Path, number: int, view: str) -> Path:
    return folder / "samples" / f"{number + 1}-{view}.png"
