"""Undo leaves nothing, an opt-out is kept, and "all is well" is true."""

import json
import os
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from tests.support.fleet import is_all_clear
from tests.support.lab import linux_ask, linux_ctl, old_records, put_torch
from tools import dlls
from tools.wine import wait_until

SHIPPED = dlls.dll(twin=dlls.WRITABLE)


def test_restore_takes_the_copies_in_a_folder(tmp_path):
    (tmp_path / "a.dll").write_bytes(SHIPPED)
    linux_ctl("patch", tmp_path / "a.dll", check=True)
    copies = [tmp_path / "env/site-packages" / name / "a.dll" for name in ("torch", "~orch")]
    for copy in copies:
        copy.parent.mkdir(parents=True)
        shutil.copy(tmp_path / "a.dll", copy)
    assert linux_ctl("restore", tmp_path / "env").returncode == 0
    assert [copy.read_bytes() for copy in copies] == [SHIPPED] * 2


def back_out(lab, how):
    """Whether it says that it has finished, and all that it says."""
    if how == "uninstall":
        result = lab.restore_once()
        return result.returncode == 0, result.stdout
    lab.start("mode = 'restore'")
    status = lab.ask("status")
    lab.kill()
    return status["restore_finished"], json.dumps(status)


@pytest.mark.parametrize("how", ["uninstall", "restore mode"])
def test_a_back_out_finds_moved_files_and_waits_for_an_absent_volume(lab, how):
    moved = {"a": r"node_modules\x\a.dll", "b": r"$Recycle.Bin\S-1-5-21-1\$R1.dll", "c": "renamed.bak"}
    for name in (*moved, "gone"):
        lab.put(f"{name}.dll", SHIPPED)
    lab.start()
    lab.kill()
    places = [lab.wine.put(rf"{lab.root}-elsewhere\{place}", b"") for place in moved.values()]
    for name, place in zip(moved, places, strict=True):
        lab.path(f"{name}.dll").rename(place)
    lab.path("gone.dll").unlink()
    assert back_out(lab, how)[0]
    assert [place.read_bytes() for place in places] == [SHIPPED] * 3

    ledger = lab.wine.path(rf"{lab.data}\ledger.jsonl")
    volume = json.loads(ledger.read_text().splitlines()[0])["file"].split("-")[0].encode()
    records = ledger.read_bytes() + old_records(ledger, 2).replace(b'"' + volume + b"-", b'"1a2b3c4d-')
    ledger.write_bytes(records)
    has_finished, said = back_out(lab, how)
    assert not has_finished and "2 files may still be patched on the volume 1A2B-3C4D" in said
    assert lab.ctl("restore", "--give-up", "9999-9999").returncode == 2
    assert lab.ctl("restore", "--give-up", "1a2b-3c4d").returncode == 0
    assert back_out(lab, how)[0] and ledger.read_bytes() == records


def test_a_damaged_ledger_keeps_a_back_out_from_finishing_and_damaged_holds_do_not(lab):
    lab.put("a.dll", SHIPPED)
    lab.start()
    lab.wine.put(rf"{lab.data}\holds.jsonl", b"damaged\n")
    lab.ctl("restore", lab.root)
    assert lab.path("a.dll").read_bytes() == SHIPPED
    lab.kill()
    lab.path("a.dll").unlink()
    lab.wine.put(rf"{lab.data}\ledger.jsonl", b"damaged\n")
    assert [back_out(lab, how)[0] for how in ("uninstall", "restore mode")] == [False, False]


def link_environment(lab, name):
    lab.put(rf"envs\{name}\conda-meta\history", b"")
    lab.path(rf"envs\{name}\Library").mkdir()
    os.link(lab.path(r"pkgs\gpu\Library\a.dll"), lab.path(rf"envs\{name}\Library\a.dll"))
    return lab.at(rf"envs\{name}\Library\a.dll")


@pytest.mark.parametrize("by", ["exclusion", "marker", "audit root"])
def test_an_opt_out_holds_through_the_cache_and_through_another_environment(lab, by):
    lab.put(r"pkgs\urls.txt", b"")
    lab.put(r"pkgs\gpu\Library\a.dll", SHIPPED)
    frozen, other = link_environment(lab, "z"), link_environment(lab, "a")
    folder = lab.at(r"envs\z")
    if by == "marker":
        lab.put(r"envs\z\.nvpe-skip", b"")
    lines = {"exclusion": f"exclude = ['{folder}']", "audit root": f"[[root]]\npath = '{folder}'\nmode = 'audit'"}
    lab.start(lines.get(by, ""), discover=False)
    assert lab.path(frozen).read_bytes() == SHIPPED
    assert lab.files()[other]["reason_id"] == "shared" and "has a hard link" in lab.ctl("status").stdout

    lab.ctl("patch", other)
    lab.ask("rescan")
    wait_until(lambda: "it is patched, although it has a hard link" in lab.ctl("status").stdout)
    lab.settle()
    assert lab.ctl("status").returncode == 1 and "although" in lab.wine.ask("report")["problems"][0]


def test_a_pilot_patches_a_conda_environment_and_a_cache_alone_is_left_in_peace(lab):
    lab.put(r"pkgs\urls.txt", b"")
    unused = lab.put(r"pkgs\other\a.dll", dlls.dll(stamp=2))
    lab.put(r"pkgs\gpu\Library\a.dll", SHIPPED)
    dll = link_environment(lab, "a")
    lab.start(f"mode = 'audit'\n[[root]]\npath = '{lab.at('envs')}'\nmode = 'patch'")
    assert (lab.state(dll), dlls.has_defect(unused), lab.ctl("status").returncode) == ("patched", True, 0)


@pytest.mark.parametrize("pattern", [r"{root}\z-link", "z-link"])
def test_an_exclusion_that_names_a_link_protects_what_it_leads_to(lab, pattern):
    frozen, other = lab.put(r"a-real\a.dll", SHIPPED), lab.put(r"b\a.dll", SHIPPED)
    lab.path("z-link").symlink_to(lab.path("a-real"))
    lab.start(f"exclude = ['{pattern.format(root=lab.root)}']")
    assert (dlls.has_defect(frozen), dlls.has_defect(other)) == (True, False)
    assert "skips it" in lab.wine.ask("inspect", lab.at("z-link"))["files"][0]["coverage"]


def test_an_admins_hold_is_published_at_once_and_deleted_state_comes_back(lab):
    lab.put("a.dll", SHIPPED)
    lab.start()
    lab.ask("pause")
    lab.ctl("restore", lab.root)
    assert '"held":true' in lab.wine.path(rf"{lab.data}\published\holds.jsonl").read_text()
    lab.agent.call("remove_tree", rf"{lab.data}\state")
    wait_until(lab.wine.path(rf"{lab.data}\state\settings.json").exists, seconds=10)


def test_a_restart_opens_only_what_has_changed_or_has_gpu_code(lab):
    for index in range(20):
        lab.put(f"{index}.pyd", dlls.dll(flags=0))
    lab.put("gpu.dll", SHIPPED)
    lab.start("mode = 'audit'")
    lab.kill()
    lab.put("0.pyd", SHIPPED)
    status = lab.start().ask("status")
    assert (status["totals"]["files_checked"], status["counts"]["needs-patch"], status["counts"]["no-fatbin"]) == (
        2,
        2,
        19,
    )


def test_defenders_rule_on_prevalence_counts_as_application_control_where_it_blocks(lab):
    key = r"Software\Policies\Microsoft\Windows Defender\Windows Defender Exploit Guard\ASR\Rules"
    try:
        for action, mode in (("2", "patch"), ("1", "audit")):
            lab.agent.call("set_value", key, "01443614-cd74-433a-b99e-2ecdc07bfc25", action)
            status = lab.start().ask("status")
            assert status["mode"] == mode
            reply = lab.wine.ask("selftest") if mode == "audit" else None
            lab.kill()
    finally:
        lab.agent.call("delete_key", key)
    checks = {check["id"]: check for check in reply["checks"]}
    for name in ("service-running", "service-shared"):
        assert checks[name]["result"] == "fail" and "Defender" in checks[name]["detail"]


def test_a_report_names_what_it_did_not_look_at(tmp_path):
    put_torch(tmp_path / "elsewhere", "11.3")
    (tmp_path / "elsewhere/torch/lib/torch_cuda.dll").write_bytes(SHIPPED)
    for name in ("pth", "link"):
        (tmp_path / name / "Lib/site-packages").mkdir(parents=True)
        (tmp_path / name / "pyvenv.cfg").write_text("")
    (tmp_path / "pth/Lib/site-packages/far.pth").write_text(str(tmp_path / "elsewhere"))
    (tmp_path / "link/Lib/site-packages/torch").symlink_to(tmp_path / "elsewhere/torch")
    (tmp_path / "envs").mkdir()
    (tmp_path / "envs/one").symlink_to(tmp_path / "pth")
    results = {name: linux_ctl("report", tmp_path / name, "--json") for name in ("pth", "link", "envs")}
    assert [result.returncode for result in results.values()] == [1, 1, 1]
    reports = {name: json.loads(result.stdout) for name, result in results.items()}
    assert reports["pth"]["environments"][0]["writable_bytes"] == dlls.PAGE
    assert "site-packages/torch" in reports["link"]["problems"][0] and "envs/one" in reports["envs"]["problems"][0]


def test_a_cached_file_counts_in_the_environment_that_loads_it(tmp_path):
    put_torch(tmp_path / "archive-v0/x", "11.3")
    (tmp_path / "archive-v0/x/torch/lib/torch_cuda.dll").write_bytes(SHIPPED)
    (tmp_path / "venv/Lib/site-packages").mkdir(parents=True)
    (tmp_path / "venv/pyvenv.cfg").write_text("")
    assert linux_ctl("report", tmp_path, "--json").returncode == 0
    (tmp_path / "venv/Lib/site-packages/far.pth").write_text(str(tmp_path / "archive-v0/x"))
    assert linux_ctl("report", tmp_path, "--json").returncode == 1


def test_the_services_report_fails_for_a_problem_and_for_a_link(lab):
    lab.put(r"venv\pyvenv.cfg", b"")
    lab.put(r"venv\Lib\site-packages\a.py", b"")
    lab.start()
    assert is_all_clear(lab.ctl("report", "--json"))
    lab.ask("pause")
    assert not is_all_clear(lab.ctl("report", "--json"))
    lab.ask("resume")
    put_torch(lab.wine.path(f"{lab.root}-far"), "11.3")
    lab.path(r"venv\Lib\site-packages\torch").symlink_to(lab.wine.path(rf"{lab.root}-far\torch"))
    result = lab.ctl("report", "--json")
    assert result.returncode == 1 and "torch" in json.loads(result.stdout)["problems"][0]


def write_report(path, time, problems=()):
    path.write_text(json.dumps({"schema": 1, "host": "lab-1", "time": time, "problems": problems, "environments": []}))
    return path


def test_a_merge_counts_the_newest_of_a_host_by_the_clock_and_names_the_others(tmp_path):
    today = datetime.now(UTC).date()
    earlier = write_report(tmp_path / "lab-1_a.json", f"{today}T15:00:00.25+08:00")
    later = write_report(tmp_path / "lab-1_b.json", f"{today}T09:00:00Z")
    result = linux_ctl("report", "--merge", earlier, later, later, "--json")
    fleet = json.loads(result.stdout)
    assert (result.returncode, fleet["machines"][0]["file"]) == (1, str(later))
    assert [file["file"] for file in fleet["superseded"]] == [str(earlier)]
    assert "same host name" in fleet["machines"][0]["problems"][0]

    write_report(earlier, f"{today - timedelta(days=2)}T01:00:00-05:00")
    result = linux_ctl("report", "--merge", earlier, later, "--json")
    assert (result.returncode, result.stderr) == (0, "")
    assert [file["file"] for file in json.loads(result.stdout)["superseded"]] == [str(earlier)]
    assert "a.json" in linux_ctl("report", "--merge", earlier, later, "--csv", tmp_path / "fleet.csv").stderr


def test_a_merge_overwrites_no_report_and_its_sheet_starts_no_formula_behind_a_semicolon(tmp_path):
    one = write_report(tmp_path / "one.json", "2026-03-01T09:00:00Z")
    two = write_report(tmp_path / "two.json", "2026-03-05T09:00:00Z", ['a;=1+1; @b;"-c;d'])
    before = one.read_bytes()
    assert linux_ctl("report", "--merge", "--csv", one, two).returncode == 2 and one.read_bytes() == before
    linux_ctl("report", "--merge", "--csv", tmp_path / "s.csv", two)
    assert '"a;\'=1+1;\' @b;\'""-c;d"' in (tmp_path / "s.csv").read_text()


@pytest.mark.parametrize("ledger", ["missing", "unreadable", "another"])
def test_with_the_wrong_data_folder_each_command_says_what_it_could_not_know(tmp_path, ledger):
    path, folder = tmp_path / "a.dll", tmp_path / "data"
    path.write_bytes(SHIPPED)
    linux_ctl("patch", path, check=True)
    if ledger == "unreadable":
        for name in ("ledger.jsonl", "history.jsonl"):
            (folder / name).mkdir(parents=True)
    if ledger == "another":
        (tmp_path / "b.dll").write_bytes(dlls.dll(stamp=2))
        linux_ctl("patch", tmp_path / "b.dll", "--data-dir", folder, check=True)
        with (folder / "history.jsonl").open("a") as history:
            history.write("damaged\n")
    inspected = linux_ask("inspect", path, "--data-dir", folder)
    assert inspected["files"][0]["unrecorded"] and bool(inspected["problems"]) == (ledger != "another")
    assert linux_ctl("restore", path, "--data-dir", folder).returncode == 1
    assert linux_ctl("history", "--data-dir", folder).returncode == 1
    assert linux_ask("history", "--data-dir", folder)["problems"]
