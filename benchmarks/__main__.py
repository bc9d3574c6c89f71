"""`python -m benchmarks`, and its sub-commands."""

import importlib
import os
import sys

OTHERS = {
    "faults": "benchmarks.faults",
    "load": "benchmarks.load",
    "tagger": "benchmarks.quality.tagger",
    "poses": "benchmarks.quality.poses",
    "film": "benchmarks.quality.film",
}

if __name__ == "__main__":
    # As in an installed studio: idle BLAS threads do not spin, and commands start from bytecode.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    words = sys.argv[1:]
    module = OTHERS[words.pop(0)] if words and words[0] in OTHERS else "benchmarks.speed"
    sys.exit(importlib.import_module(module).main(words))
