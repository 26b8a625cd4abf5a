"""Runs each fuzzer from a few seeds: for a number of runs with a fixed seed, or for a time."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools import deps, dlls

DATA = deps.ROOT / "tests/data"
# The sanitizer's own bookkeeping takes most of the first.
MEMORY_CAPS = ["-rss_limit_mb=1024", "-malloc_limit_mb=128"]
# Any user's file reaches the image reader in the service.
TIME_FACTORS = {"image": 6}


def seeds(name: str) -> list[bytes]:
    if name == "image":
        fatbins = [(DATA / f"fatbins/{stem}.fatbin").read_bytes() for stem in ("ptx75", "sm75_90_packed")]
        images = [dlls.dll(b"\0".join(fatbins)), dlls.dll(signed=True, twin=dlls.WRITABLE), dlls.dll(flags=0)]
        return [*images, *(path.read_bytes() for path in small_real_dlls())]
    if name == "doctor":
        records = b"Requires-Dist: triton~=3.2.0; os_name == 'posix'\nTag: cp39-abi3-win_amd64\n../a/b.pyd,,\n"
        return [records + b"home = ..\nversion = 3.9\n__version__ = '2.1'\ncuda = '11.8'", b'{"files": ["a.dll"]}']
    if name == "project":
        return [
            b"-r a.txt\n-e .[x]\ntorch==1.8+cu111 \\\n --hash=x\na[b] @ file:///c ; os_name == 'nt'\nsix=1.0=py_0",
            b"[project]\ndependencies = ['a>=1']\n[tool.poetry.dependencies]\nb = {version = '^1.2', extras = ['c']}",
            b"dependencies:\n  - python=3.8\n  - c::numpy>=1,<2\n  - pip:\n    - six\ninstall_requires=['a']",
            b"\x60\x00\x78\x01\x01\x04\x00\xfb\xff\x01\x01\x90\x39",
        ]
    pattern = {
        "explain": "kinds/*.log",
        "settings": "v1/*.toml",
        "ledger": "v1/[lh]*.jsonl",
        "health": "v3/*.json",
    }.get(name)
    if pattern:
        return [path.read_bytes() for path in sorted(DATA.glob(pattern))]
    return (DATA / "v1/requests.jsonl").read_bytes().splitlines()


def small_real_dlls() -> list[Path]:
    """They have the import, export and resource tables that ours lack."""
    return sorted((deps.need("windows-python") / "DLLs").glob("*.pyd"), key=lambda path: path.stat().st_size)[:2]


def fuzz(program: Path, runs_wanted: int | None, seconds: int) -> bool:
    name = program.name.removeprefix("fuzz_")
    seconds *= TIME_FACTORS.get(name, 1)
    limit = [f"-runs={runs_wanted}", "-seed=1455"] if runs_wanted else [f"-max_total_time={seconds}"]
    with tempfile.TemporaryDirectory() as corpus:
        for index, seed in enumerate(seeds(name)):
            Path(corpus, str(index)).write_bytes(seed)
        options = [*limit, "-timeout=20", *MEMORY_CAPS, f"-artifact_prefix={program}-"]
        result = subprocess.run([program, *options, corpus], capture_output=True, text=True, errors="replace")
    runs = re.search(r"Done (\d+) runs in (\d+) second", result.stderr)
    if result.returncode != 0 or not runs:
        print(f"{name}: FAILED\n{result.stderr[-4000:]}", flush=True)
        return False
    print(f"{name}: no finding in {runs[1]} runs, {runs[2]} s", flush=True)
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--seconds", type=int, default=600)
    parser.add_argument("--runs", type=int)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    arguments = parser.parse_args()
    programs = sorted(path for path in arguments.build.glob("fuzz_*") if "-" not in path.name)
    programs.sort(key=lambda program: program.name.removeprefix("fuzz_") not in TIME_FACTORS)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        results = list(pool.map(lambda program: fuzz(program, arguments.runs, arguments.seconds), programs))
    sys.exit(0 if results and all(results) else 1)


if __name__ == "__main__":
    main()
