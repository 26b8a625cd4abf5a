"""From a real pip install, through the service and nvpenotify, to a notice and the console. The tests run in order."""

import json
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.broken import Shelf
from tests.support.lab import DATA, POLICY, Lab, linux_ask, linux_ctl
from tests.support.terminal import Terminal
from tools import dlls
from tools.wine import TOOLS, wait_until

CTL, NOTIFIER = rf"{TOOLS}\nvpectl.exe", rf"{TOOLS}\nvpenotify.exe"
RETRY = 10
FIND_ICONS_WINDOW = "ctypes.windll.user32.FindWindowExW(ctypes.c_void_p(-3), None, 'nvpenotify', None)"
ICON_MESSAGE, BALLOON_CLICK = 0x8001, 0x405


def install_broken(shelf):
    """The download was cut short, and another would be whole."""
    shelf.offer("app", "2.0", files={"app/__init__.py": b"from . import core", "app/core.pyd": dlls.dll(flags=0)[:900]})
    shelf.install("app")
    shelf.offer("app", "2.0")


@pytest.fixture(scope="module")
def scene(wine, agent):
    """One quiet period serves for all the environments."""
    lab = Lab(wine, agent)
    scene = SimpleNamespace(
        lab=lab,
        broken=Shelf(wine, "a & 100%OS% 深度"),
        healthy=Shelf(wine),
        read_only=Shelf(wine),
        repairing=Shelf(wine),
    )
    lab.start(discover=True)
    scene.notifier = wine.start(NOTIFIER)
    scene.healthy.offer("pure", "1.0")
    scene.healthy.install("pure")
    scene.ran = wine.path(r"D:\ran")
    wine.path(scene.read_only.folder).chmod(0o555)
    agent.call("write", lock := rf"{scene.repairing.folder}\.nvpe-repair\lock", b"")
    agent.eval(f"keep('lock', open({lock!r}))")
    (scene.broken.site / "spy.pth").write_text(
        r"import os; 'pip' in __import__('sys').orig_argv[1] or open(r'D:\ran', 'w')"
    )
    for shelf in (scene.read_only, scene.repairing, scene.broken):
        install_broken(shelf)
    scene.ran.unlink(missing_ok=True)
    scene.contents = scene.broken.contents()
    yield scene
    scene.notifier.kill()
    lab.kill()


def notified(wine):
    return [notice["environment"] for notice in wine.ask("notices")["notices"]]


def check(shelf):
    return shelf.wine.ctl("notices", "--check-env", shelf.folder).returncode


def test_a_broken_install_gives_one_notice_and_nothing_is_run_or_changed(wine, scene):
    assert wine.run(NOTIFIER).returncode == 0  # a second one leaves it to the first
    (notice,) = wait_until(lambda: wine.ask("notices")["notices"], seconds=180, interval=2)
    assert all(install["quiet_ms"] >= 20_000 for install in scene.lab.ask("installs")["installs"])
    finding = scene.broken.ask("doctor")["findings"][0]
    assert notice == {"time": notice["time"], "environment": scene.broken.folder} | {
        field: finding[field] for field in ("id", "summary")
    }
    assert not scene.ran.exists() and scene.broken.contents() == scene.contents


def test_there_is_no_second_notice_and_none_for_what_is_healthy_read_only_or_being_repaired(wine, scene):
    shelves = (scene.broken, scene.healthy, scene.read_only, scene.repairing)
    assert {install["environment"] for install in scene.lab.ask("installs")["installs"]} == {s.folder for s in shelves}
    assert [check(shelf) for shelf in shelves] == [0, 0, 0, RETRY]
    assert notified(wine) == [scene.broken.folder]


def test_the_program_that_stays_has_not_loaded_the_window_system(scene):
    loaded = Path(f"/proc/{scene.notifier.pid}/maps").read_text()
    assert "advapi32.dll" in loaded and "user32.dll" not in loaded


def test_a_click_opens_the_console_on_that_environment(wine, agent, scene):
    window = wait_until(lambda: agent.eval(FIND_ICONS_WINDOW))
    agent.eval(f"ctypes.windll.user32.PostMessageW({window}, {ICON_MESSAGE}, 0, {BALLOON_CLICK})")
    # With no display, the console closes at once.
    assert wait_until(lambda: ["menu", scene.broken.folder] in [line[1:] for line in wine.command_lines()], interval=0)
    wait_until(lambda: not agent.eval(FIND_ICONS_WINDOW))


def test_the_user_and_the_policy_can_each_silence_it(wine, agent, scene):
    assert wine.ask("notices", "--off")["silenced"]
    agent.eval("kept.pop('lock').close()")
    assert check(scene.repairing) == 0
    agent.call("set_value", POLICY, "notify", 0)
    wait_until(lambda: scene.lab.ask("installs") == {"schema": 1, "installs": [], "may_warn_of_commit": False})
    assert not wine.ask("notices", "--on")["silenced"]
    assert check(scene.repairing) == 0
    assert notified(wine) == [scene.broken.folder]


def test_the_console_lists_checks_and_repairs_with_no_command(wine, scene):
    (scene.broken.site / "spy.pth").unlink()
    console = Terminal(wine, CTL, "menu", variables=scene.broken.variables, columns=200)
    console.wait_for("Your choice")
    assert scene.healthy.folder in console.text and scene.read_only.folder not in console.text
    for keys, answer in (
        ("7", "no environment with the number 7"),
        ("1", "Look for a repair?"),
        ("y", "Download and try?"),
        ("y", "Apply this plan?"),
    ):
        console.type(keys + "\r")
        console.wait_for(answer)
    console.type("y\r")
    console.wait_for("Press Enter to continue.")
    assert "The environment is repaired" in console.text and scene.broken.imports("app")
    console.type("\rs\r")
    console.wait_for("Your notices are off.")
    console.type("\r")
    assert console.finish() == 0


def test_ctrl_c_stops_one_repair_and_not_the_next(wine):
    shelf = Shelf(wine)
    code = "import os, time\nis_first = not os.path.exists('D:/started')\nopen('D:/started', 'w').close()\n"
    shelf.offer("slow", "1.0", code + "time.sleep(100 if is_first else 1)")
    shelf.install("slow")
    console = Terminal(wine, CTL, "menu", shelf.folder, variables=shelf.variables, columns=200)
    console.wait_for("Continue? [y/N]")
    console.type("y\r")
    wait_until(wine.path(r"D:\started").exists)
    console.type("\x03")
    console.wait_for("Press Enter to continue.")
    console.type(f"\r{shelf.folder}\ry\r\r\r")
    assert console.finish() == 0
    assert console.text.count("stopped by Ctrl+C") == 1 and "can be imported" in console.text, console.text


def test_the_console_stays_open_after_an_error(wine):
    console = Terminal(wine, CTL, "menu", r"D:\gone")
    console.wait_for("Press Enter to continue.")
    assert "does not exist" in console.text
    console.type("\r")
    console.wait_for("Your choice")
    console.type("\r")
    assert console.finish() == 0


@pytest.mark.parametrize("release", ["v2", "v3"])
def test_the_stored_record_opens_in_both_languages_and_outlasts_damage(tmp_path, release):
    assert linux_ask("notices") == {"schema": 1, "notices": [], "silenced": False, "damaged_lines": 0}
    (tmp_path / "nvpe").mkdir()
    record = shutil.copy(DATA / release / "notices.jsonl", tmp_path / "nvpe")
    stored = [json.loads(line) for line in (DATA / release / "notices.jsonl").read_text().splitlines()]
    wanted = [{field: line[field] for field in ("time", "environment", "id", "summary")} for line in stored]
    assert linux_ask("notices", "--lang", "zh-CN")["notices"] == wanted
    assert stored[0]["shown"] in linux_ctl("notices", "--lang", "zh-CN").stdout
    assert stored[0]["summary"] in linux_ctl("notices", "--lang", "en").stdout
    with open(record, "ab") as file:
        file.write(b'\0\xff{"format":1,"ti')
    assert linux_ask("notices")["notices"] == wanted
    assert "1 line of the record of notices is damaged" in linux_ctl("notices").stderr
