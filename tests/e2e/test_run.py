"""`nvpectl run`: the program behaves as it does without it, and a failure is explained."""

import json
import subprocess

import pytest

from tests.support.terminal import Terminal
from tools.wine import PYTHON, TOOLS, wait_until

CTL = rf"{TOOLS}\nvpectl.exe"
VENV = r"D:\v"
VENV_PYTHON = rf"{VENV}\Scripts\python.exe"


@pytest.fixture(scope="module", autouse=True)
def venv(wine):
    wine.make_venv(VENV)


def script(wine, code, name="job.py"):
    wine.put(rf"D:\{name}", code.encode())
    return rf"D:\{name}"


def is_running(marker):
    return subprocess.run(["pgrep", "-f", marker], capture_output=True).returncode == 0


def test_a_job_that_succeeds_gets_its_arguments_and_input_and_nothing_is_added(wine):
    job = script(
        wine, "import json, sys; print(json.dumps([sys.argv[1:], sys.stdin.read()])); sys.stderr.write('a\\rb')"
    )
    arguments = ["", "a b", 'say "x"', "c:\\dir\\", "--json", "--help", "/?", "李", "a&b", "--", "--lang", "xx"]
    with subprocess.Popen(["printf", "typed"], stdout=subprocess.PIPE) as typist:
        result = wine.ctl("run", VENV_PYTHON, job, *arguments, stdin=typist.stdout)
    assert (result.returncode, json.loads(result.stdout), result.stderr) == (0, [arguments, "typed"], "a\rb")


def test_the_whole_exit_code_is_passed_on(wine):
    call = f"import subprocess, sys; print(subprocess.call([{CTL!r}, 'run', sys.executable, '-c', 'exit(70000)']))"
    assert wine.run(PYTHON, "-c", call).stdout.split() == ["70000"]


def test_output_is_passed_on_as_it_comes_and_only_a_tail_is_kept(wine):
    job = script(
        wine, "import sys; print('first', flush=True); input()\nfor _ in range(2000): print('x' * 50_000)\n1 / 0"
    )
    with wine.start(CTL, "run", VENV_PYTHON, job) as process:
        assert process.stdout.readline() == "first\n"
        process.stdin.write("\n")
        process.stdin.flush()
        lengths = {len(process.stdout.readline()) for _ in range(1999)}
        status = open(f"/proc/{process.pid}/status").read()
        process.stdout.readline()
    assert lengths == {50_001} and int(status.split("VmHWM:")[1].split()[0]) < 64 << 10


def test_dll_load_failed_names_the_dll_that_the_traceback_does_not(wine):
    site = wine.path(rf"{VENV}\Lib\site-packages")
    (site / "sound").mkdir()
    (site / "sound/__init__.py").write_text("from . import _sqlite3\n")
    module = wine.path(rf"{TOOLS}\python\DLLs\_sqlite3.pyd").read_bytes().replace(b"sqlite3.dll", b"secret3.dll")
    (site / "sound/_sqlite3.pyd").write_bytes(module)
    result = wine.ctl("run", VENV_PYTHON, "-c", "import sound")
    traceback, answer = result.stderr.split("nvpectl:")
    assert result.returncode == 1 and "DLL load failed" in traceback and "secret3" not in traceback
    assert "[dll-missing]" in answer and "secret3.dll" in answer and "confirmed" in answer


def test_a_bug_of_the_users_own_is_only_quoted(wine):
    result = wine.ctl("run", VENV_PYTHON, script(wine, "{}['rate']"))
    answer = result.stderr.split("nvpectl:")[1]
    assert "job.py" in answer and "KeyError" in answer and "[" not in answer


def test_a_crash_that_prints_nothing_is_known_by_its_exit_code_even_behind_a_launcher(wine):
    job = script(wine, "import ctypes; ctypes.windll.kernel32.TerminateProcess(ctypes.c_void_p(-1), 0xC0000005)")
    assert "[native-crash]" in wine.ctl("run", VENV_PYTHON, job).stderr
    wine.put(r"D:\my app\go.bat", f"@echo off\r\n{VENV_PYTHON} {job}\r\necho %1\r\nexit /b 0\r\n".encode())
    result = wine.ctl("run", r"D:\my app\go", "a&b")
    assert (result.returncode, result.stdout.strip(), "[native-crash]" in result.stderr) == (0, '"a&b"', True)


# It outlives the command. If it has a standard output, it writes there before it saves.
SAVER = """
import os, sys, time
while not os.path.exists(sys.argv[1] + ".go"):
    time.sleep(0.1)
if sys.argv[1].endswith(("piped", "shown")):
    print("saving", flush=True)
open(sys.argv[1], "w").close()
"""


def saver_command(wine, name, flags=0):
    saver = [VENV_PYTHON, script(wine, SAVER, "saver.py"), rf"D:\{name}"]
    return VENV_PYTHON, script(wine, f"import subprocess; subprocess.Popen({saver!r}, creationflags={flags})")


def let_saver_finish(wine, name):
    wine.put(rf"D:\{name}.go", b"")
    wait_until(wine.path(rf"D:\{name}").exists, 20)


def is_relay_running(wine):
    return any(line[-1].startswith("--relay") for line in wine.command_lines())


def test_a_python_that_a_successful_command_leaves_running_keeps_running_and_keeps_its_output(wine):
    with wine.start(CTL, "run", *saver_command(wine, "piped")) as process:
        assert process.wait(60) == 0
        let_saver_finish(wine, "piped")
        assert process.stdout.readline() == "saving\n"
    wait_until(lambda: not is_relay_running(wine))


def test_the_same_holds_at_a_console(wine):
    line = subprocess.list2cmdline([CTL, "run", *saver_command(wine, "shown")])
    wine.put(r"D:\prompt.bat", f"@{line}\r\n@echo returned %errorlevel%\r\n@pause\r\n".encode())
    terminal = Terminal(wine, "cmd", "/c", r"D:\prompt.bat")
    terminal.wait_for("returned 0")
    let_saver_finish(wine, "shown")
    terminal.wait_for("saving")
    wait_until(lambda: not is_relay_running(wine))
    terminal.type("\r")
    terminal.finish()


def test_a_detached_saver_and_a_launchers_app_keep_running(wine):
    detached_process = 8
    assert wine.ctl("run", *saver_command(wine, "detached", detached_process)).returncode == 0
    wine.put(r"D:\app.bat", rf"@start {VENV}\Scripts\pythonw.exe D:\saver.py D:\app".encode())
    result = wine.ctl("run", r"D:\app.bat")
    assert (result.returncode, result.stderr) == (0, "")
    let_saver_finish(wine, "detached")
    let_saver_finish(wine, "app")


WORKERS = """
import subprocess, sys, time
if __name__ == "__main__":
    subprocess.Popen([r"D:\\browser.exe", "-c", "import time; time.sleep(40) # {marker}-browser"])
    for _ in range(3):
        subprocess.Popen([sys.executable, "-c", "import time; time.sleep(99) # {marker}-worker"])
    time.sleep(3)
    print("started", flush=True)
    {ending}
"""


@pytest.mark.parametrize("ending", ["raise MemoryError", "time.sleep(99)"])
def test_workers_end_with_it_and_a_browser_does_not(wine, tmp_path, ending):
    marker = f"{tmp_path.name}-{wine.folder.name}"
    wine.put(r"D:\browser.exe", wine.path(PYTHON).read_bytes())
    job = WORKERS.format(marker=marker, ending=ending)
    home = {"PYTHONHOME": rf"{TOOLS}\python", "WINEPATH": rf"{TOOLS}\python"}
    with wine.put(r"D:\errors.txt", b"").open("w") as errors:
        process = wine.start(CTL, "run", VENV_PYTHON, script(wine, job), stderr=errors, variables=home)
    assert process.stdout.readline() == "started\n"
    if "sleep" in ending:
        process.kill()
    process.wait(30)
    wait_until(lambda: not is_running(f"{marker}-worker"), 10)
    assert is_running(f"{marker}-browser")
    if "Memory" in ending:
        errors = wine.path(r"D:\errors.txt").read_text()
        assert "up to 3 workers" in errors and "stopped 3 Python processes" in errors


def test_only_a_command_that_starts_nothing_restricts_image_loads(wine):
    """Children would inherit the policy. Wine does not enforce it, but logs the call."""

    def sets_policy(*arguments):
        return (
            "SetProcessMitigationPolicy" in wine.ctl(*arguments, variables={"WINEDEBUG": "-all,fixme+process"}).stderr
        )

    assert sets_policy("doctor", VENV)
    assert not sets_policy("doctor", "--run", VENV) and not sets_policy("run", VENV_PYTHON, "-c", "pass")


def test_at_a_console_the_program_has_one_too(wine):
    code = "import sys\nprint([s.isatty() for s in (sys.stdin, sys.stdout, sys.stderr)])\n"
    code += "print('got', input('name? '))\nimport cv2"
    terminal = Terminal(wine, CTL, "run", VENV_PYTHON, script(wine, code))
    terminal.wait_for("name?")
    terminal.type("李 ana\r")
    assert terminal.finish() == 1
    assert "[True, True, True]" in terminal.text and "got 李 ana" in terminal.text and "opencv-python" in terminal.text


def test_only_what_is_redirected_is_a_pipe(wine):
    code = (
        "import sys; print([s.isatty() for s in (sys.stdin, sys.stdout, sys.stderr)]); print('aside', file=sys.stderr)"
    )
    terminal = Terminal(wine, CTL, "run", VENV_PYTHON, script(wine, code), stdout=subprocess.PIPE)
    assert (terminal.finish(), terminal.process.stdout.readline()) == (0, "[True, False, True]\n")
    assert "aside" in terminal.text


def test_ctrl_c_reaches_the_program(wine):
    code = "import time\ntry:\n print('training')\n while 1: time.sleep(0.1)\n"
    code += "except KeyboardInterrupt:\n print('saved'); exit(0)"
    terminal = Terminal(wine, CTL, "run", VENV_PYTHON, script(wine, code))
    terminal.wait_for("training")
    terminal.type("\x03")
    assert terminal.finish(20) == 0 and "saved" in terminal.text


@pytest.mark.parametrize(
    ("command", "words"), [(["nonesuch"], "no such program"), (["train.py"], "run python"), ([], "COMMAND")]
)
def test_a_command_that_cannot_be_run_is_named(wine, command, words):
    result = wine.ctl("run", *command)
    assert (result.returncode, words in result.stderr) == (2, True)
