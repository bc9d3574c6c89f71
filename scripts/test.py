"""Install the development tools, then run lint, types and every test. With arguments, run only pytest with them.

`--services` adds the tests that start PostgreSQL, Redis and an S3 server on loopback.
"""

import os
import shutil
import subprocess
import sys

from environment import PYTHON, ROOT, install_when_changed, prepare


def main() -> None:
    prepare("requirements-dev.txt", "requirements.txt", "requirements-servers.txt", "requirements-onnx.txt")
    python = [str(PYTHON), "-m"]
    if set(sys.argv[1:]) - {"--services"}:
        sys.exit(subprocess.call([*python, "pytest", *sys.argv[1:]], cwd=ROOT))

    npm = shutil.which("npm") or sys.exit("Install Node.js 20 or later, with npm, to check the JavaScript.")
    install_when_changed([npm, "ci", "--no-audit", "--no-fund"], ROOT / "node_modules/.installed", "package-lock.json")

    checks = {
        "ruff": [*python, "ruff", "check"],
        "formatting": [*python, "ruff", "format", "--check"],
        "imports": [os.fspath(PYTHON.with_name("lint-imports"))],
        "mypy": [*python, "mypy"],
        "eslint": [npm, "run", "--silent", "lint"],
        "tsc": [npm, "run", "--silent", "types"],
        "pytest": [*python, "pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile", *sys.argv[1:]],
    }
    failed = []
    for name, command in checks.items():
        print(f"\n== {name}", flush=True)
        if subprocess.call(command, cwd=ROOT):
            failed.append(name)
    if failed:
        sys.exit(f"\nFailed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
