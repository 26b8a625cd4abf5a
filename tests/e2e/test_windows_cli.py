"""nvpectl.exe without a service."""

import json

import pytest

from tests.support.lab import POLICY
from tools import dlls
from tools.wine import BUILD, TOOLS

SITE = r"D:\深度 学习\Lib\site-packages"


def finding_ids(reply):
    return [finding["id"] for finding in reply["findings"] if finding["severity"] != "info"]


def test_paths_work_as_people_type_them(wine):
    long_path = rf"D:\深度\{'x' * 200}\{'y' * 200}\模型.dll"
    wine.put(long_path, dlls.dll())
    for typed in ("D:\\深度\\", "d:/深度", 'D:\\深度"', "'D:\\深度'", "%LAB%", r"D:\深度\**\*.dll", r"\\?\D:\深度"):
        reply = wine.ask("inspect", typed, variables={"LAB": r"D:\深度"})
        assert [(file["path"].upper(), file["state"]) for file in reply["files"]] == [
            (long_path.upper(), "needs-patch")
        ]
    assert long_path in wine.ctl("patch", r"D:\深度", "--backup", check=True).stdout
    assert wine.path(long_path + "_bak").read_bytes() == dlls.dll()


def test_a_backslash_before_the_closing_quote_swallows_no_flag(wine):
    library = wine.put(r"D:\my envs\a.dll", dlls.dll())
    wine.put(r"C:\typed.bat", rf'@{TOOLS}\nvpectl.exe patch "D:\my envs\" --dry-run'.encode())
    result = wine.run("cmd", "/c", r"C:\typed.bat")
    assert (result.returncode, dlls.has_defect(library)) == (2, True)
    assert r'made --dry-run part of a path. Remove that backslash: "D:\my envs"' in result.stderr
    assert wine.ctl("inspect", 'D:\\my envs"').stdout.endswith('nvpectl patch "D:\\my envs"\n')


@pytest.mark.parametrize(
    ("key", "name", "value", "words"),
    [
        (POLICY, "exclude", [r"D:\ștefan*"], "settings exclude"),
        (POLICY, "hard_links", "skip", "hard links"),
        (r"System\CurrentControlSet\Control\CI\Policy", "VerifiedAndReputablePolicyState", 1, "Smart App Control"),
    ],
)
def test_doctor_fix_leaves_alone_what_the_service_would(wine, agent, key, name, value, words):
    folder = rf"D:\Ștefan {name}"
    library = wine.put(rf"{folder}\a.dll", dlls.dll())
    library.with_name("link").hardlink_to(library)
    agent.call("set_value", key, name, value)
    try:
        assert words in wine.ask("doctor", folder, "--fix")["fixed"][0]
    finally:
        agent.call("delete_key", key)
    assert dlls.has_defect(library)
    assert wine.ask("doctor", folder, "--fix")["fixed"] == [rf"Patched {folder}\a.dll"]


def test_without_the_service_status_exits_with_3(wine):
    result = wine.ctl("status")
    assert (result.returncode, "not running" in result.stderr) == (3, True)
    assert "LIEF 0.12.3" in wine.ctl("--version").stdout


def test_doctor_asks_only_the_system_folders_nvml_and_fixes_what_is_safe(wine, agent):
    environment = SITE.removesuffix(r"\Lib\site-packages")
    wine.put(rf"{environment}\pyvenv.cfg", b"")
    wine.put(rf"{SITE}\torch\version.py", b"__version__ = '1.12.1+cu116'\ncuda = '11.6'\n")
    library = wine.put(rf"{SITE}\torch\lib\torch_cuda.dll", dlls.dll())
    stand_in = (BUILD / "windows/nvml.dll").read_bytes()
    for folder in (TOOLS, "C:", environment):
        wine.put(rf"{folder}\nvml.dll", stand_in)
    assert wine.ask("doctor", environment)["gpus"] == []

    wine.put(r"C:\windows\system32\nvml.dll", stand_in)
    reply = wine.ask("doctor", variables={"VIRTUAL_ENV": environment})
    assert (reply["gpus"], reply["driver"]) == ([{"name": "Stand-in RTX 5090", "capability": "12.0"}], "572.16")
    assert finding_ids(reply) == ["no-kernel-image", "writable-fatbin"]
    assert "cu128" in reply["findings"][0]["fix"]

    lock = r"D:\cache\blur\lock"
    wine.put(lock, b"")
    agent.eval(f"keep('lock', open({lock!r}))")
    options = {"variables": {"TORCH_EXTENSIONS_DIR": r"D:\cache"}}
    assert "jit-stale-lock" not in finding_ids(wine.ask("doctor", environment, "--fix", **options))
    assert wine.path(lock).exists() and not dlls.has_defect(library)
    agent.eval("kept.pop('lock').close()")
    assert "jit-stale-lock" in finding_ids(wine.ask("doctor", environment, **options))
    assert "Removed" in wine.ctl("doctor", environment, "--fix", **options).stdout
    assert not wine.path(lock).exists()


def test_an_older_drivers_nvml_is_found_in_program_files(wine):
    wine.path(r"C:\windows\system32\nvml.dll").unlink(missing_ok=True)
    nvml = wine.put(r"C:\Program Files\NVIDIA Corporation\NVSMI\nvml.dll", (BUILD / "windows/nvml.dll").read_bytes())
    assert wine.ask("doctor", "C:\\users")["driver"] == "572.16"
    nvml.unlink()


def test_real_dlls_raise_no_false_alarm_and_a_missing_one_is_named(wine):
    """Python's own extensions stand in for torch's: they import the C runtime, API sets and each other."""
    lib = r"D:\real\Lib\site-packages\torch\lib"
    wine.put(r"D:\real\Lib\site-packages\torch\version.py", b"__version__ = '2.9.0'\ncuda = '12.8'\n")
    python = wine.path(rf"{TOOLS}\python")
    for source in [*python.glob("DLLs/*.pyd"), *python.glob("Library/bin/*.dll")]:
        wine.put(rf"{lib}\{source.stem}.dll", source.read_bytes())
    assert finding_ids(wine.ask("doctor", r"D:\real")) == []
    wine.path(rf"{lib}\sqlite3.dll").unlink()
    assert "sqlite3.dll is missing" in json.dumps(wine.ask("doctor", r"D:\real"))
