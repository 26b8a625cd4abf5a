"""For accept.ps1. Importing this fails with admin rights, or without something that a standard user's program has."""

import ctypes
import os
import subprocess
import sys
import tempfile
from pathlib import Path

assert sys.platform == "win32"


def whoami(option: str) -> str:
    return subprocess.check_output([os.path.expandvars(r"%SystemRoot%\System32\whoami.exe"), option]).decode("latin-1")


assert not ctypes.windll.shell32.IsUserAnAdmin(), "it has admin rights"
assert "S-1-16-8192" in whoami("/groups"), "its integrity level is not medium"
assert whoami("/priv").count("\nSe") == 1, "it has privileges"
assert ctypes.windll.user32.GetDesktopWindow(), "it has no desktop"
assert ctypes.windll.kernel32.OpenProcess(0x1FFFFF, False, os.getpid()), "it cannot open its own process"
Path("in the scratch folder").touch()
with tempfile.TemporaryDirectory() as private:
    Path(private, "in a folder that only its owner can use").touch()
try:
    Path(sys.prefix, "planted").touch()
except PermissionError:
    pass
else:
    raise AssertionError("it can write under Program Files")
