"""The checkout's virtual environment. Only the standard library may be used here."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install_when_changed(command: list[str], stamp: Path, *sources: str) -> None:
    """Run an installer unless it has already succeeded for these files as they are now."""
    digest = hashlib.sha256(b"".join((ROOT / source).read_bytes() for source in sources)).hexdigest()
    if stamp.exists() and stamp.read_text() == digest:
        return
    print(f"Installing from {sources[0]}. The first time takes a few minutes.", flush=True)
    if subprocess.call(command, cwd=ROOT):
        sys.exit(f"Could not install from {sources[0]}. The cause is above; run this again once it is mended.")
    stamp.write_text(digest)


def prepare(*requirements: str) -> None:
    """Make .venv and install the first requirements file. Any others are files that it includes."""
    if sys.version_info < (3, 11):  # noqa: UP036 (this runs on whichever Python the user has)
        sys.exit("Anime Studio needs Python 3.11 or later.")
    if not any(PYTHON.parent.glob("pip*")):
        try:
            venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
        except subprocess.CalledProcessError:
            sys.exit("Could not create .venv. On Debian or Ubuntu, install the package python3-venv.")
    pip = [str(PYTHON), "-m", "pip", "install", "--disable-pip-version-check", "-r", requirements[0]]
    install_when_changed(pip, VENV / f"{requirements[0]}.installed", *requirements)
