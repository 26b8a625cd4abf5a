"""A sick machine as its admin sees it, and the advice followed until the machine is healthy."""

import html
import json
import os
import re
import shlex

import pytest

from tests.e2e.test_accept_script import NEWER_NAMES, powershell
from tests.e2e.test_repair import use_uv
from tests.support.broken import Shelf
from tests.support.fleet import BUILDS, made_up_environment, made_up_report, save_reports
from tests.support.lab import DATA, linux_ask, linux_ctl, put_torch
from tools import deps, dlls
from tools.wine import BUILD, PROBE, TOOLS, wait_until

CARD = r"System\CurrentControlSet\Enum\PCI\VEN_10DE&DEV_2B85\1"
MEMORY = r"System\CurrentControlSet\Control\Session Manager\Memory Management"
VARIABLES = r"System\CurrentControlSet\Control\Session Manager\Environment"
NVML = r"C:\windows\system32\nvml.dll"
RUNTIME = r"C:\windows\system32\msvcp140.dll"
INTUNE = deps.ROOT / "config/monitoring/intune-detect.ps1"


def plug_in_card(agent):
    agent.call("set_value", CARD, "HardwareID", [r"PCI\VEN_10DE&DEV_2B85", r"PCI\VEN_10DE&DEV_2B85&CC_0300"])
    agent.call("set_value", CARD, "ClassGUID", "{4D36E968-E325-11CE-BFC1-08002BE10318}")
    agent.call("set_value", CARD, "DeviceDesc", "NVIDIA GeForce RTX 5090")


def put_package(lab, environment, is_whole):
    site = rf"{environment}\Lib\site-packages"
    lab.put(rf"{environment}\pyvenv.cfg", b"version = 3.10.4\n")
    lab.put(rf"{site}\app-1.0.dist-info\METADATA", b"Name: app\nVersion: 1.0\n")
    lab.put(rf"{site}\app-1.0.dist-info\RECORD", b"app/__init__.py,,\napp/core.py,,\n")
    for name in ["__init__.py", "core.py"][: 1 + is_whole]:
        lab.put(rf"{site}\app\{name}", b"")


def errors(health):
    return {(problem["id"], problem["environment"]) for problem in health if problem["severity"] == "error"}


def health_events(lab):
    return [(event["id"], event["reason"]) for event in lab.ask("events")["events"] if event["id"] in (205, 308, 309)]


def commands_on(page):
    return [html.unescape(command) for command in re.findall(r"<code>(.*?)</code>", page.read_text())]


def test_one_verdict_from_the_fault_to_its_fix(lab, agent, tmp_path):
    course, students = lab.at("course"), agent.eval("os.environ['USERPROFILE']") + r"\own"
    for environment in (course, students):
        put_package(lab, environment, is_whole=False)
    plug_in_card(agent)
    agent.call("set_value", MEMORY, "PagingFiles", [r"C:\pagefile.sys 16 16"])
    share = lab.wine.path(r"C:\windows\reports")
    share.mkdir()
    lab.start(r"report_to = 'C:\windows\reports'", discover=True)
    agent.call("set_value", r"Software\nvpe", "InstallFolder", lab.home)
    assert "unknown" in lab.ctl("status").stdout

    daily = lab.ctl("report", "--daily", "--json")
    assert (daily.returncode, daily.stderr) == (0, "")
    (saved,) = share.iterdir()
    faults = {("driver-not-working", None), ("page-file-too-small", None), ("module-missing", course)}
    if json.loads(saved.read_text())["machine"]["ram_bytes"] >= 60 << 30:
        pytest.skip("with this much RAM, no page file is too small")
    (merged,) = linux_ask("report", "--merge", share, "--html", tmp_path / "fleet.html")["machines"]
    assert errors(lab.ask("status")["health"]) == errors(merged["health"]) == faults
    assert sorted(health_events(lab)) == [
        (308, "driver-not-working"),
        (308, "page-file-too-small"),
        (309, "module-missing"),
    ]
    metrics = lab.wine.path(rf"{lab.data}\metrics\nvpe.prom")
    wait_until(
        lambda: set(re.findall(r'health_problems\{id="(.*)"\} 1', metrics.read_text())) == {id for id, _ in faults}
    )
    brief = lab.ctl("status", "--brief")
    assert (brief.returncode, brief.stdout.count("\n"), len(brief.stdout) <= 301) == (1, 1, True)

    wait_until(lambda: "module-missing" in lab.wine.path(rf"{lab.data}\state\events.json").read_text())
    lab.kill()
    lab.start()
    assert len(health_events(lab)) == 3 and errors(lab.ask("status")["health"]) == faults

    commands = commands_on(tmp_path / "fleet.html")
    assert "nvpectl status" in commands and f'nvpectl repair "{course}"' in commands
    status = lab.ctl("status").stdout
    assert "reinstall the NVIDIA driver" in status
    lab.wine.put(NVML, (BUILD / "windows/nvml.dll").read_bytes())
    lab.wine.put(r"D:\fix.bat", re.search(r"reg add .*", status)[0].replace("%", "%%").encode())
    lab.wine.run("cmd", "/c", r"D:\fix.bat", check=True)
    put_package(lab, course, is_whole=True)
    assert lab.ctl("report", "--daily").returncode == 0
    wait_until(lambda: lab.ask("status")["health"] == [])
    assert lab.ctl("status").returncode == linux_ctl("report", "--merge", share, "--json").returncode == 0
    assert [id for id, _ in health_events(lab)].count(205) == 3

    share.chmod(0o777)  # how Wine stores an ACL that lets everyone write
    assert lab.ctl("report", "--daily").returncode == 1
    assert errors(lab.ask("status")["health"]) == {("report-not-saved", None)}
    assert lab.wine.run(PROBE, "non-admin", rf"{TOOLS}\nvpectl.exe report --daily").returncode == 4
    agent.call("delete_key", r"Software\nvpe")


def test_a_check_while_a_root_is_away_resolves_nothing(lab):
    put_package(lab, lab.at("course"), is_whole=False)
    lab.start()
    assert lab.ctl("report", "--daily").returncode == 0
    wait_until(lambda: (309, "module-missing") in health_events(lab))
    lab.kill()
    root = lab.wine.path(lab.root)
    away = root.rename(root.with_suffix(".away"))
    lab.start()
    assert lab.ctl("report", "--daily").returncode == 1
    lab.kill()
    away.rename(root)
    lab.start()
    assert ("not-checked", None) in errors(lab.ask("status")["health"])
    assert (205, "module-missing") not in health_events(lab)


def fleet_page(reports, page, *options):
    """The ids of its tasks, and its commands."""
    tasks = linux_ask("report", "--merge", reports, "--html", page, *options)["tasks"]
    return [task["id"] for task in tasks], commands_on(page)


def test_the_tasks_for_a_stopped_service_an_old_runtime_and_a_stale_report_end(lab, agent, tmp_path):
    """Wine can run neither winget nor a scheduled task, so the test does what those commands would."""
    share, page = lab.wine.path(r"C:\windows\tasks-share"), tmp_path / "fleet.html"
    share.mkdir()
    lab.wine.put(NVML, (BUILD / "windows/nvml.dll").read_bytes())
    agent.call("set_value", MEMORY, "PagingFiles", [r"?:\pagefile.sys"])
    lab.start(r"report_to = 'C:\windows\tasks-share'")
    agent.call("set_value", r"Software\nvpe", "InstallFolder", lab.home)
    lab.kill()
    assert lab.ctl("report", "--daily").returncode == 3
    assert fleet_page(share, page) == (["service-down"], ["sc.exe start nvpe"])

    runtime = lab.wine.path(RUNTIME)
    aside = runtime.rename(runtime.with_suffix(".aside"))
    lab.start()
    assert "The last daily check failed" in lab.ctl("status").stdout
    assert lab.ctl("report", "--daily").returncode == 0
    tasks, (command,) = fleet_page(share, page)
    assert tasks == ["runtime-too-old"] and "VCRedist" in command and command in lab.ctl("status").stdout
    aside.rename(runtime)

    save = next(share.iterdir())
    save.write_text(json.dumps(made_up_report(save.stem, days_old=8) | {"health": []}))
    assert fleet_page(share, page) == (["stale-report"], ['schtasks /run /tn "nvpe daily check"'])
    assert lab.ctl("report", "--daily").returncode == 0
    assert fleet_page(share, page) == ([], [])
    wait_until(lambda: lab.ask("status")["health"] == [])

    save.unlink()
    settings = lab.wine.path(rf"{lab.home}\nvpe.toml")
    valid = settings.read_text()
    settings.write_text("notify = yes\n" + valid)
    lab.ctl("reload")
    lab.ctl("report", "--daily")
    assert fleet_page(share, page) == (["problems"], ["nvpectl status"])
    settings.write_text(valid)
    lab.ask("reload")

    put_torch(lab.wine.path(lab.at(r"cpu\Lib\site-packages")), None)
    lab.put(r"cpu\pyvenv.cfg", b"version = 3.10.4\n")
    lab.kill()
    lab.start()
    assert lab.ctl("report", "--daily").returncode == 0
    status = lab.ctl("status")
    assert (status.returncode, "[cpu-only-build]" in status.stdout) == (0, True), status.stdout

    lab.ask("pause")
    assert lab.ctl("report", "--daily").returncode == 1
    assert errors(lab.ask("status")["health"]) == {("not-checked", None)}
    agent.call("delete_key", r"Software\nvpe")
    lab.wine.path(NVML).unlink()


def offer_torch(shelf, version, cuda, architecture, code=""):
    library = shelf.wine.path(rf"{shelf.home}\a.dll")
    dlls.write_large_dll(library, 1, architecture=architecture, flags=dlls.READ_ONLY)
    files = {"torch/__init__.py": code.encode(), "torch/lib/torch_cuda.dll": library.read_bytes()}
    files["torch/version.py"] = f"__version__ = {version!r}\ncuda = {cuda!r}\n".encode()
    shelf.offer("torch", version, files=files)


def test_a_build_for_another_machines_card_is_not_tested_on_this_one(wine):
    shelf = Shelf(wine)
    offer_torch(shelf, "2.7.1+cu128", "12.8", 120, "from unittest.mock import MagicMock as M\ncuda = ones = M()")
    offer_torch(shelf, "2.7.1+cu126", "12.6", 61, "def __getattr__(name): raise AttributeError('no kernel image')")
    shelf.install("torch===2.7.1+cu128")
    use_uv(shelf)
    wine.put(NVML, (BUILD / "windows/nvml.dll").read_bytes())
    result = shelf.ctl("repair", "--gpu", "6.1", "--yes")
    wine.path(NVML).unlink()
    assert (result.returncode, shelf.versions()) == (0, ["torch-2.7.1+cu126"]), result.stdout


def test_the_task_for_an_rtx_50_ends_with_a_build_that_runs_on_it(wine, tmp_path):
    shelf = Shelf(wine)
    offer_torch(shelf, "1.12.1+cu116", "11.6", 86)
    offer_torch(shelf, "2.7.1+cu128", "12.8", 120)
    shelf.install("torch===1.12.1+cu116")
    use_uv(shelf)

    def page(card):
        (environment,) = shelf.ask("report", "--gpu", card)["environments"]
        environment["unchecked"] = []  # the prefix has no driver, and its Python is behind a link
        save_reports(tmp_path / "share", [made_up_report("a", [environment])])
        return fleet_page(tmp_path / "share", tmp_path / "fleet.html", "--gpu", "RTX 5090")

    def follow(command, *more):
        return wine.ctl(
            *(word.strip('"') for word in shlex.split(command, posix=False)[1:]), *more, variables=shelf.variables
        )

    tasks, (doctor,) = page("8.6")
    assert tasks == ["no-code-for-gpu"]
    advice = follow(doctor).stdout
    repair = re.search(r"nvpectl repair .*--gpu.*", advice)
    assert repair, advice
    result = follow(repair[0], "--yes")
    assert (shelf.versions(), page("12.0")) == (["torch-2.7.1+cu128"], ([], [])), result.stdout


def test_a_shared_environment_is_judged_with_the_machines_path(lab, agent):
    lab.put(r"v\pyvenv.cfg", b"version = 3.10.4\n")
    site = r"v\Lib\site-packages"
    lab.put(rf"{site}\tensorflow\__init__.py", b"")
    lab.put(rf"{site}\tensorflow-2.10.1.dist-info\METADATA", b"Name: tensorflow\nVersion: 2.10.1\n")
    lab.put(rf"{site}\tensorflow\python\platform\build_info.py", b"OrderedDict([('cuda_version', '64_112')])")
    lab.start()

    def missing():
        (environment,) = lab.wine.ask("report", "--gpu", "8.6", variables={"WINEPATH": r"D:\mine"})["environments"]
        assert environment["unchecked"] == []
        return " ".join(found["evidence"] for found in environment["findings"] if found["id"] == "dll-missing")

    for folder in ("mine", "cuda"):
        lab.put(rf"D:\{folder}\cudart64_110.dll", dlls.dll(flags=dlls.READ_ONLY))
    assert "cudart64_110.dll" in missing()
    save_reports(lab.wine.path(r"D:\fleet"), [made_up_report("a")])
    fit = lab.wine.ctl("doctor", lab.at("v"), "--fleet", r"D:\fleet", "--json", variables={"WINEPATH": r"D:\mine"})
    assert "cudart64_110.dll" in fit.stdout
    agent.call("set_value", VARIABLES, "CUDA_BIN", r"D:\cuda")
    agent.call("set_value", VARIABLES, "PATH", r"%SystemRoot%\system32;%CUDA_BIN%")
    assert "cudart64_110.dll" not in missing()

    agent.call("set_value", VARIABLES, "PATH", r"\\server\tools;%SystemRoot%\system32;Q:\bin;%CUDA_BIN%")
    assert "cudart64_110.dll" not in missing()
    (warning,) = [problem for problem in lab.wine.ask("report")["health"] if problem["id"] == "not-checked"]
    assert warning["severity"] == "warning" and r"\\server\tools" in warning["detail"] and "Q:" in warning["detail"]


def test_doctor_answers_for_a_whole_fleet(tmp_path):
    site = tmp_path / "course/Lib/site-packages"
    put_torch(site, "12.1")
    (site / "../../pyvenv.cfg").write_text("version = 3.10.4\n")
    dlls.write_large_dll(site / "torch/lib/torch_cuda.dll", 1, architecture=86)
    reports = [made_up_report("a"), made_up_report("b"), made_up_report("old", driver="516.94")]
    save_reports(tmp_path / "share", [*reports, made_up_report("new", card=("RTX 5090", "12.0"))])
    arguments = ["doctor", tmp_path / "course", "--fleet", tmp_path / "share"]
    assert [(kind["gpu"], kind["driver"], kind["hosts"], kind["runs"]) for kind in linux_ask(*arguments)["fleet"]] == [
        ("RTX 3060", "516.94", ["old"], False),
        ("RTX 5090", "572.16", ["new"], False),
        ("RTX 3060", "572.16", ["a", "b"], True),
    ]
    result = linux_ctl(*arguments)
    assert result.returncode == 1 and "cu128 serves RTX 3060, RTX 5090" in result.stdout
    for name in ("2.json", "3.json"):
        (tmp_path / "share" / name).unlink()
    assert linux_ctl(*arguments).returncode == 0
    (tmp_path / "share/cut.json").write_text("{")
    assert linux_ctl(*arguments).returncode == 1


def test_a_folder_without_packages_or_an_unfinished_environment_is_not_said_to_run(tmp_path):
    save_reports(tmp_path / "share", [made_up_report("a")])
    course = tmp_path / "course"
    course.mkdir()
    (kind,) = linux_ask("doctor", course, "--fleet", tmp_path / "share")["fleet"]
    assert (kind["result"], "nothing to check" in kind["reason"]) == ("unknown", True)
    (course / ".nvpe-unfinished").touch()
    assert linux_ask("doctor", course)["findings"][0]["id"] == "setup-unfinished"


def test_an_earlier_releases_report_without_a_gpu_may_hide_a_dead_driver(tmp_path):
    course, no_gpu = [made_up_environment(BUILDS[1], r"D:\course")], {"gpus": []}
    reports = [
        made_up_report("dead", course) | no_gpu,
        made_up_report("answers", course),
        made_up_report("office") | no_gpu,
    ]
    save_reports(tmp_path, reports)
    fleet = linux_ask("report", "--merge", tmp_path)
    assert [(task["id"], task["hosts"]) for task in fleet["tasks"]] == [("upgrade-nvpe", ["dead"])]
    assert [(one["needs_attention"], one["health"][0]["id"]) for one in fleet["machines"]] == [
        (True, "not-checked"),
        (False, "not-checked"),
        (False, "not-checked"),
    ]


def test_a_success_with_json_writes_nothing_to_a_redirected_standard_error(tmp_path):
    (tmp_path / "LAB-1.json").write_text(json.dumps(made_up_report("LAB-1")))
    (tmp_path / "LAB-1_old.json").write_text(json.dumps(made_up_report("LAB-1", days_old=3)))
    quiet = linux_ctl("report", "--merge", tmp_path, "--json")
    assert (quiet.returncode, quiet.stderr, len(json.loads(quiet.stdout)["superseded"])) == (0, "", 1)
    assert "not counted" in linux_ctl("report", "--merge", tmp_path, "--csv", tmp_path / "s.csv").stderr


def test_what_release_3_reported_still_merges():
    (machine,) = linux_ask("report", "--merge", DATA / "v3/report.json")["machines"]
    assert {id for id, _ in errors(machine["health"])} == {
        "driver-not-working",
        "module-missing",
        "page-file-too-small",
    }


def test_the_intune_script_prints_one_line_and_no_error(tmp_path):
    assert re.findall(NEWER_NAMES, INTUNE.read_text(encoding="ascii"), re.IGNORECASE) == []

    def detect():
        result = powershell(tmp_path, f"$env:ProgramW6432 = '{tmp_path}'; & '{INTUNE}'; exit $LASTEXITCODE")
        assert result.stderr == "" and result.stdout.count("\n") == 1
        return result.returncode, result.stdout

    assert detect() == (1, "nvpe is not installed.\n")
    program = tmp_path / "nvpe/nvpectl.exe"
    program.parent.mkdir()
    program.symlink_to(BUILD / "sanitized/nvpectl")
    code, line = detect()
    assert code == 1 and "cannot reach the nvpe service" in line
    program.unlink()
    program.write_text("#!/bin/sh\necho Nothing needs attention.\n")
    program.chmod(0o755)
    assert detect() == (0, "Nothing needs attention.\n")


def test_every_start_on_one_core_reads_the_machine(lab):
    """Two lookups start one after the other. On one core, the first often ends just as the second begins."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        for _ in range(20):
            assert lab.start().ask("status")["problems"] == []
            lab.kill()
    finally:
        os.sched_setaffinity(0, cores)
