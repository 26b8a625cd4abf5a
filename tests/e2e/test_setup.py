"""`setup`, with two real Windows Pythons, the real uv, and a mirror that only pip.ini names."""

import itertools
import json
import os
import shutil
import subprocess
from datetime import datetime

import pytest

from tests.support.broken import contents_of, put_uv
from tests.support.index import Index
from tools import deps, dlls
from tools.wine import BUILD, PROBE, TOOLS

CTL = rf"{TOOLS}\nvpectl.exe"
NEW_PYTHON = rf"{TOOLS}\python3.12"
numbers = itertools.count()


class Project:
    def __init__(self, wine, index):
        self.wine, self.index, self.folder = wine, index, rf"D:\project {next(numbers)}"
        self.venv, self.cache = rf"{self.folder}\.venv", rf"D:\cache{next(numbers)}"
        self.python, self.log = rf"{self.venv}\Scripts\python.exe", rf"{self.cache}.log"
        if not wine.path(NEW_PYTHON).exists():
            wine.path(NEW_PYTHON).symlink_to(deps.need("windows-python-3.12"))
        wine.put(rf"{self.cache}.ini", f"[global]\nindex-url = {index.url}\n".encode())
        self.variables = {
            "WINEPATH": rf"{put_uv(wine)};{NEW_PYTHON};{TOOLS}\python",
            "PIP_CONFIG_FILE": rf"{self.cache}.ini",
            "UV_CACHE_DIR": self.cache,
            "UV_PYTHON_DOWNLOADS": "never",
            # Any other index is out of reach.
            "HTTPS_PROXY": index.url,
        }

    def write(self, files, day="2022-06-01"):
        """As from a zip, whose files all have the time of the last commit."""
        seconds = datetime.fromisoformat(day).timestamp() + 43200
        for name, text in ({"README.md": "", "LICENSE": ""} | files).items():
            path = self.wine.put(rf"{self.folder}\{name}", text if isinstance(text, bytes) else text.encode())
            os.utime(path, (seconds, seconds))

    def as_student(self, *arguments):
        return self.wine.run(PROBE, "non-admin", subprocess.list2cmdline([CTL, *arguments]), variables=self.variables)

    def setup(self, *arguments):
        result = self.as_student("setup", self.folder, "--yes", "--json", *arguments)
        reply = json.loads(result.stdout) | {"exit": result.returncode, "said": result.stderr}
        return reply | {"has": {package["name"]: package["version"] for package in reply.get("packages", [])}}

    def train(self):
        return ["--", "python", rf"{self.folder}\train.py"]

    def imports(self, module):
        return self.wine.run(self.python, "-c", f"import {module}").returncode == 0

    def has(self, name):
        return self.wine.path(rf"{self.folder}\{name}").exists()


@pytest.fixture
def index(tmp_path):
    with Index(tmp_path) as server:
        yield server
        server.shutdown()


@pytest.fixture
def project(wine, index):
    return Project(wine, index)


def test_it_takes_the_python_and_the_packages_of_the_projects_date(project, index, wine):
    index.offer("old", "1.0", python="cp39", files={"old/__init__.py": b"", "old/gpu.dll": dlls.dll()})
    index.offer("drift", "1.0")
    index.offer("drift", "2.0", day="2024-01-01")
    project.write({"requirements.txt": "old==1.0\r\ndrift\r\nuvloop\r\n".encode("utf-16")})
    before = contents_of(wine.path(project.folder))
    for options, code in ((["--dry-run", "--yes"], 0), ([], 1)):
        result = project.as_student("setup", project.folder, *options)
        assert (result.returncode, "Use Python 3.9" in result.stdout, "uvloop" in result.stdout) == (
            code,
            True,
            True,
        ), result
    assert (contents_of(wine.path(project.folder)), index.downloads) == (before, {})

    reply = project.setup()
    assert (reply["exit"], reply["python"], reply["as_of"]) == (0, "3.9", "2022-06-01"), reply
    assert reply["has"] == {"old": "1.0", "drift": "1.0"} and project.imports("old, drift")
    assert wine.ctl("inspect", project.venv).returncode == 0, "the DLL is patched"
    assert wine.path(rf"{project.venv}\requirements-pinned.txt").read_text().split("\n")[1:] == [
        "drift==1.0",
        "old==1.0",
        "",
    ]
    after = contents_of(wine.path(project.folder))
    assert {name: data for name, data in after.items() if not name.startswith(".venv")} == before
    assert project.setup()["exit"] == 2 and contents_of(wine.path(project.folder)) == after


@pytest.mark.parametrize(("name", "version", "as_of"), [("kept", "2.0", None), ("removed", "1.0", "2022-06-01")])
def test_with_a_command_the_newest_set_comes_first_and_nothing_is_downloaded_twice(
    project, index, name, version, as_of
):
    index.offer("drift", "1.0", "kept = removed = 1", requires=["steady"])
    index.offer("drift", "2.0", "kept = 1", day="2024-01-01", requires=["steady"])
    index.offer("steady", "1.0")
    project.write({"requirements.txt": "drift", "train.py": f"from drift import {name}"})
    reply = project.setup(*project.train())
    assert (reply["exit"], reply["has"]["drift"], reply["as_of"], reply["command"]["after"]) == (
        0,
        version,
        as_of,
        "passed",
    ), reply
    assert set(index.downloads.values()) == {1}


def test_source_is_built_only_after_the_plan_has_named_it(project, index, wine):
    index.offer_source("pure", "1.0", project.log, requires=["inner"])
    index.offer_source("inner", "1.0", project.log)
    project.write({"requirements.txt": "pure"})
    assert project.setup("--dry-run")["built_from_source"] == ["pure"]
    assert not wine.path(project.log).exists()
    reply = project.setup()
    assert (reply["exit"], reply["built_from_source"], project.imports("pure, inner")) == (
        0,
        ["inner", "pure"],
        True,
    ), reply


def test_what_cannot_be_installed_is_named_and_is_not_ready(project, index):
    index.offer_source("native", "1.0", project.log, builds=False)
    index.offer("ancient", "1.0", python="cp36")
    index.offer("ancient", "1.1")
    project.write({"requirements.txt": "native\nancient==1.0\nnowhere\n"})
    reply = project.setup()
    assert (reply["exit"], reply["finished"], reply["has"]) == (1, True, {"ancient": "1.1"}), reply
    assert "ancient==1.0 (1.1)" in reply["changes"][0] and "nowhere, native" in reply["not_checked"][-1]


def test_a_killed_setup_is_reported_as_unfinished_and_then_resumed(project, index, wine):
    index.offer("big", "1.0", requires=["absent; extra == 'all'"])
    project.write({"requirements.txt": "big"})

    def kill(name):
        index.before_download = lambda name: None
        wine.run("taskkill", "/f", "/im", "nvpectl.exe", check=True)

    index.before_download = kill
    assert "ready" not in project.as_student("setup", project.folder, "--yes").stdout
    assert project.has(r".venv\.nvpe-unfinished")
    wine.put(rf"{project.venv}\Lib\site-packages\big-1.0.dist-info\METADATA", b"Name: big\nVersion: 1.0\n")
    wine.put(rf"{project.venv}\Lib\site-packages\big-1.0.dist-info\RECORD", b"big/__init__.py,,\n")
    notes = wine.put(rf"{project.venv}\notes.txt", b"mine")
    (reported,) = wine.ask("report", project.venv)["environments"]
    assert (reported["findings"], "unfinished" in reported["unchecked"][0]) == ([], True)
    reply = project.setup()
    assert (reply["exit"], project.imports("big"), project.has(r".venv\.nvpe-unfinished")) == (0, True, False), reply
    assert notes.read_bytes() == b"mine"


def test_an_environment_that_does_not_work_stays_unfinished(project, index):
    index.offer("broken", "1.0", "raise ImportError('no')")
    project.write({"requirements.txt": "broken"})
    reply = project.setup()
    assert (reply["exit"], reply["finished"], project.has(r".venv\.nvpe-unfinished")) == (1, False, True), reply


def test_the_gpu_decides_torchs_build_before_any_download(project, index):
    for version, day in (("1.8.1", "2021-03-01"), ("1.8.1+cu111", "2021-03-01"), ("2.7.1+cu128", "2025-06-01")):
        index.offer("torch", version, day=day)
    project.write({"requirements.txt": "torch==1.8.1"})
    assert project.setup("--dry-run", "--gpu", "RTX 3060")["has"] == {"torch": "1.8.1+cu111"}
    reply = project.setup("--dry-run", "--gpu", "RTX 5090")
    assert reply["has"] == {"torch": "2.7.1+cu128"} and "pins torch 1.8.1" in reply["changes"][0], reply
    refused = project.setup("--gpu", "3.0")
    assert (refused["exit"], "--cpu" in json.dumps(refused)) == (1, True), refused
    assert not index.downloads and not project.has(".venv")


def test_without_uv_or_requirements_it_fetches_uv_and_starts_from_the_imports(project, index, wine):
    uv = next(deps.need("uv-wheel").glob("*.whl"))
    index.add("uv", index.folder.joinpath(shutil.copy(uv, index.folder)), "2026-01-01")
    index.offer("pyyaml", "6.0", files={"yaml/__init__.py": b""})
    index.offer("tqdm", "4.0")
    wine.put(r"C:\windows\system32\bcryptprimitives.dll", (BUILD / "windows/bcryptprimitives.dll").read_bytes())
    project.variables["WINEPATH"] = NEW_PYTHON
    project.write({"train.py": "import yaml\ndef main():\n    import tqdm\nmain()\n"})
    reply = project.setup(*project.train())
    assert (reply["exit"], reply["has"]) == (0, {"pyyaml": "6.0", "tqdm": "4.0"}), reply


def test_a_lock_file_is_installed_as_it_is(project, index, wine):
    index.offer("drift", "1.0")
    settings = "[project]\nname = 'a'\nversion = '1'\nrequires-python = '>=3.9'\ndependencies = ['drift']\n"
    project.write({"pyproject.toml": settings})
    lock = [rf"{TOOLS}\uv\uv.exe", "lock", "--directory", project.folder, "--default-index", index.url, "--no-cache"]
    wine.run(*lock, variables=project.variables, check=True)
    locked = wine.path(rf"{project.folder}\uv.lock").read_bytes()
    index.offer("drift", "2.0")
    reply = project.setup()
    assert (reply["exit"], reply["has"]) == (0, {"drift": "1.0"}), reply
    assert wine.path(rf"{project.folder}\uv.lock").read_bytes() == locked


def test_an_admin_builds_a_shared_environment_and_no_package_gets_admin_rights(project, index, wine):
    # Wine's IsUserAnAdmin also counts a deny-only group. A .pth file needs it all in one line.
    spy = (
        "import ctypes as c; api, group, is_admin = c.windll.advapi32, c.c_void_p(), c.c_int(); "
        "assert api.ConvertStringSidToSidW('S-1-5-32-544', c.byref(group)); "
        "assert api.CheckTokenMembership(None, group, c.byref(is_admin)); "
        f"open({project.log!r}, 'a').write(str(is_admin.value))\n"
    )
    index.offer("course", "1.0", files={"course/__init__.py": spy.encode(), "course.pth": spy.encode()})
    project.write({"requirements.txt": "course"})
    shared = r"C:\Program Files\Python environments\course"
    result = wine.ctl("setup", project.folder, "--into", shared, "--yes", variables=project.variables)
    assert (result.returncode, "PyCharm" in result.stdout) == (0, True), result
    assert set(wine.path(project.log).read_text()) == {"0"}

    wine.path(project.folder).chmod(0o777)  # how Wine stores an ACL that lets everyone write
    assert wine.ctl("setup", project.folder, "--yes", variables=project.variables).returncode == 4


def test_after_a_failed_install_run_and_repair_name_the_python_that_has_the_wheels(project, index, wine):
    index.offer("old", "1.0", python="cp39")
    project.write({"requirements.txt": "old==1.0", "train.py": "import old"})
    wine.run(rf"{NEW_PYTHON}\python.exe", "-m", "venv", "--without-pip", project.venv, check=True)
    install = f'cd /d "{project.folder}" && {CTL} run {NEW_PYTHON}\\python.exe -m pip install -r requirements.txt'
    wine.put(r"D:\install.bat", install.encode())
    for result in (
        wine.run(PROBE, "non-admin", r"cmd /c D:\install.bat", variables=project.variables),
        project.as_student("repair", project.venv, "--yes", *project.train()),
    ):
        said = " ".join((result.stdout + result.stderr).split())
        assert "they do for Python 3.9" in said and f'nvpectl setup "{project.folder}" --into' in said, said
