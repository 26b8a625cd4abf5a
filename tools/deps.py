"""Fetches and builds the pinned dependencies, once, into a cache outside the checkout.

`python -m tools.deps NAME` prints the folder that holds NAME.
"""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("NVPE_CACHE") or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "nvpe")

CONDA = {
    "headers": (
        "linux-64",
        [
            "libboost-headers=1.91.0",
            "spdlog=1.17.0",
            "fmt=12.1.0",
            "toml11=4.4.0",
            "rapidjson=1.1.0.post20250205",
            "inja=3.5.0",
            "nlohmann_json=3.12.0",
            "cli11=2.7.2",
        ],
    ),
    # Debian's msitools 0.101 silently miscompiles rollback actions and expandable values.
    "msitools": ("linux-64", ["msitools=0.106"]),
    "lief-current": ("linux-64", ["liblief=0.17.6"]),
    "actionlint": ("linux-64", ["actionlint=1.7.12"]),
    # Since 21 it passes over the libraries' headers, which took nearly all of its time.
    "clang-tidy": ("linux-64", ["clang-tools=22.1", "clang-22=22.1"]),
    "powershell": ("linux-64", ["powershell=7.5"]),
    "windows-python": ("win-64", ["python=3.9.23", "pip=25.2"]),
    "windows-python-3.10": ("win-64", ["python=3.10.21", "pip=25.2"]),
    "windows-python-3.12": ("win-64", ["python=3.12.14", "pip=25.2"]),
    "windows-conda": ("win-64", ["conda=26.1.1", "micromamba=2.9.0", "python=3.14.6"]),
}

WINDOWS_WHEEL = [
    "--platform",
    "win_amd64",
    "--only-binary",
    ":all:",
    "--python-version",
    "3.9",
]
PYPI = {
    "lief-source": (
        "lief==0.12.3 --hash=sha256:62e81d2f1a827d43152aed12446a604627e8833493a51dca027026eed0ce7128",
        ["--no-binary", ":all:", "--no-build-isolation"],
    ),
    "defective-wheel": (
        "ctranslate2==2.24.0 --hash=sha256:0ce7468ca3d47454b5058c26f569a90d8dcc9504f2535c440d47a2ffb6ffa4b8",
        WINDOWS_WHEEL,
    ),
    "h5py-wheel": (
        "h5py==3.10.0 --hash=sha256:ae2f0201c950059676455daf92700eeb57dcf5caaf71b9e1328e6e6593601770",
        WINDOWS_WHEEL,
    ),
    "numpy-1-wheel": (
        "numpy==1.26.4 --hash=sha256:3373d5d70a5fe74a2c1bb6d2cfd9609ecf686d47a2d7b1d37a8f3b6bf6003aea",
        WINDOWS_WHEEL,
    ),
    "numpy-2-wheel": (
        "numpy==2.0.2 --hash=sha256:a3f4ab0caa7f053f6797fcd4e1e25caee367db3112ef2b6ef82d749530768c73",
        WINDOWS_WHEEL,
    ),
    "uv-wheel": (
        "uv==0.13.15 --hash=sha256:6183584b554ee33119f58fde4fb7b30bbabc31515a8b4f6bcc7933dc9810c97b",
        WINDOWS_WHEEL,
    ),
}

PROMETHEUS = ["prometheus", "prometheus-node-exporter"]

LIEF_OPTIONS = [
    *(
        f"-DLIEF_{part}=OFF"
        for part in "ELF MACHO DEX ART ENABLE_JSON C_API EXAMPLES LOGGING LOGGING_DEBUG USE_CCACHE".split()
    ),
    "-DCMAKE_BUILD_TYPE=MinSizeRel",
    "-DCMAKE_UNITY_BUILD=ON",
    "-DCMAKE_UNITY_BUILD_BATCH_SIZE=40",
    # LIEF carries an older spdlog. Under its own name it cannot collide with ours.
    "-DCMAKE_CXX_FLAGS=-Dspdlog=lief_spdlog -ffunction-sections -fdata-sections -w",
    "-DCMAKE_C_FLAGS=-ffunction-sections -fdata-sections -w",
]
LIEF_TARGETS = {
    "lief-linux": [],
    "lief-windows": ["--toolchain", str(ROOT / "cmake/mingw-w64.cmake")],
    "lief-sanitized": [
        "-DNVPE_SANITIZE=ON",
        "-DCMAKE_C_COMPILER=clang-19",
        "-DCMAKE_CXX_COMPILER=clang++-19",
        "-DCMAKE_C_FLAGS_MINSIZEREL=-O0",
        "-DCMAKE_CXX_FLAGS_MINSIZEREL=-O0 -DNDEBUG",
    ],
}


def cached(name: str, recipe: object, make: Callable[[Path], None]) -> Path:
    """The folder for this recipe. A changed pin gets a new folder, an interrupted one is redone."""
    folder = CACHE / f"{name}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:10]}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / ".complete").exists():
            print(f"==> Setting up {name} (once) in {folder}", file=sys.stderr, flush=True)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            make(folder)
            (folder / ".complete").touch()
    return folder


def run(*command: str | Path) -> None:
    subprocess.run(command, check=True, stdout=sys.stderr)


async def install_conda(platform: str, specs: list[str], prefix: Path, forced: str = "") -> None:
    """`forced`, such as "jinja2=2.11.3", replaces that package with no regard for dependencies."""
    import rattler

    system, version = ("__win", "10") if platform == "win-64" else ("__glibc", "2.36")
    provided = [
        rattler.GenericVirtualPackage(rattler.PackageName(name), rattler.Version(number), rattler.BuildString("0"))
        for name, number in [(system, version)] + ([] if platform == "win-64" else [("__unix", "0"), ("__linux", "5")])
    ]
    target = rattler.Platform(platform)
    records = await rattler.solve(["conda-forge"], specs, platforms=[target, "noarch"], virtual_packages=provided)
    if forced:
        found = await rattler.Gateway().query(["conda-forge"], [target, "noarch"], [forced], recursive=False)
        other = next(record for subdir in found for record in subdir)
        records = [other if record.name == other.name else record for record in records]
    await rattler.install(
        records,
        prefix,
        platform=target,
        cache_dir=CACHE / "conda",
        show_progress=False,
    )
    # conda asks WMI for the Windows version, and Wine's answer crashes it.
    (prefix / "DLLs/_wmi.pyd").unlink(missing_ok=True)


def install_conda_apart(name: str, prefix: Path) -> None:
    """py-rattler's threads can crash an interpreter that shuts down, so this one ends without doing that."""
    call = f"deps.install_conda(*deps.CONDA[{name!r}], pathlib.Path({str(prefix)!r}))"
    script = f"import asyncio, os, pathlib; from tools import deps; asyncio.run({call}); os._exit(0)"
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True, stdout=sys.stderr)


def download(requirement: str, options: list[str], folder: Path) -> None:
    pins = folder / "requirements.txt"
    pins.write_text(requirement + "\n")
    run(
        sys.executable,
        "-m",
        "pip",
        "download",
        "--no-deps",
        "--require-hashes",
        *options,
        "-r",
        pins,
        "-d",
        folder,
    )


def unpack_prometheus(folder: Path) -> None:
    """Unpacked, not installed: Debian's packages would start daemons that listen on the network."""
    subprocess.run(["apt-get", "download", *PROMETHEUS], cwd=folder, check=True, stdout=sys.stderr)
    for package in folder.glob("*.deb"):
        run("dpkg", "--extract", package, folder)


def build_lief(options: list[str], prefix: Path) -> None:
    with tempfile.TemporaryDirectory() as work:
        with zipfile.ZipFile(next(need("lief-source").glob("*.zip"))) as archive:
            archive.extractall(work)
        source, build = next(Path(work).iterdir()), Path(work) / "build"
        hook = f"-DCMAKE_PROJECT_LIEF_INCLUDE={ROOT / 'cmake/lief.cmake'}"
        run(
            "cmake",
            "-Wno-dev",
            "-GNinja",
            "-S",
            source,
            "-B",
            build,
            hook,
            *LIEF_OPTIONS,
            *options,
        )
        run("cmake", "--build", build)
        run("cmake", "--install", build, "--prefix", prefix)
        shutil.copy(source / "LICENSE", prefix / "LICENSE")


def windows_packages(requirements: str, python: str, processor: str = "x86_64") -> Path:
    """A site-packages folder as an install on Windows would leave it, with the releases of one fixed day."""
    options = [
        "--python-platform",
        f"{processor}-pc-windows-msvc",
        "--python-version",
        python,
        "--only-binary",
        ":all:",
    ]
    options += ["--exclude-newer", "2026-12-24", "--system-certs", "--python", sys.executable, "--quiet"]
    install = [
        sys.executable,
        "-m",
        "uv",
        "--cache-dir",
        str(CACHE / "uv"),
        "pip",
        "install",
        *options,
        *requirements.split(),
    ]
    return cached("packages", (requirements, python, processor), lambda folder: run(*install, "--target", folder))


def need(name: str) -> Path:
    if name in CONDA:
        return cached(name, CONDA[name], lambda folder: install_conda_apart(name, folder))
    if name == "prometheus":
        return cached(name, PROMETHEUS, unpack_prometheus)
    if name in PYPI:
        return cached(name, PYPI[name], lambda folder: download(*PYPI[name], folder))
    hooks = [(ROOT / "cmake" / file).read_text() for file in ("lief.cmake", "hardening.cmake")]
    options = [option.replace(str(ROOT), "") for option in LIEF_OPTIONS + LIEF_TARGETS[name]]
    return cached(name, (PYPI["lief-source"], options, hooks), lambda folder: build_lief(LIEF_TARGETS[name], folder))


if __name__ == "__main__":
    print(need(sys.argv[1]))
