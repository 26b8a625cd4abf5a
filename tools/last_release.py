"""Builds the last release from git, once. `python -m tools.last_release` prints the folder that holds it."""

import shutil
import subprocess
import tempfile
from pathlib import Path

from tools import deps

VERSION = "2.0.0"
COMMIT = "203964b"


def build_release(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as work:
        archive = subprocess.run(["git", "archive", COMMIT], cwd=deps.ROOT, stdout=subprocess.PIPE, check=True).stdout
        subprocess.run(["tar", "--extract", "--directory", work], input=archive, check=True)
        deps.run(Path(work, "dev"), "build")
        for name in ("nvpe.msi", "nvpectl.exe", "nvpesvc.exe"):
            shutil.copy(Path(work, "build/windows", name), folder)


def last_release() -> Path:
    return deps.cached("release", COMMIT, build_release)


if __name__ == "__main__":
    print(last_release())
