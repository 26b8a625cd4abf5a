"""`repair -- COMMAND`, with real Windows Python and uv, and a folder of wheels as the index."""

import json
import subprocess

import pytest

from tests.support.broken import Shelf, put_uv
from tests.support.index import Index
from tools.wine import PROBE, TOOLS

CTL = rf"{TOOLS}\nvpectl.exe"
OLD_GYM = "class Env:\n    def seed(self, n): pass\n    def step(self): return 1, 2, 3, 4\n"
NEW_GYM = "class Env:\n    def reset(self): pass\n    def step(self): return 1, 2, 3, 4, 5\n"


class Project(Shelf):
    def __init__(self, wine):
        super().__init__(wine)
        self.variables |= {"WINEPATH": put_uv(wine), "UV_CACHE_DIR": rf"{self.home}\cache"}
        self.command = [rf"{self.folder}\Scripts\python.exe", rf"{self.home}\train.py"]

    def write(self, name, text):
        return self.wine.put(rf"{self.home}\{name}", text.encode())

    def as_student(self, *arguments):
        line = subprocess.list2cmdline([CTL, *arguments])
        return self.wine.run(PROBE, "non-admin", line, variables=self.variables)

    def repair(self, *options, command=None):
        result = self.as_student("repair", "--yes", "--json", *options, "--", *(command or self.command))
        return json.loads(result.stdout) | {"exit": result.returncode, "said": result.stderr}


@pytest.fixture
def project(wine):
    return Project(wine)


def test_the_line_that_run_prints_repairs_a_missing_module_and_a_changed_result(project, wine):
    project.offer("gym", "0.25", OLD_GYM)
    project.offer("gym", "0.26", NEW_GYM)
    project.offer("pyyaml", "6.0", files={"yaml/__init__.py": b""})
    project.install("gym")
    # No frame of the second traceback is gym's.
    project.write("train.py", "import gym, yaml\nenv = gym.Env()\na, b, c, d = env.step()\nprint('trained')\n")
    before = project.contents()
    advice = wine.ctl("run", *project.command).stderr.splitlines()[-1].strip()
    assert advice == "nvpectl repair -- " + subprocess.list2cmdline(project.command)

    result = wine.run(
        PROBE, "non-admin", advice.replace("nvpectl repair", f"{CTL} repair -y"), variables=project.variables
    )
    assert (result.returncode, "The command now works" in result.stdout) == (0, True), result.stdout + result.stderr
    assert project.versions() == ["gym-0.25", "pyyaml-6.0"]
    assert wine.run(*project.command).stdout == "trained\n"
    assert project.ctl("repair", "--undo", "--yes").returncode == 0
    assert {name: data for name, data in project.contents().items() if "__pycache__" not in name} == {
        name: data for name, data in before.items() if "__pycache__" not in name
    }


def test_the_projects_own_package_is_put_on_the_path(project, wine):
    project.write("README.md", "")
    project.write("setup.py", "")
    project.write(r"src\patchwork\__init__.py", "")
    project.write("train.py", "import patchwork")
    reply = project.repair()
    assert [(step["action"], step["name"]) for step in reply["plan"]] == [("set-variable", "PYTHONPATH")], reply
    assert (reply["exit"], wine.run(*project.command).returncode) == (0, 0)


def test_a_package_that_lacks_its_own_file_goes_back_and_the_trial_can_list_folders(project):
    project.offer("graphs", "1.1", "import pathlib\nlist(pathlib.Path(__file__).parent.iterdir())")
    project.offer("graphs", "2.0", "raise FileNotFoundError('Cannot find the C++ library')")
    project.install("graphs")
    project.write("train.py", "import graphs")
    reply = project.repair()
    assert (reply["exit"], project.versions()) == (0, ["graphs-1.1"]), reply


def test_a_network_error_moves_no_package_even_during_an_import(project):
    project.offer("hub", "1.0")
    project.offer("hub", "2.0", "class Offline(ConnectionError): pass\nraise Offline('offline mode is enabled')")
    project.install("hub")
    project.write("train.py", "import hub")
    reply = project.repair()
    assert (reply["exit"], reply["attempts"], project.versions()) == (1, 0, ["hub-2.0"]), reply


def test_a_misspelled_method_is_the_programs_own_bug(project):
    project.offer("gym", "0.25", OLD_GYM)
    project.offer("gym", "0.26", NEW_GYM)
    project.install("gym")
    runs = project.write("train.py", "import gym\nopen(__file__ + '.runs', 'a').write('.')\ngym.Env.rseet(1)\n")
    reply = project.repair()
    assert (reply["exit"], reply["attempts"], reply["plan"], reply["command"]["line"]) == (1, 0, [], 3), reply
    assert runs.with_name("train.py.runs").read_text() == "."


def test_utf8_mode_holds_without_activation_and_only_in_this_environment(project, wine):
    project.write("names.txt", "\u201d\u6570\u636e")
    code = "import pathlib\nfile = pathlib.Path(__file__).with_name('names.txt')\n"
    project.write("train.py", code + "assert open(file).read() == file.read_text() == '\\u201d\\u6570\\u636e'\n")
    reply = project.repair()
    assert reply["plan"] == [{"action": "set-variable", "name": "PYTHONUTF8", "value": "1"}], reply
    assert (reply["exit"], wine.run(*project.command).returncode) == (0, 0)
    assert wine.run(rf"{TOOLS}\python\python.exe", project.command[1]).returncode == 1


@pytest.mark.parametrize(("work", "after"), [("pass", "still-running"), ("time.sleep(60)", "failed")])
def test_at_the_limit_the_command_is_interrupted_and_a_batch_file_does_not_go_on(project, wine, work, after):
    code = f"import time\ntry:\n    while True: {work}\nexcept KeyboardInterrupt:\n    open(__file__ + '.saved', 'w')\n"
    script = project.write("train.py", code)
    project.write("run.bat", f'@{subprocess.list2cmdline(project.command)}\r\n@echo > "{project.home}\\went-on"\r\n')
    reply = project.repair("--run-limit", "2", project.folder, command=[rf"{project.home}\run.bat"])
    assert (reply["command"]["after"], reply["exit"]) == (after, int(after == "failed")), reply
    assert script.with_name("train.py.saved").exists()
    assert not script.with_name("went-on").exists()


def test_without_consent_the_command_is_not_run(project):
    script = project.write("train.py", "open(__file__ + '.ran', 'w')")
    for options in (["--dry-run", "--yes"], []):
        result = project.as_student("repair", *options, "--", *project.command)
        assert (result.returncode, "The command was not run" in result.stdout) == (1, True), result.stdout
    assert not script.with_name("train.py.ran").exists()


def test_a_source_package_in_the_plan_has_a_size_and_so_do_the_wheels(project, tmp_path):
    with Index(tmp_path) as index:
        index.offer("pyyaml", "6.0", files={"yaml/__init__.py": b""})
        index.offer_source("easydict", "1.9", rf"{project.home}\builds.txt")
        project.variables = {name: value for name, value in project.variables.items() if not name.startswith("PIP_")}
        project.variables |= {"PIP_INDEX_URL": index.url}
        project.write("requirements.txt", "pyyaml\neasydict\n")
        project.write("train.py", "import easydict, yaml")
        reply = project.repair()
        index.shutdown()
    sizes = {step["package"]: step["bytes"] for step in reply["plan"]}
    files = {"easydict": "easydict-1.9.tar.gz", "pyyaml": "pyyaml-6.0-py3-none-win_amd64.whl"}
    assert sizes == {name: (tmp_path / file).stat().st_size for name, file in files.items()}, reply
