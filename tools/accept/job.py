"""The jobs that accept.ps1 starts through `nvpectl run`. The first argument names one."""

import ctypes
import subprocess
import sys
import time
from pathlib import Path

assert sys.platform == "win32"


def start_self(*arguments: str) -> None:
    subprocess.Popen([sys.executable, __file__, *arguments])


def no_policy() -> None:
    image_load_policy, flags = 10, ctypes.c_uint32()
    query = ctypes.windll.kernel32.GetProcessMitigationPolicy
    assert query(ctypes.c_void_p(-1), image_load_policy, ctypes.byref(flags), ctypes.c_size_t(4))
    assert flags.value == 0, flags


def sleep() -> None:
    time.sleep(15)


def fail_with_workers() -> None:
    start_self("sleep")
    start_self("sleep")
    time.sleep(3)
    raise MemoryError


def crash() -> None:
    """In a thread of its own, since ctypes would catch the access violation."""
    start = ctypes.cast(ctypes.windll.ntdll.RtlInitializeSListHead, ctypes.c_void_p)
    ctypes.windll.kernel32.CreateThread(None, 0, start, ctypes.c_void_p(16), 0, None)
    sleep()


def leave_saver(file: str) -> None:
    start_self("save", file)


def save(file: str) -> None:
    time.sleep(5)
    print("saving", flush=True)
    Path(file).touch()


def fail_on_stdout(key: str) -> None:
    """A console splits only the lines that wrap on its bottom row."""
    sys.stderr = sys.stdout
    print("\n" * 100, flush=True)
    raise KeyError(key)


globals()[sys.argv[1].replace("-", "_")](*sys.argv[2:])
