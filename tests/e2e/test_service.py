"""The real service, in a console."""

import os
import signal
import time

import pytest

from tests.support.lab import POLICY
from tools import dlls
from tools.wine import BUILD, wait_until

PROFILES = r"Software\Microsoft\Windows NT\CurrentVersion\ProfileList"


def test_sees_new_moved_in_and_overwritten_files(lab, agent):
    lab.put(r"old\deep\a.dll", dlls.dll(flags=0))
    lab.start()
    lab.write(r"old\deep\a.dll", dlls.dll())
    lab.write(r"新的\B.PYD", dlls.dll())
    lab.write(r"D:\staging\lib\c.dll", dlls.dll())
    agent.call("os.rename", r"D:\staging", lab.at("moved"))
    for name in (r"old\deep\a.dll", r"新的\B.PYD", r"moved\lib\c.dll"):
        lab.wait_for(name, "patched")
        assert lab.path(name).read_bytes() == dlls.dll(flags=dlls.READ_ONLY)
    agent.call("remove_tree", lab.at("old"))
    lab.wait_for(r"old\deep\a.dll", None)


def test_waits_for_the_writer(lab, agent):
    lab.start()
    agent.eval(f"keep('file', open({lab.at('a.dll')!r}, 'wb', 0))")
    agent.call("kept['file'].write", dlls.dll()[:9000])
    lab.wait_for("a.dll", "pending")
    agent.call("kept['file'].write", dlls.dll()[9000:])
    wait_until(lambda: "being written" in lab.files()[lab.at("a.dll")]["reason"])
    assert "pending" in lab.ctl("status").stdout
    assert dlls.has_defect(lab.path("a.dll"))
    agent.eval("kept.pop('file').close()")
    lab.wait_for("a.dll", "patched")


def test_waits_for_a_job_without_disturbing_it(lab, agent):
    lab.put("a.dll", dlls.dll())
    agent.eval(f"keep('job', ctypes.WinDLL({lab.at('a.dll')!r}))")
    lab.start()
    lab.wait_for("a.dll", "pending")
    assert lab.ctl("patch", lab.root).returncode == 1
    assert agent.eval(f"ctypes.string_at(kept['job']._handle + {dlls.FATBIN_AT}, 4).hex()") == "50ed55ba"
    agent.call("unload", "job")
    lab.wait_for("a.dll", "patched")


def test_only_audits_when_its_token_fails_the_proof(lab):
    lab.put("a.dll", dlls.dll())
    lab.start(unconfined=False)
    status = lab.ask("status")
    assert (status["mode"], status["counts"]["needs-patch"]) == ("audit", 1)
    assert "allow_unconfined" in lab.ctl("status").stdout


@pytest.mark.parametrize(
    ("key", "name", "value", "words"),
    [
        (
            r"System\CurrentControlSet\Control\CI\Policy",
            "VerifiedAndReputablePolicyState",
            1,
            "Smart App Control is on",
        ),
        (r"System\CurrentControlSet\Control\CI\Policy", "VerifiedAndReputablePolicyState", 2, "is in evaluation"),
        (r"Software\Policies\Microsoft\Windows\SrpV2\Dll\rule", "Value", 1, "AppLocker"),
    ],
)
def test_only_audits_under_application_control(lab, agent, key, name, value, words):
    lab.put("a.dll", dlls.dll())
    agent.call("set_value", key, name, value)
    try:
        lab.start()
        assert words in lab.ctl("status").stdout
        assert lab.state("a.dll") == "needs-patch"
        lab.write(lab.settings, lab.settings_text("ignore_app_control = true"))
        lab.wait_for("a.dll", "patched")
    finally:
        agent.call("delete_key", key)


def test_only_audits_under_app_locker_rules_from_mdm(lab):
    policy = lab.put(
        r"C:\windows\system32\AppLocker\MDM\1\2\AppLocker\ApplicationLaunchRestrictions\lab\DLL\Policy",
        '<RuleCollection Type="Dll" EnforcementMode="Enabled"><FileHashRule/></RuleCollection>'.encode("utf-16-le"),
    )
    lab.put("a.dll", dlls.dll())
    try:
        lab.start()
        assert "AppLocker enforces DLL rules from MDM" in lab.ctl("status").stdout
        assert lab.state("a.dll") == "needs-patch"
    finally:
        policy.unlink()
    lab.ask("reload")
    lab.wait_for("a.dll", "patched")


def test_settings_and_policy_apply_live_and_bad_ones_are_kept_out(lab, agent):
    lab.put("a.dll", dlls.dll())
    lab.start("mode = 'audit'")
    lab.write(lab.settings, lab.settings_text("mdoe = 'patch'"))
    assert "line 3" in wait_until(lambda: lab.events(400))[0]
    assert (lab.ask("status")["mode"], lab.ctl("reload").returncode) == ("audit", 2)

    lab.write(lab.settings, lab.settings_text("mode = 'Patch'").decode().replace("\n", "\r\n").encode("utf-16"))
    lab.wait_for("a.dll", "patched")
    try:
        agent.call("set_value", POLICY, "mode", "restore")
        lab.wait_for("a.dll", "needs-patch", seconds=10)
        assert lab.path("a.dll").read_bytes() == dlls.dll()
        assert "Policies" in lab.wine.ask("config", "show")["sources"]["mode"]
    finally:
        agent.call("delete_key", POLICY)
    lab.ask("reload")
    lab.wait_for("a.dll", "patched", seconds=10)


def test_a_console_refuses_bad_settings(lab):
    lab.wine.put(lab.settings, b"mode = 'x'")
    assert lab.wine.run(*lab.command()).returncode == 2


def test_refuses_settings_and_data_that_others_can_write(lab):
    lab.wine.path(lab.settings).chmod(0o666)
    assert "is not an admin" in lab.wine.run(*lab.command()).stdout
    lab.wine.path(lab.settings).chmod(0o644)
    lab.wine.path(lab.data).chmod(0o777)
    assert lab.wine.run(*lab.command()).returncode == 4


def test_refuses_a_data_folder_with_a_wrong_owner(lab):
    if os.geteuid() != 0:
        pytest.skip("only root can give a folder to another user")
    lab.wine.path(lab.data).mkdir()
    os.chown(lab.wine.path(lab.data), 12345, 12345)
    result = lab.wine.run(*lab.command())
    assert (result.returncode, "is not an admin" in result.stdout) == (4, True)


def test_a_root_may_appear_late_and_come_back(lab, agent):
    lab.start(root=lab.at(r"late\envs"))
    assert "does not exist" in lab.ctl("status").stdout
    for _ in range(2):
        lab.write(r"late\envs\a.dll", dlls.dll())
        lab.wait_for(r"late\envs\a.dll", "patched")
        agent.call("remove_tree", lab.at("late"))
        lab.wait_for(r"late\envs\a.dll", None)


def test_heals_after_a_real_overflow(lab, agent):
    lab.put(r"many\x", b"")
    lab.start()
    lab.process.send_signal(signal.SIGSTOP)
    agent.eval(f"[write({lab.root!r} + rf'\\many\\{{i:0100}}', b'') for i in range(3000)] and 0")
    lab.write("a.dll", dlls.dll())
    lab.process.send_signal(signal.SIGCONT)
    lab.wait_for("a.dll", "patched")
    assert lab.ask("status")["totals"]["overflows"] > 0


def test_follows_no_link_and_leaves_nothing_behind(lab, agent):
    target = lab.put(r"D:\elsewhere\a.dll", dlls.dll())
    lab.path("link").symlink_to(target.parent)
    lab.put("b.dll", dlls.dll())
    lab.start()
    lab.path("later").symlink_to(target.parent)
    lab.write("c.dll", dlls.dll())
    lab.wait_for("c.dll", "patched")
    assert dlls.has_defect(target)
    assert sorted(os.listdir(lab.path(""))) == ["b.dll", "c.dll", "later", "link"]


def test_a_name_stays_text_in_the_log(lab):
    lab.put("a%1\u2028\u009b.dll", dlls.dll())
    lab.start()
    assert "a%1<U+2028><U+009B>.dll" in lab.log()


def test_pause_resume_and_a_clean_stop(lab):
    lab.start()
    assert lab.ctl("pause").returncode == 0
    lab.write("a.dll", dlls.dll())
    time.sleep(0.5)
    assert dlls.has_defect(lab.path("a.dll")) and "paused" in lab.ctl("status").stdout
    assert lab.ctl("resume").returncode == 0
    lab.wait_for("a.dll", "patched")
    follower = lab.wine.start(r"C:\windows\tools\nvpectl.exe", "events", "--follow")
    assert any("Patched 1 file" in line for line in follower.stdout)

    lab.process.send_signal(signal.SIGINT)
    assert lab.process.wait(timeout=30) == 0
    assert lab.log().rstrip().endswith("nvpe stopped.")
    assert follower.wait(timeout=30) == 3


def test_two_services_on_one_ledger_lose_nothing(lab):
    """Windows refuses the second its pipe. Wine does not, which makes them a test of the ledger."""
    for index in range(100):
        lab.put(f"{index}.dll", dlls.dll(stamp=index))
    other = lab.wine.start(*lab.command())
    try:
        lab.start()
        wait_until(lambda: not any(dlls.has_defect(path) for path in lab.path("").iterdir()))
    finally:
        other.kill()
        lab.kill()
    assert lab.ctl("restore", lab.root).returncode == 0
    assert all(lab.path(f"{index}.dll").read_bytes() == dlls.dll(stamp=index) for index in range(100))


def test_discovery_covers_new_profiles_and_volumes_but_no_game(lab, agent):
    nvml = lab.wine.put(r"C:\windows\system32\nvml.dll", (BUILD / "windows/nvml.dll").read_bytes())
    game = lab.put(r"D:\games\PhysX.dll", dlls.dll())
    for index in range(500):
        lab.put(rf"D:\many\{index}\pyvenv.cfg", b"")
        lab.put(rf"D:\many\{index}\a.dll", dlls.dll())
    lab.start(discover=True)
    nvml.unlink()
    assert len(lab.ctl("status").stdout.splitlines()) <= 24

    # The key has this name after a logon with a temporary profile.
    agent.call("set_value", rf"{PROFILES}\S-1-5-21-1-2-3-1001.bak", "ProfileImagePath", r"%SystemDrive%\users\李明")
    home = r"C:\users\李明\miniconda3"
    lab.write(rf"{home}\Lib\site-packages\torch\lib\a.dll", dlls.dll())
    lab.write(rf"{home}\Lib\site-packages\torch\version.py", b"__version__ = '1.12.1'\ncuda = '11.6'")
    lab.write(rf"{home}\conda-meta\history", b"")

    def summary():
        found = [entry for entry in lab.ask("status")["environments"] if entry["path"] == home]
        return [(e["kind"], e["owner"], e["torch"], e["cuda"], e["saved_bytes"], e["runs_on_gpu"]) for e in found]

    wait_until(lambda: summary() == [("conda", "李明", "1.12.1", "11.6", 4096, False)])
    assert "no code for this GPU" in lab.ctl("status").stdout
    wait_until(lambda: any(home in message for message in lab.events(302)))
    assert dlls.has_defect(game)
