"""A throwaway Wine prefix that cannot see the host's files."""

import contextlib
import json
import os
import re
import select
import shutil
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from types import TracebackType
from typing import Any, Self, TypeVar

from tools import deps

BUILD = deps.ROOT / "build"
VERSION: str = re.findall(r"project\(nvpe VERSION (\S+)", (deps.ROOT / "CMakeLists.txt").read_text())[0]
# Below the Windows folder, where discovery does not look.
TOOLS = r"C:\windows\tools"
PYTHON = rf"{TOOLS}\python\python.exe"
PROBE = rf"{TOOLS}\probe.exe"
INSTALLED = r"C:\Program Files\nvpe"

# Wine's page file is a stand-in of 77 MB, for which `status` would report a fault.
PAGE_FILE = r"""
[System\\CurrentControlSet\\Control\\Session Manager\\Memory Management]
"ExistingPageFiles"=str(7):"\\??\\C:\\pagefile.sys\0"
"PagingFiles"=str(7):"C:\\pagefile.sys 1024 16384\0"
"""

T = TypeVar("T")


def wait_until(condition: Callable[[], T], seconds: float = 30, interval: float = 0.05) -> T:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"still not so after {seconds} s")
        time.sleep(interval)
    return result


def read_until_exit(process: subprocess.Popen[str]) -> list[str]:
    """Not until the pipes close: a Wine daemon that the process started keeps them open."""
    assert process.stdout and process.stderr
    if process.stdin:
        process.stdin.close()
    received = {stream.fileno(): b"" for stream in (process.stdout, process.stderr)}
    still_open = list(received)
    while still_open:
        has_exited = process.poll() is not None
        ready = select.select(still_open, [], [], 0 if has_exited else 0.1)[0]
        if has_exited and not ready:
            break
        for stream in ready:
            received[stream] += (piece := os.read(stream, 65536))
            if not piece:
                still_open.remove(stream)
    return [data.decode(errors="replace").replace("\r\n", "\n") for data in received.values()]


def wine_environment(prefix: Path) -> dict[str, str]:
    kept = {name: os.environ[name] for name in ("PATH", "HOME", "USER", "XDG_RUNTIME_DIR") if name in os.environ}
    return kept | {
        "WINEPREFIX": str(prefix),
        "WINEDEBUG": "-all",
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
        "LC_ALL": "C.UTF-8",
    }


def make_template(prefix: Path) -> None:
    # While it first boots, a prefix starts no service.
    for command in (["wine", "wineboot", "-i"], ["wine", "winecfg", "-v", "win10"], ["wineserver", "-w"]):
        subprocess.run(
            command, env=wine_environment(prefix), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True
        )
    for link in [*(prefix / "dosdevices").iterdir(), *(prefix / "drive_c/users").rglob("*")]:
        if link.is_symlink() and link.name != "c:":
            link.unlink()


class Prefix:
    def __init__(self, programs: Path = BUILD / "windows") -> None:
        version = subprocess.run(["wine", "--version"], capture_output=True, text=True, check=True).stdout
        template = deps.cached("wine-prefix", version, make_template)
        self.folder = Path(tempfile.mkdtemp(prefix="nvpe-wine-"))
        subprocess.run(["cp", "-a", "--reflink=auto", f"{template}/.", self.folder], check=True)
        with (self.folder / "system.reg").open("a") as registry:
            registry.write(PAGE_FILE)
        self.environment = wine_environment(self.folder)
        self.trace = self.folder / "trace.log"
        self.path(TOOLS).mkdir()
        self.path(TOOLS + r"\python").symlink_to(deps.need("windows-python"))
        for program in programs.glob("*.exe"):
            shutil.copy(program, self.path(TOOLS))
        (self.folder / "drive_d").mkdir()
        (self.folder / "dosdevices/d:").symlink_to("../drive_d")
        subprocess.run(["wineserver", "-p"], env=self.environment, stdout=subprocess.DEVNULL, check=True)
        # Wine stores no events. Services inherit this first command's tracing, and its output file.
        with self.trace.open("ab") as trace:
            tracing = self.environment | {"WINEDEBUG": "-all,+eventlog,fixme+advapi"}
            subprocess.run(["wine", "cmd", "/c", "exit"], env=tracing, stdout=trace, stderr=trace, cwd=self.path("C:"))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: object, traceback: TracebackType | None) -> None:
        for option in ("-k", "-w"):
            subprocess.run(["wineserver", option], env=self.environment, check=False)
        shutil.rmtree(self.folder)

    def path(self, windows_path: str) -> Path:
        return self.folder / f"drive_{windows_path[0].lower()}" / windows_path[3:].replace("\\", "/")

    def put(self, windows_path: str, data: bytes) -> Path:
        """Writes from Linux, which can outrun a watch: for files that are there before the service looks."""
        path = self.path(windows_path)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return path

    def start(self, *command: str, variables: dict[str, str] | None = None, **options: Any) -> subprocess.Popen[str]:
        streams: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        return subprocess.Popen(
            ["wine", *command],
            env=self.environment | (variables or {}),
            cwd=self.path("C:"),
            encoding="utf-8",
            errors="replace",
            **streams | options,
        )

    def run(self, *command: str, check: bool = False, **options: Any) -> subprocess.CompletedProcess[str]:
        with self.start(*command, **options) as process:
            output, errors = read_until_exit(process)
        if check and process.returncode != 0:
            raise RuntimeError(f"{command} ended with {process.returncode}:\n{output}\n{errors}")
        return subprocess.CompletedProcess(command, process.returncode, output, errors)

    def msiexec(self, action: str, package: Path, **properties: str) -> tuple[int, str]:
        """Returns the exit code, modulo 256, and the log."""
        shutil.copy(package, self.path(TOOLS))
        settings = " ".join(f'{name}="{value}"' for name, value in properties.items())
        line = rf"msiexec {action} {TOOLS}\{package.name} /qn /l*v {TOOLS}\msi.log {settings}"
        self.path(rf"{TOOLS}\msi.log").unlink(missing_ok=True)
        # Wine would quote each argument whole, and msiexec wants NAME="value".
        code = self.run(PYTHON, "-c", "import subprocess, sys; sys.exit(subprocess.call(sys.argv[1]))", line).returncode
        return code, self.path(rf"{TOOLS}\msi.log").read_text(errors="replace")

    def ctl(self, *arguments: str, **options: Any) -> subprocess.CompletedProcess[str]:
        return self.run(rf"{TOOLS}\nvpectl.exe", *arguments, **options)

    def ask(self, *arguments: str, **options: Any) -> Any:
        result = self.ctl(*arguments, "--json", **options)
        if not result.stdout:
            raise RuntimeError(f"{result.args} printed nothing and ended with {result.returncode}:\n{result.stderr}")
        return json.loads(result.stdout)

    def make_venv(self, folder: str) -> None:
        self.run(PYTHON, "-m", "venv", "--without-pip", folder, check=True)

    def pip(self, venv: str, *arguments: str) -> subprocess.CompletedProcess[str]:
        """The base Python's pip, run by the venv's Python."""
        pip = rf"{TOOLS}\python\Lib\site-packages\pip\__pip-runner__.py"
        options = ["--isolated", "--disable-pip-version-check", "--no-input", "--no-cache-dir"]
        return self.run(rf"{venv}\Scripts\python.exe", pip, *options, *arguments, check=True)

    def command_lines(self) -> list[list[str]]:
        """Of the programs that run in this prefix."""
        lines = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if f"WINEPREFIX={self.folder}\0".encode() in (process / "environ").read_bytes():
                    lines.append((process / "cmdline").read_text(errors="replace").rstrip("\0 ").split("\0"))
        return lines

    def events(self) -> list[tuple[int, str]]:
        """What was passed to ReportEventW. Wine's trace cuts long strings."""
        pattern = r"ReportEventW \(\w+,0x\w+,0x\w+,(0x\w+),[^\n]*\n[^\n]*?ReportEventW L\"([^\n]*)\""
        found = re.findall(pattern, self.trace.read_text(errors="replace"))
        return [(int(number, 16), text.replace("\\\\", "\\")) for number, text in found]
