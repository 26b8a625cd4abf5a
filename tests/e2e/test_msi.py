"""The installer's whole life. The tests run in order, on one machine."""

import json
import subprocess

import pytest

from tests.support.terminal import Terminal
from tools import deps, dlls
from tools.wine import BUILD, INSTALLED, PROBE, TOOLS, VERSION, wait_until

MSI = BUILD / "nvpe.msi"
ROOT = r"D:\it's [x] & 深度"
RUN = r"Software\Microsoft\Windows\CurrentVersion\Run"
TASK = r"C:\windows\system32\tasks\nvpe daily check"
FAILED = 1603 % 256
REBOOT_NEEDED = 3010 % 256


def build_msi(path, version):
    settings = {
        "TOOLS": deps.need("msitools") / "bin",
        "PROGRAMS": BUILD / "windows",
        "VERSION": version,
        "OUTPUT": path,
    }
    definitions = [f"-D{name}={value}" for name, value in settings.items()]
    subprocess.run(["cmake", *definitions, "-P", deps.ROOT / "wix/build-msi.cmake"], check=True)
    return path


@pytest.fixture(scope="module")
def newer(tmp_path_factory):
    return build_msi(tmp_path_factory.mktemp("msi") / "newer.msi", "99.0.0")


def registry(wine, key):
    return wine.run("reg", "query", rf"HKLM\{key}").stdout


def as_student(wine, command):
    return wine.run(PROBE, "non-admin", rf'"{INSTALLED}\nvpectl.exe" {command}')


def start_users_programs(wine):
    """What a logon starts, the icon of a notice, and a console that was left open."""
    notifier = rf"{INSTALLED}\nvpenotify.exe"
    running = [wine.start(notifier), wine.start(notifier, "--show", "title", "text", "menu")]
    console = Terminal(wine, rf"{INSTALLED}\nvpectl.exe", "menu")
    console.wait_for("Your choice")
    wait_until(lambda: [job["name"] for job in wine.ask("top", "--all")["jobs"]].count("nvpenotify.exe") == 2)
    return [*running, console.process]


def assert_ended_with_no_reboot(wine, programs):
    assert [program.wait(10) for program in programs] == [0, 0, 0]
    assert "PendingFileRename" not in registry(wine, r"System\CurrentControlSet\Control\Session Manager")


def start_menu(wine):
    """Wine takes the installing user's, where Windows takes that of all users."""
    return [path.name for path in wine.path("C:").glob("**/Start Menu/Programs/*.lnk")]


def states(wine):
    wait_until(lambda: not wine.ask("status")["scanning"])
    return {file["path"].rsplit("\\")[-1]: file["state"] for file in wine.ask("list")["files"]}


@pytest.mark.parametrize(
    ("properties", "cause"),
    [({"MODE": "adit"}, 'Did you mean "audit"?'), ({"ROOTS": "envs"}, "not a full path"), ({"ROOT": "D:"}, "ROOTS?")],
)
def test_a_bad_property_fails_with_its_cause_and_leaves_nothing(wine, properties, cause):
    code, log = wine.msiexec("/i", MSI, **properties)
    assert (code, cause in log) == (FAILED, True), log
    assert not wine.path(INSTALLED).exists()


def test_without_properties_it_discovers(wine):
    wine.put(r"D:\found\pyvenv.cfg", b"")
    wine.put(r"D:\found\found.dll", dlls.dll())
    assert wine.msiexec("/i", MSI)[0] == 0
    assert states(wine) == {"found.dll": "needs-patch"}  # Wine fails the token's proof
    assert wine.msiexec("/x", MSI)[0] == 0


def test_install(wine):
    for name in ("a.dll", "held.dll", "loaded.dll"):
        wine.put(rf"{ROOT}\{name}", dlls.dll())
    wine.path(rf"{ROOT}\link.dll").hardlink_to(wine.path(rf"{ROOT}\held.dll"))
    assert wine.msiexec("/i", MSI, ROOTS=f"{ROOT}/;{ROOT}", DISCOVER="No", ALLOW_UNCONFINED="1")[0] == 0
    assert set(states(wine).values()) == {"patched"}
    assert wine.ask("config", "show")["settings"]["root"] == [{"path": ROOT, "act_as": "auto"}]
    assert VERSION in registry(wine, r"Software\nvpe")
    assert INSTALLED in registry(wine, r"System\CurrentControlSet\Control\Session Manager\Environment")
    assert "nvpesvc.exe" in registry(wine, r"System\CurrentControlSet\Services\EventLog\Application\nvpe")
    assert "nvpe" in wine.run("uninstaller", "--list").stdout
    assert rf'"{INSTALLED}\nvpenotify.exe"' in registry(wine, RUN)
    assert start_menu(wine) == ["Check my Python environments (nvpe).lnk"]
    assert wine.path(TASK).exists()


def test_a_students_restore_outlasts_rescans_and_restarts(wine):
    assert as_student(wine, rf'restore "{ROOT}\held.dll"').returncode == 0
    assert list(wine.path(r"C:\users").glob("*/AppData/Local/nvpe/holds.jsonl"))
    wine.ctl("rescan", check=True)
    wait_until(lambda: states(wine)["link.dll"] == "skipped")
    wine.run("net", "stop", "nvpe", check=True)
    assert wine.ctl("status").returncode == 3
    wine.run("net", "start", "nvpe", check=True)
    assert states(wine) == {"a.dll": "patched", "loaded.dll": "patched", "held.dll": "skipped", "link.dll": "skipped"}


def test_only_admins_can_open_the_settings_and_users_read_their_copy(wine, agent):
    settings = wine.path(rf"{INSTALLED}\nvpe.toml")
    assert settings.stat().st_mode & 0o007 == 0  # how Wine stores an ACL without users
    assert wine.path(rf"{INSTALLED}\data\published\nvpe.toml").read_bytes() == settings.read_bytes()
    # Wine denies nobody, so a lock stands in for the denial.
    agent.eval(f"keep('settings', _winapi.CreateFile({INSTALLED!r} + r'\\nvpe.toml', 1, 0, 0, 3, 0, 0))")
    shown = as_student(wine, "config show --json").stdout
    agent.eval("_winapi.CloseHandle(kept.pop('settings'))")
    assert json.loads(shown)["settings"]["root"] == [{"path": ROOT, "act_as": "auto"}]


def test_an_elevated_doctor_fix_keeps_the_same_users_restore(wine):
    assert "held" in wine.ask("doctor", ROOT, "--fix")["fixed"][0]
    assert dlls.has_defect(wine.path(rf"{ROOT}\held.dll"))


def test_no_run_overwrites_a_copy_with_the_admins_comments(wine):
    settings = wine.path(rf"{INSTALLED}\nvpe.toml")
    for note in (b"# first note", b"", b"# second note", b""):
        settings.write_bytes(settings.read_bytes() + note)
        assert wine.msiexec("/i", MSI, REINSTALL="ALL", REINSTALLMODE="omus", MODE="patch")[0] == 0
    copies = b"".join(path.read_bytes() for path in settings.parent.glob("nvpe.toml.previous*"))
    assert b"# first note" in copies and b"# second note" in copies


def test_repair(wine):
    wine.path(rf"{INSTALLED}\nvpectl.exe").unlink()
    assert wine.msiexec("/i", MSI, REINSTALL="ALL", REINSTALLMODE="omus")[0] == 0
    assert wine.path(rf"{INSTALLED}\nvpectl.exe").exists()
    assert states(wine)["a.dll"] == "patched"


def test_an_upgrade_keeps_everything_and_a_downgrade_is_refused(wine, newer):
    settings = wine.path(rf"{INSTALLED}\nvpe.toml")
    settings.write_bytes(settings.read_bytes() + b"# the admin's note\r\n")
    kept = {path: path.read_bytes() for path in (settings, wine.path(rf"{INSTALLED}\data\ledger.jsonl"))}
    before = states(wine)
    programs = start_users_programs(wine)
    assert wine.msiexec("/i", newer)[0] == 0
    assert_ended_with_no_reboot(wine, programs)
    assert "nvpenotify" in registry(wine, RUN) and start_menu(wine) and wine.path(TASK).exists()
    assert {path: path.read_bytes() for path in kept} == kept
    assert states(wine) == before
    assert wine.run("uninstaller", "--list").stdout.count("nvpe") == 1

    assert wine.msiexec("/i", MSI)[0] == FAILED
    assert "99.0.0" in registry(wine, r"Software\nvpe")


def test_uninstall_leaves_patches_that_can_still_be_undone(wine, newer):
    programs = start_users_programs(wine)
    portable = wine.start(rf"{TOOLS}\nvpenotify.exe", "--show", "title", "text", "menu")
    assert wine.msiexec("/x", newer)[0] == 0
    assert_ended_with_no_reboot(wine, programs)
    assert portable.poll() is None
    portable.kill()
    assert "nvpenotify" not in registry(wine, RUN) and not start_menu(wine) and not wine.path(TASK).exists()
    assert wine.ctl("status").returncode == 3
    assert not list(wine.path(INSTALLED).rglob("*.exe")) + list(wine.path(INSTALLED).rglob("*.prom"))
    assert INSTALLED not in registry(wine, r"System\CurrentControlSet\Control\Session Manager\Environment")
    assert wine.ask("inspect", rf"{ROOT}\a.dll")["files"][0]["state"] == "patched"


def test_restore_all_then_patch_releases_the_holds(wine):
    assert wine.msiexec("/i", MSI, NOTIFY="0", REPORT_TO=r"C:\windows\Reports")[0] == 0
    settings = wine.ask("config", "show")["settings"]
    assert (settings["notify"], settings["report_to"]) == (False, r"C:\windows\Reports")
    restored = json.loads(as_student(wine, "restore --all --json").stdout)["files"]
    assert [file["path"] for file in restored] == [rf"{ROOT}\a.dll", rf"{ROOT}\loaded.dll"]
    assert as_student(wine, f'patch "{ROOT}"').returncode == 0
    wait_until(lambda: set(states(wine).values()) == {"patched"})


def test_uninstall_with_restore_fails_while_a_recorded_file_is_patched_and_restore_mode_finishes(wine, agent):
    agent.eval(f"keep('job', ctypes.WinDLL({ascii(ROOT)} + r'\\loaded.dll'))")
    code, log = wine.msiexec("/x", MSI, RESTORE="1")
    assert code == FAILED, log
    assert [line for line in log.splitlines() if "not uninstalled" in line and "loaded.dll" in line], log
    assert [path.name for path in wine.path(ROOT).iterdir() if path.read_bytes() != dlls.dll()] == ["loaded.dll"]
    assert "nvpe" in wine.run("uninstaller", "--list").stdout
    wait_until(lambda: wine.ctl("status").returncode != 3)
    assert wine.ask("status")["mode"] == "restore"
    assert wine.ask("config", "show")["settings"]["discover"] is False

    agent.call("unload", "job")
    wait_until(lambda: wine.ask("status")["restore_finished"])
    assert wine.msiexec("/x", MSI, RESTORE="1")[0] == 0
    assert all(path.read_bytes() == dlls.dll() for path in wine.path(ROOT).iterdir())
    assert not list(wine.path(INSTALLED).rglob("*.exe"))


def test_uninstall_without_restore_works_with_a_file_in_use_and_ends_no_busy_nvpectl(wine, agent):
    assert wine.msiexec("/i", MSI, MODE="patch")[0] == 0
    wait_until(lambda: set(states(wine).values()) == {"patched"})
    agent.eval(f"keep('job', ctypes.WinDLL({ascii(ROOT)} + r'\\loaded.dll'))")
    with wine.start(rf"{INSTALLED}\nvpectl.exe", "explain", "-") as busy:
        jobs = wait_until(lambda: [job for job in wine.ask("top", "--all")["jobs"] if job["name"] == "nvpectl.exe"])
        for job in jobs:  # the event that marked a process as idle in 2.0.0, which anybody could create
            agent.eval(rf"ctypes.windll.kernel32.CreateEventW(None, 1, 0, r'Global\nvpe-idle-{job['pid']}')")
        assert wine.msiexec("/x", MSI)[0] in (0, REBOOT_NEEDED)
        assert busy.poll() is None
        busy.kill()
