"""Install what the studio needs into .venv, then start it. Options: --host, --port, --no-browser."""

import os
import signal
import subprocess
import sys

from environment import PYTHON, ROOT, prepare


def main() -> None:
    prepare("requirements.txt")
    command = [str(PYTHON), str(ROOT / "manage.py"), "start", *sys.argv[1:]]
    if os.name == "nt":
        # Windows cannot replace a process. Ctrl+C reaches the studio too, so this one only has to wait.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)  # noqa: S606


if __name__ == "__main__":
    main()
