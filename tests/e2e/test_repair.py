"""`doctor --run` and `repair`, with real Windows Python, pip, uv and conda as the judges."""

import json
import os
import shutil
import subprocess

import pytest

from tests.support.broken import Shelf, contents_of, put_conda, put_uv
from tests.support.terminal import Terminal
from tools import deps, dlls
from tools.wine import PROBE, TOOLS, wait_until

CTL = rf"{TOOLS}\nvpectl.exe"


@pytest.fixture
def shelf(wine):
    return Shelf(wine)


def with_unmet_pin(shelf):
    """Downgrading to base 1 would fix `app`, and break the `other` that is installed."""
    shelf.offer("base", "1.0", "old = 1")
    shelf.offer("base", "2.0", "new = 1")
    shelf.offer("app", "1.0", "from base import old", ["base<2"])
    shelf.offer("other", "1.0", "from base import old", ["base"])
    shelf.offer("other", "2.0", "from base import new", ["base>=2"])
    shelf.install("base==2.0", "app", "other==2.0")
    return shelf


def use_uv(shelf):
    wine = shelf.wine
    with wine.path(rf"{shelf.folder}\pyvenv.cfg").open("a") as settings:
        settings.write("uv = 0.13\n")
    shelf.variables = {"WINEPATH": put_uv(wine), "UV_OFFLINE": "1", "UV_FIND_LINKS": shelf.wheels}
    shelf.variables |= {"UV_CACHE_DIR": rf"{shelf.home}\cache"}
    wine.put(rf"{shelf.home}\uv.toml", b"no-index = true\n")


def faults(reply):
    return [(finding["id"], finding["severity"]) for finding in reply["findings"] if finding["severity"] != "info"]


def repair_as_student(shelf):
    """Under Wine, any other command is elevated."""
    line = subprocess.list2cmdline([CTL, "repair", "--yes", "--json", shelf.folder])
    return json.loads(shelf.wine.run(PROBE, "non-admin", line, variables=shelf.variables).stdout)


def repair_and_undo(shelf, *modules, is_elevated=False):
    before = shelf.contents()
    assert not all(shelf.imports(module) for module in modules)
    reply = shelf.ask("repair", "--yes") if is_elevated else repair_as_student(shelf)
    assert (faults(reply), bool(reply["cured"])) == ([], True), reply
    assert all(shelf.imports(module) for module in modules)
    assert all(step["bytes"] > 0 for step in reply["plan"] if step.get("to")), reply
    versions = shelf.versions()
    shutil.rmtree(shelf.wine.path(shelf.wheels))
    assert shelf.ctl("repair", "--undo", "--yes").returncode == 0
    assert shelf.contents() == before
    return versions


def test_run_finds_what_no_file_shows_and_one_crash_hides_no_other(shelf):
    shelf.offer(
        "crashes", "1.0", "import ctypes; ctypes.windll.kernel32.TerminateProcess(ctypes.c_void_p(-1), 0xC0000005)"
    )
    shelf.offer("fails", "1.0", "raise ValueError('no licence')")
    shelf.offer("pinned", "1.0", "import fails_not", ["fails_not<1"])
    shelf.offer("fails_not", "1.0")
    shelf.install("crashes", "fails", "pinned", "fails_not")
    before = shelf.contents()
    assert faults(shelf.ask("doctor")) == [("package-mismatch", "warning")]
    reply = shelf.ask("doctor", "--run")
    assert faults(reply) == [("native-crash", "error"), ("import-failed", "error")]
    assert "ValueError: no licence" in reply["findings"][1]["evidence"]
    assert {"title": "import pinned", "result": "pass", "detail": ""} in reply["checks"]
    assert len(shelf.ctl("doctor", "--run").stdout.splitlines()) <= 25 and shelf.contents() == before


def test_pip_fixes_a_pin_and_writes_nothing_where_its_settings_point(shelf, wine):
    with_unmet_pin(shelf)
    assert '"base<2" other' in shelf.ask("doctor")["findings"][0]["fix"]
    elsewhere = rf"{shelf.home}\elsewhere"
    wine.put(rf"{elsewhere}\Python39\site-packages\base\__init__.py", b"mine = 1")
    settings = "".join(f"{name} = {elsewhere}\n" for name in ("target", "prefix", "root"))
    wine.put(rf"{shelf.folder}\pip.ini", f"[install]\nuser = true\n{settings}".encode())
    shelf.variables["PYTHONUSERBASE"] = elsewhere
    before, outside = shelf.contents(), contents_of(wine.path(elsewhere))
    result = shelf.ctl("repair", "--dry-run", "--yes")
    assert (result.returncode, "Downgrade base 2.0 to 1.0" in result.stdout) == (1, True), result.stdout
    assert shelf.contents() == before
    assert repair_and_undo(shelf, "app", "other") == ["app-1.0", "base-1.0", "other-1.0"]
    assert contents_of(wine.path(elsewhere)) == outside


def test_a_trial_shows_python_what_the_repair_will_leave(shelf, wine):
    """Its namespace package is shared, a module and the old metadata must be gone, and a launcher must work."""
    script = {"base-1.0.dist-info/entry_points.txt": b"[console_scripts]\nbase = space.base:main\n"}
    shelf.offer("base", "1.0", files={"space/base/__init__.py": b"def main(): print('one')"} | script)
    shelf.offer("base", "2.0", files={"space/base/__init__.py": b"", "_gone.py": b"raise ValueError"})
    shelf.offer("sibling", "1.0", files={"space/__init__.py": b"", "space/sibling.py": b""})
    code = "import importlib.metadata as m, importlib.util as u, space.sibling\nfrom space.base import main\n"
    code += "assert [d.version for d in m.distributions(name='base')] == ['1.0'] and not u.find_spec('_gone')"
    shelf.offer("app", "1.0", code, ["base<2", "sibling"])
    shelf.install("--no-compile", "base==2.0", "sibling", "app")
    reply = repair_as_student(shelf)
    assert (faults(reply), shelf.versions()) == ([], ["app-1.0", "base-1.0", "sibling-1.0"]), reply
    assert not [name for name in shelf.contents() if name.endswith(".pyc") or "trial" in name]
    assert wine.run(rf"{shelf.folder}\Scripts\base.exe").stdout == "one\n"


def test_where_no_metadata_knows_the_bound_earlier_releases_are_tried(wine):
    shelf = Shelf(wine, "a long path keeps the trial in the temporary folder " * 2 + "venv")
    for minor in range(3, 10):
        shelf.offer("hub", f"0.{minor}", "cached = 1" if minor <= 6 else "other = 1")
    shelf.offer("app", "1.0", "from hub import cached", ["hub"])
    shelf.install("hub", "app")
    use_uv(shelf)
    assert repair_and_undo(shelf, "app") == ["app-1.0", "hub-0.6"]


def test_half_removed_and_overwritten_packages(shelf):
    shelf.offer("half", "1.0", files={"half/__init__.py": b"import half.part.a", "half/part/a.py": b""})
    for name in ("opencv_python", "opencv_python_headless"):
        shelf.offer(name, "4.0", files={"cv2/__init__.py": f"windows = {'headless' not in name}".encode()})
    shelf.offer("viewer", "1.0", "import cv2; assert cv2.windows", ["opencv-python-headless"])
    shelf.install("half", "opencv_python", "viewer")
    shelf.install("opencv_python_headless")
    shutil.rmtree(shelf.site / "half/part")
    assert faults(shelf.ask("doctor")) == [("module-missing", "error"), ("package-conflict", "warning")]
    assert repair_and_undo(shelf, "half", "viewer") == ["half-1.0", "opencv_python-4.0", "viewer-1.0"]


def test_a_dll_that_is_not_found_is_found_by_every_later_python_and_gpu_code_is_patched(shelf, wine):
    python = deps.need("windows-python")
    module = (python / "DLLs/_sqlite3.pyd").read_bytes().replace(b"sqlite3.dll", b"secret3.dll")
    shelf.offer("sound", "1.0", files={"sound/__init__.py": b"from . import _sqlite3", "sound/_sqlite3.pyd": module})
    library = (python / "Library/bin/sqlite3.dll").read_bytes()
    shelf.offer("libs", "1.0", files={"李/bin/secret3.dll": library, "李/gpu.dll": dlls.dll()})
    shelf.install("sound", "libs")
    repair_and_undo(shelf, "sound")


def test_a_plan_that_breaks_a_module_which_nothing_else_imports_is_not_applied(shelf):
    shelf.offer("base", "1.0", "old = 1")
    shelf.offer("base", "2.0", "new = 1")
    shelf.offer("app", "1.0", "from base import old", ["base<2", "other"])
    shelf.offer("other", "1.0", "from base import new", ["base"])
    shelf.install("base", "app", "other")
    use_uv(shelf)
    before = shelf.contents()
    result = shelf.ctl("repair", "--yes")
    assert (result.returncode, "breaks other" in result.stdout, shelf.contents() == before) == (1, True, True)


def test_an_install_that_fails_half_way_is_rolled_back(shelf):
    with_unmet_pin(shelf)
    files = {"other/__init__.py": b"from base import old", "other-1.0.data/data/blocked/a.txt": b""}
    shelf.offer("other", "1.0", files=files)
    shelf.wine.put(rf"{shelf.folder}\blocked", b"a file where the wheel wants a folder")
    use_uv(shelf)
    before = shelf.contents()
    result = shelf.ctl("repair", "--yes")
    assert (result.returncode, "is in the way" in result.stderr, shelf.contents() == before) == (1, True, True)


def test_after_a_kill_only_consent_rolls_back_and_later_work_stays(shelf, wine):
    """The new release waits when it is imported outside a trial, so the kill always comes before the commit."""
    with_unmet_pin(shelf)
    mark = rf"{shelf.home}\waiting"
    waits = f"import time\nif 'trial' not in __file__: open(r'{mark}', 'w').close(); time.sleep(100)\nold = 1"
    shelf.offer("base", "1.0", waits)
    use_uv(shelf)
    before = shelf.contents()
    with wine.start(CTL, "repair", "--yes", shelf.folder, variables=shelf.variables) as process:
        wait_until(wine.path(mark).exists, 120)
        process.kill()
    wait_until(lambda: not any("python.exe" in line[0] for line in wine.command_lines()))
    wine.put(rf"{shelf.folder}\Scripts\mine.py", b"")
    killed = shelf.contents()
    assert shelf.versions() == ["app-1.0", "base-1.0", "other-1.0"]
    terminal = Terminal(wine, CTL, "repair", shelf.folder, variables=shelf.variables)
    terminal.wait_for("[y/N]")
    terminal.type("n\r")
    assert (terminal.finish(), "interrupted" in terminal.text, shelf.contents() == killed) == (1, True, True)
    assert shelf.ctl("repair", "--undo", "--yes").returncode == 0
    assert shelf.contents() == before | {"Scripts/mine.py": killed["Scripts/mine.py"]}


def test_it_refuses_an_environment_in_use_or_open_to_others(shelf, wine):
    with_unmet_pin(shelf)
    with wine.start(rf"{shelf.folder}\Scripts\python.exe", "-c", "print(flush=True); input()") as job:
        job.stdout.readline()
        assert "is using this environment" in shelf.ctl("repair", "--yes").stderr
    (shelf.site / "app/__init__.py").chmod(0o666)
    for command in (["repair", "--yes"], ["doctor", "--run"]):
        result = shelf.ctl(*command)
        assert (result.returncode, "elevated" in result.stderr, "__init__.py" in result.stderr) == (4, True, True)


def test_at_a_console_it_asks_before_the_attempts_and_before_the_change(shelf, wine):
    with_unmet_pin(shelf)
    use_uv(shelf)
    before = shelf.contents()
    for reply, code in (("n", 1), ("y", 0)):
        terminal = Terminal(wine, CTL, "repair", shelf.folder, variables=shelf.variables)
        terminal.wait_for("Download and try?")
        terminal.type("y\r")
        terminal.wait_for("Apply this plan?")
        assert {name: digest for name, digest in shelf.contents().items() if ".nvpe-repair" not in name} == before
        terminal.type(f"{reply}\r")
        assert (terminal.finish(), shelf.imports("app")) == (code, code == 0), terminal.text


def test_gpu_code_that_cannot_be_read_gets_no_all_clear(shelf):
    library = bytearray(dlls.dll(flags=dlls.READ_ONLY))
    library[dlls.FATBIN_AT : dlls.FATBIN_AT + 16] = b"\xff" * 16
    (shelf.site / "gpu.dll").write_bytes(library)
    result = shelf.ctl("repair", "--yes", "--gpu", "8.6")
    assert (result.returncode, "nothing to repair" in result.stdout) == (1, False), result.stdout
    assert "gpu.dll" in result.stdout


def test_a_project_with_a_lock_file_gets_its_own_command(wine):
    shelf = with_unmet_pin(Shelf(wine, ".venv"))
    wine.put(rf"{shelf.home}\uv.lock", b"")
    before = shelf.contents()
    result = shelf.ctl("repair", "--yes")
    assert (result.returncode, "uv add" in result.stdout, shelf.contents() == before) == (1, True, True)


def test_a_cpu_build_of_torch_is_replaced_only_for_a_gpu_that_is_there_or_named(shelf):
    for version, cuda in (("2.7.1", None), ("2.7.1+cu128", "12.8")):
        facts = f"__version__ = {version!r}\ncuda = {cuda!r}\n".encode()
        shelf.offer("torch", version, files={"torch/__init__.py": b"", "torch/version.py": facts})
    shelf.install("torch===2.7.1")
    use_uv(shelf)
    assert shelf.ask("repair", "--yes")["plan"] == []
    reply = shelf.ask("repair", "--yes", "--gpu", "RTX 5090")
    assert (faults(reply), shelf.versions()) == ([], ["torch-2.7.1+cu128"]), reply


def test_uv(shelf, wine):
    with_unmet_pin(shelf)
    use_uv(shelf)
    before = shelf.contents()
    result = shelf.ctl("repair")
    assert (result.returncode, "base 2.0 to 1.0" in result.stdout, shelf.contents() == before) == (1, True, True)
    wine.put(rf"{shelf.home}\uv.toml", b"no-index = true\npip.target = 'elsewhere'\n")
    assert "outside this environment" in shelf.ask("repair", "--yes")["obstacle"]
    assert not wine.path(rf"{shelf.home}\elsewhere").exists()
    use_uv(shelf)
    assert repair_and_undo(shelf, "app", "other", is_elevated=True) == ["app-1.0", "base-1.0", "other-1.0"]


def test_conda(shelf, wine):
    top, channel = wine.path(shelf.folder), wine.path(rf"{shelf.wheels}\win-64")
    channel.mkdir()
    info = "Lib/site-packages/half-1.0.dist-info"
    files = {"Lib/site-packages/half/__init__.py": b"import half.a", "Lib/site-packages/half/a.py": b""}
    package = dlls.write_conda_package(channel, "half", "1.0", files | {f"{info}/METADATA": b"Name: half\n"})
    record = {"name": "half", "version": "1.0", "build": "0", "build_number": 0, "depends": [], "subdir": "win-64"}
    (channel / "repodata.json").write_text(
        json.dumps({"packages": {package.name: record | {"size": os.path.getsize(package)}}})
    )
    wine.put(rf"{shelf.wheels}\noarch\repodata.json", b"{}")
    wine.put(rf"{shelf.folder}\conda-meta\history", b"")
    shelf.variables = put_conda(wine) | {
        "CONDA_CHANNELS": "file:///" + shelf.wheels.replace("\\", "/"),
        "CONDA_PKGS_DIRS": rf"{shelf.home}\pkgs",
        "CONDA_OFFLINE": "1",
    }
    conda = [rf"{TOOLS}\conda\python.exe", "-m", "conda"]
    wine.run(*conda, "install", "-yp", shelf.folder, "half", variables=shelf.variables, check=True)
    (top / "Lib/site-packages/half/a.py").unlink()
    shutil.rmtree(wine.path(rf"{shelf.home}\pkgs"))  # so that the repair must download it
    repair_and_undo(shelf, "half", is_elevated=True)


def test_bytecode_that_python_replaces_after_a_repair_comes_back(shelf):
    shelf.offer("base", "1.0", files={"base.py": b"old = 1"})
    shelf.offer("base", "2.0", files={"base.py": b"newer = 1"})
    shelf.offer("app", "1.0", "from base import old", ["base<2"])
    shelf.install("--no-compile", "base==2.0", "app")
    use_uv(shelf)
    python = rf"{shelf.folder}\Scripts\python.exe"
    assert shelf.wine.run(python, "-c", "import app").returncode == 1
    before = shelf.contents()
    assert any(name.endswith(".pyc") and "base." in name for name in before)
    assert shelf.ask("repair", "--yes")["kept"]
    assert shelf.wine.run(python, "-c", "import app").returncode == 0
    assert shelf.ctl("repair", "--undo", "--yes").returncode == 0
    assert shelf.contents() == before


def test_a_file_that_a_new_package_overwrites_comes_back(shelf):
    shelf.offer("app", "1.0", files={"app/__init__.py": b"import base", "common/a.py": b"# app's"}, requires=["base"])
    shelf.offer("base", "1.0", files={"base/__init__.py": b"", "common/a.py": b"# base's"})
    shelf.install("app")
    use_uv(shelf)
    before = shelf.contents()
    assert shelf.ask("repair", "--yes")["kept"]
    assert shelf.ctl("repair", "--undo", "--yes").returncode == 0
    # The undo deletes the overwritten module's bytecode, which Python may have compiled from the other package's file.
    assert shelf.contents() == {name: value for name, value in before.items() if "common/__pycache__" not in name}


def test_an_elevated_prompt_refuses_what_others_could_put_in_its_way(shelf, wine):
    with_unmet_pin(shelf)
    use_uv(shelf)
    wine.put(r"D:\open\file", b"").parent.chmod(0o777)
    for line in (r"D:\open\not\yet", r"\\server\share"):
        (shelf.site / "more.pth").write_text(line)
        assert shelf.ctl("doctor", "--run").returncode == 4, line
    (shelf.site / "more.pth").unlink()
    wine.path(rf"{shelf.home}\uv.toml").chmod(0o666)
    result = shelf.ctl("repair", "--dry-run")
    assert (result.returncode, "uv.toml" in result.stderr) == (4, True)


def test_a_plug_in_that_waits_for_its_host_is_no_fault(shelf):
    shelf.offer("base", "1.0")
    shelf.offer("inline", "1.0", "import matplotlib", ["base>=2"])
    shelf.offer("shell", "1.0", requires=["inline"])
    shelf.install("base", "inline", "shell")
    assert faults(shelf.ask("doctor", "--run")) == [("package-mismatch", "warning")]
