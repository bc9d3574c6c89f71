"""The `animestudio` command, which `manage.py` also runs."""

import atexit
import gc
import io
import os
import sys
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.core.management import execute_from_command_line
from platformdirs import user_cache_path

from animestudio.refusals import RefusedError

VERSION = "0.1.0"

# Written out, since asking each command for its help would load every engine.
OVERVIEW = """\
Usage: {program} COMMAND [options]

The studio
  start           Start the studio, and open it in a browser
  worker          Run jobs for a studio whose web server is elsewhere
  backup          Write the whole studio to one file
  restore         Put a backup into an empty studio
  sweep           Delete what has expired and what nothing needs
  changepassword  Give someone a new password
  fetch_models    Fetch the pretrained models, for machines with no internet

On files, with no studio running
  inbetween       Draw the in-betweens of two keys
  inbetween_cut   In-between a whole cut
  finetune_film   Fine-tune FILM on your own footage
  train_film      Train FILM on generated drawings
  tags_train      Train a tagger on tagged pictures
  tags_predict    Score pictures with a trained tagger
  pose_search     Find the nearest poses in a library

"{program} COMMAND --help" lists a command's options, and "{program} --version" gives the version.
"""


def main() -> None:
    program = "manage.py" if Path(sys.argv[0]).name == "manage.py" else "animestudio"
    match sys.argv[1:]:
        case [] | ["help" | "--help" | "-h"]:
            sys.stdout.write(OVERVIEW.format(program=program))
        case ["--version" | "version"]:
            sys.stdout.write(f"Anime Studio {VERSION}\n")
        case arguments:
            _prepare()
            try:
                execute_from_command_line([program, *arguments])
            except RefusedError as error:
                sys.exit(f"CommandError: {error}")


def _prepare() -> None:
    """Through the environment where it can, so that the workers inherit it."""
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "animestudio.settings")
    # Idle BLAS threads spin for a long while by default, on the cores that the engine needs.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")
    # What Apple's GPU cannot do then runs on the CPU, and does not fail.
    os.environ.setdefault("PYTORCH_ENABLE_MPS_FALLBACK", "1")
    # On Windows a pipe or a log has the region's code page, which may lack a file name's letters.
    os.environ.setdefault("PYTHONIOENCODING", ":backslashreplace")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if "NUMBA_CACHE_DIR" not in os.environ and (cache := _compiled_code_folder()):
        os.environ["NUMBA_CACHE_DIR"] = str(cache)
    # Loading the libraries makes many objects that live to the end, and looking through them finds no garbage.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def _compiled_code_folder() -> Path | None:
    """None leaves it beside a checkout's source. An installation may be read-only, and a service may have no home."""
    package = Path(__file__).resolve().parent
    if package != settings.ASSETS_DIR and os.access(package, os.W_OK):
        return None
    for top, folder in ((user_cache_path("animestudio", appauthor=False), "numba"), (settings.HOME, "cache/numba")):
        with suppress(OSError):
            top.mkdir(mode=0o700, parents=True, exist_ok=True)
            if os.access(top, os.W_OK):
                return Path(top, folder)
    return None
