"""One machine's report as an inventory, and many merged into one."""

import csv
import json
import re
from datetime import UTC, datetime

import pytest

from tests.support.browser import ask_pages
from tests.support.fleet import (
    BUILDS,
    is_all_clear,
    made_up_environment,
    made_up_report,
    made_up_weeks,
    monday,
    save_reports,
    write_campus,
    write_fleet,
)
from tests.support.lab import DATA, linux_ask, linux_ctl, put_torch
from tools import dlls
from tools.wine import BUILD, PROBE, TOOLS, wait_until

FACTS = ["driver", "ram_bytes", "page_file_bytes", "commit_limit_bytes", "windows_build", "mode"]
MACHINE = [*FACTS, "driver_cuda", "driver_reset_days"]
# A command is given as the browser would copy it.
WHAT_IS_SHOWN = """page => {
  const all = (selector, from = page) => [...from.querySelectorAll(selector)];
  const texts = (selector, from) => all(selector, from).map(node => node.innerText.trim().replace(/\\s+/g, ' '));
  const copied = node => (page.getSelection().selectAllChildren(node), page.getSelection().toString());
  return {
    language: page.documentElement.lang,
    fits: page.documentElement.scrollWidth <= page.documentElement.clientWidth,
    markup: all('img, script').length,
    labels: [page.title, ...texts('h1, h2, h3, th, .card, .weeks td:first-child').filter(text => text)],
    figures: texts('.card'),
    headings: texts('h2'),
    tasks: all('body > table .task').map(task => texts('b, h3', task).join(': ')),
    clusters: texts('.cluster'),
    commands: (all('details').forEach(node => node.open = true), all('code').map(copied)),
    one_click: all('code').every(node => page.defaultView.getComputedStyle(node).userSelect == 'all'),
    weeks: all('.weeks tr').slice(1).map(row => texts('td', row)),
    text: page.body.innerText,
  };
}"""


def test_a_report_lists_a_cpu_only_torch_and_says_runs_only_where_doctor_agrees(tmp_path):
    for name, cuda in (("cpu", None), ("sound", "11.8"), ("broken", "11.8")):
        site = tmp_path / "envs" / name / "Lib/site-packages"
        put_torch(site, cuda)
        (site / "../../pyvenv.cfg").write_text("version = 3.10.4\n")
        if cuda:
            (site / "torch/lib/torch_cuda.dll").write_bytes(dlls.dll(flags=dlls.READ_ONLY))
    (site / "torchvision-0.13.1.dist-info").mkdir()
    (site / "torchvision-0.13.1.dist-info/METADATA").touch()
    result = linux_ctl("report", tmp_path / "envs", "--gpu", "7.5", "--json", "--html", tmp_path / "page.html")
    report = json.loads(result.stdout)
    assert result.returncode == 1 and report["host"] and report["time"]
    assert [
        (entry["python"], [finding["id"] for finding in entry["findings"]]) for entry in report["environments"]
    ] == [("3.10", ["package-mismatch"]), ("3.10", ["cpu-only-build"]), ("3.10", [])]
    page = (tmp_path / "page.html").read_text()
    assert [page.count(f">{word}<") for word in ("Runs", "CPU only", "Has problems")] == [1, 1, 1]

    (tmp_path / "own.json").write_text(result.stdout)
    (merged,) = linux_ask("report", "--merge", tmp_path / "own.json", "--gpu", "RTX 5090")["machines"]
    assert [entry["has_code_for_gpu"] for entry in merged["environments"]] == [False, None, False]


def test_the_csv_does_not_say_that_cuda_10_runs_on_an_rtx_30(tmp_path):
    site = tmp_path / "venv/Lib/site-packages"
    put_torch(site, "10.2")
    dlls.write_large_dll(site / "torch/lib/torch_cuda.dll", 1, architecture=86)
    linux_ctl("report", tmp_path / "venv", "--gpu", "RTX 3060", "--csv", tmp_path / "s.csv")
    (row,) = csv.DictReader((tmp_path / "s.csv").open(encoding="utf-8-sig"))
    assert (row["findings"], row["runs_on_gpu"]) == ("no-kernel-image", "")


def test_an_environment_that_could_not_be_examined_needs_attention(tmp_path):
    site = tmp_path / "venv/Lib/site-packages"
    put_torch(site, "11.8")
    (site / "torch/lib/torch_cuda.dll").write_bytes(dlls.dll(flags=dlls.READ_ONLY))
    for number in range(5001):
        (site / f"package{number}-1.0.dist-info").mkdir()
        (site / f"package{number}-1.0.dist-info/METADATA").touch()
    result = linux_ctl("report", tmp_path / "venv", "--gpu", "7.5", "--csv", tmp_path / "s.csv")
    (row,) = csv.DictReader((tmp_path / "s.csv").open(encoding="utf-8-sig"))
    assert (result.returncode, row["state"], row["runs_on_gpu"]) == (1, "healthy", "")


def test_a_file_that_nvpe_refuses_needs_attention_in_a_merge(tmp_path):
    site = tmp_path / "venv/Lib/site-packages"
    put_torch(site, "11.8")
    damaged = bytearray(dlls.dll())
    damaged[dlls.FATBIN_AT] ^= 1
    (site / "torch/lib/torch_cuda.dll").write_bytes(damaged)
    (tmp_path / "own.json").write_text(linux_ctl("report", tmp_path / "venv", "--json").stdout)
    result = linux_ctl("report", "--merge", tmp_path / "own.json", "--json", "--html", tmp_path / "p.html")
    (machine,) = json.loads(result.stdout)["machines"]
    assert (result.returncode, machine["needs_attention"], machine["environments"][0]["failed_files"]) == (1, True, 1)
    assert "could not read or patch 1 file" in (tmp_path / "p.html").read_text()


def test_an_admin_follows_no_link_or_path_off_the_local_volumes(wine):
    put_torch(wine.folder / "server/share", "11.8")
    (wine.folder / "dosdevices/unc").mkdir()
    (wine.folder / "dosdevices/unc/server").symlink_to(wine.folder / "server")
    wine.put(r"D:\class\venv\pyvenv.cfg", b"")
    wine.put(r"D:\class\venv\Lib\site-packages\gpu\a.dll", dlls.dll())
    wine.put(r"D:\class\venv\Lib\site-packages\far.pth", b"\\\\server\\share\nnear\n")
    wine.path(r"D:\class\venv\Lib\site-packages\near").symlink_to(wine.folder / "server/share")
    as_student = wine.run(PROBE, "non-admin", rf"{TOOLS}\nvpectl.exe doctor D:\class\venv --json")
    assert json.loads(as_student.stdout)["frameworks"][0]["name"] == "torch"
    diagnosis, report = wine.ask("doctor", r"D:\class\venv"), wine.ask("report", r"D:\class")
    assert diagnosis["frameworks"] == report["environments"][0]["frameworks"] == []
    assert r"\\server\share" in diagnosis["checks"][-1]["detail"] and r"\\server\share" in " ".join(report["problems"])


def test_a_merge_puts_problems_first_and_names_the_files_that_it_skips(tmp_path):
    share = tmp_path / "share"
    write_fleet(share, 14, environments=9)
    hostile = json.loads((share / "0.json").read_text()) | {"host": "=cmd|<img src=x>"}
    bad = {
        "cut.json": json.dumps(hostile)[:99],
        "empty.json": "",
        "deep.json": "[" * 500_000,
        "wide.json": json.dumps(dict.fromkeys(range(1_000_000))),
        "future.json": json.dumps(hostile | {"host": "LAB-006", "time": "2999-01-01T00:00:00Z"}),
        "typed.json": json.dumps(hostile | {"environments": [7]}),
    }
    old = {
        "schema": 1,
        "environments": [
            {"path": "D:\\v", "kind": "venv", "saved_bytes": 1, "writable_bytes": 0, "without_gpu_code": []}
        ],
    }
    for name, text in (bad | {"hostile.json": json.dumps(hostile), "RELEASE-1.json": json.dumps(old)}).items():
        (share / name).write_text(text)
    (share / "13.json").rename(tmp_path / "elsewhere")
    (share / "13.json").symlink_to(tmp_path / "elsewhere")
    with (share / "huge.json").open("wb") as file:
        file.truncate(1 << 32)
    result = linux_ctl(
        "report",
        "--merge",
        share,
        "--gpu",
        "12.0",
        "--json",
        "--html",
        tmp_path / "p.html",
        "--csv",
        tmp_path / "s.csv",
    )
    fleet = json.loads(result.stdout)
    assert result.returncode == 1 and all(name in result.stderr for name in [*bad, "huge.json"])
    assert {machine["host"] for machine in fleet["machines"][:2]} == {"LAB-012", "RELEASE-1"}
    assert {machine["host"] for machine in fleet["machines"] if machine["stale"]} == {"LAB-012", "RELEASE-1"}
    page = (tmp_path / "p.html").read_text()
    assert "<img" not in page and "&lt;img" in page and "CUDA 10.1 stop at" in page
    rows = list(csv.DictReader((tmp_path / "s.csv").open(encoding="utf-8-sig")))
    assert len(rows) == 15 * 9 + 1 and "'=cmd|<img src=x>" in {row["host"] for row in rows}


def test_a_machine_whose_service_is_down_comes_first_in_a_merge(wine, tmp_path):
    write_fleet(tmp_path, 3, environments=2)
    assert linux_ctl("report", "--merge", tmp_path, "--json").returncode == 0
    failure = wine.ctl("report", "--json")
    assert failure.returncode == 3
    (tmp_path / "down.json").write_text(failure.stdout)
    result = linux_ctl("report", "--merge", tmp_path, "--json")
    first = json.loads(result.stdout)["machines"][0]
    assert (result.returncode, first["host"], first["stale"]) == (1, json.loads(failure.stdout)["host"], False)
    assert "it is not running" in first["problems"][0]
    assert [task["id"] for task in json.loads(result.stdout)["tasks"]] == ["service-down"]


def test_a_students_environment_counts_only_if_its_path_is_given(lab):
    home = lab.agent.eval("os.environ['USERPROFILE']") + r"\project"
    lab.wine.put(rf"{home}\pyvenv.cfg", b"version = 3.10.4\n")
    put_torch(lab.wine.path(rf"{home}\Lib\site-packages"), "11.8")
    lab.wine.put(rf"{home}\Lib\site-packages\torchvision-0.13.1.dist-info\METADATA", b"")
    lab.start(discover=True)
    result = lab.ctl("report", "--json")
    (own,) = [entry for entry in json.loads(result.stdout)["environments"] if entry["path"] == home]
    assert "package-mismatch" in [finding["id"] for finding in own["findings"]] and is_all_clear(result)
    assert not is_all_clear(lab.ctl("report", home, "--json"))
    lab.kill()
    lab.start(root=home)
    assert is_all_clear(lab.ctl("report", "--json"))


@pytest.mark.parametrize(
    ("report", "needs_attention"),
    [
        (made_up_report("a", [made_up_environment(BUILDS[0], r"D:\course", ("dll-missing", "x"))]), True),
        (made_up_report("a", [made_up_environment(BUILDS[5], r"C:\Users\ana\v", ("dll-missing", "x"))]), False),
        (made_up_report("a", page_file_bytes=0), True),
        (made_up_report("a", days_old=8), True),
    ],
)
def test_the_merges_exit_code_agrees_with_what_it_lists(tmp_path, report, needs_attention):
    save_reports(tmp_path, [report])
    result = linux_ctl("report", "--merge", tmp_path, "--json")
    (machine,) = json.loads(result.stdout)["machines"]
    assert (result.returncode, machine["needs_attention"]) == (int(needs_attention), needs_attention)


def test_one_machines_file_does_not_supersede_anothers_report(tmp_path):
    (tmp_path / "LAB-1.json").write_text(json.dumps(made_up_report("LAB-1", days_old=3)))
    (tmp_path / "LAB-2.json").write_text(json.dumps(made_up_report("LAB-1")))
    result = linux_ctl("report", "--merge", tmp_path, "--json")
    (machine,) = json.loads(result.stdout)["machines"]
    assert (result.returncode, machine["file"]) == (1, str(tmp_path / "LAB-1.json"))


def test_a_report_describes_its_machine_and_a_merge_keeps_that(lab, tmp_path):
    lab.wine.put(r"C:\windows\system32\nvml.dll", (BUILD / "windows/nvml.dll").read_bytes())
    lab.put(r"v\pyvenv.cfg", b"")
    lab.put(r"v\a.dll", dlls.dll())
    assert lab.wine.ask("report", lab.root)["machine"]["mode"] is None
    lab.start('mode = "audit"')
    audited = lab.wine.ask("report", lab.root)
    assert (audited["machine"]["mode"], audited["first_patch"]) == ("audit", None)
    lab.kill()
    lab.start('mode = "patch"')
    (patch,) = wait_until(lambda: lab.wine.ask("history")["changes"])

    report = lab.wine.ask("report", "--csv", r"C:\own.csv")
    machine = report["machine"]
    assert list(machine) == MACHINE and (machine["driver"], machine["mode"]) == ("572.16", "patch")
    assert machine["ram_bytes"] > 1 << 28 and re.fullmatch(r"\d{4,5}(\.\d+)?", machine["windows_build"])
    assert machine["page_file_bytes"] == max(machine["commit_limit_bytes"] - machine["ram_bytes"], 0)
    assert (report["first_patch"], report["weeks"]) == (patch["time"], None)  # Wine has no log to read

    save_reports(tmp_path / "share", [report])
    (merged,) = linux_ask("report", "--merge", tmp_path / "share", "--csv", tmp_path / "all.csv")["machines"]
    assert (merged["machine"], merged["first_patch"]) == (machine, patch["time"])
    for sheet in (lab.wine.path(r"C:\own.csv"), tmp_path / "all.csv"):
        (row,) = csv.DictReader(sheet.open(encoding="utf-8-sig"))
        assert list(row)[list(row).index("driver") :][:6] == FACTS
        assert (row["driver"], row["ram_bytes"], row["mode"]) == ("NVIDIA 572.16", str(machine["ram_bytes"]), "patch")
    assert row["gpus"] == merged["gpus"][0]["name"] == "Stand-in RTX 5090"
    lab.wine.path(r"C:\windows\system32\nvml.dll").unlink()


def test_reports_from_earlier_releases_merge_and_their_missing_fields_are_unknown(tmp_path):
    saved = json.loads((DATA / "v2/report.json").read_text())
    write_fleet(tmp_path, 1, environments=1)
    fleet = linux_ask("report", "--merge", DATA / "v2/report.json", tmp_path)
    new, old = fleet["machines"]
    assert all(new[field] == saved[field] for field in ("host", "time", "gpus", "first_patch", "weeks"))
    assert new["machine"] == dict.fromkeys(MACHINE) | saved["machine"]
    assert (old["machine"], old["weeks"], old["needs_attention"]) == (dict.fromkeys(MACHINE), None, False)
    assert {task["id"] for task in fleet["tasks"]} == {
        "no-page-file",
        "no-kernel-image",
        "stale-report",
        "upgrade-nvpe",
    }


def test_tasks_follow_from_facts_and_ids_and_not_from_text(tmp_path):
    def with_commit(counts, patched):
        return {"weeks": made_up_weeks([(count, 0, 0) for count in counts]), "first_patch": patched}

    writable = made_up_environment(BUILDS[5], r"D:\w")
    later = made_up_environment(BUILDS[1], r"D:\l", ("of-a-later-release", "The NVIDIA driver is too old."))
    just_now = datetime.now(UTC).isoformat()
    save_reports(
        tmp_path,
        [
            made_up_report("audits", [writable], mode="audit"),
            made_up_report("patches", [writable, later]),
            made_up_report("short") | with_commit([0, 2, None], None),
            made_up_report("was-short") | with_commit([2, 0, 0], None),
            made_up_report("patched-since") | with_commit([0, 2, 0], just_now),
        ],
    )
    assert {task["id"]: task["hosts"] for task in linux_ask("report", "--merge", tmp_path)["tasks"]} == {
        "commit-ran-out": ["short"],
        "not-patching": ["audits"],
        "writable-fatbin": ["patches"],
        "of-a-later-release": ["patches"],
    }


def written_in_both_languages(folder, name, *arguments):
    """The pages, after checking that the JSON and the CSV do not depend on the language."""
    pages, others = [folder / f"{name}-{language}.html" for language in ("en", "zh-CN")], []
    for language, page in zip(("en", "zh-CN"), pages, strict=True):
        sheet, alone = folder / "with.csv", folder / "alone.csv"
        data = linux_ask("report", *arguments, "--lang", language, "--html", page, "--csv", sheet)
        linux_ctl("report", *arguments, "--lang", language, "--csv", alone)
        others.append((data | {"time": ""}, sheet.read_text(), alone.read_text()))
    assert others[0] == others[1]
    return pages


def test_the_pages_in_a_browser_in_both_languages(tmp_path):
    write_campus(tmp_path / "campus")
    campus = written_in_both_languages(
        tmp_path, "campus", "--merge", tmp_path / "campus", "--roster", tmp_path / "campus/roster.txt"
    )

    hostile = made_up_environment(BUILDS[2], 'D:\\"; calc; "<img src=x>')
    patched = {"first_patch": f"{monday(2)}T10:00:00Z"}
    reports = [
        made_up_report("a", [hostile])
        | patched
        | {"weeks": made_up_weeks([(4, None, 0), (2, None, 0), (9, None, 0), (1, 0, 0), (0, 5, None)])},
        made_up_report("b") | patched | {"weeks": made_up_weeks([(7, None, 1), (0, 0, None)])},
    ]
    save_reports(tmp_path / "few", [*reports, reports[1], {"schema": 1}])
    few = written_in_both_languages(tmp_path, "few", "--merge", tmp_path / "few", "--gpu", "RTX 5090")

    site = tmp_path / "深度 学习/Lib/site-packages"
    put_torch(site, "11.8")
    (site / "../../pyvenv.cfg").write_text("version = 3.10.4\n")
    dlls.write_large_dll(site / "torch/lib/torch_cuda.dll", 2, architecture=86)
    (site / "torch/far").symlink_to(tmp_path / "few")
    own = written_in_both_languages(tmp_path, "own", site.parent.parent, "--gpu", "RTX 5090")

    shown = ask_pages([*campus, *few, *own], WHAT_IS_SHOWN)
    for english, chinese in zip(shown[::2], shown[1::2], strict=True):
        assert (english["language"], chinese["language"]) == ("en", "zh-CN")
        assert all(page["fits"] and page["one_click"] and not page["markup"] for page in (english, chinese))
        assert english["commands"] == chinese["commands"] != []
        assert [label for label in chinese["labels"] if not re.search("[\u4e00-\u9fff]", label)] == []
    campus, _, few, few_in_chinese, own, own_in_chinese = shown

    assert campus["headings"][:4] == ["What to do", "Where failures cluster", "Machines", "Does it help?"]
    assert [row.split()[:3] for row in campus["clusters"]] == [["LAB-26", "Python", "crashes"]]
    assert "32 of the users' own environments, on 32 machines" in campus["text"]
    assert campus["tasks"] == [
        "14 machines: Update the NVIDIA driver driver-too-old",
        "3 machines: Turn on the page file no-page-file",
        "2 machines: Collect the missing reports no-report",
        "1 machine: Fix the NVIDIA driver driver-not-working",
        "6 machines: Replace torch 1.12.1+cu116, CUDA 11.6, which cannot run on RTX 5090 no-kernel-image",
    ]
    assert campus["figures"][:3] == [
        "26 of 42 machines need attention",
        "20 of 80 shared environments have a task below",
        "2 of 42 machines have no report from the last 7 days",
    ]
    assert 'nvpectl repair "D:\\courses\\vision 101"' in campus["commands"] and "CUDA 12.8 or later" in campus["text"]

    assert not any("calc" in command for command in few["commands"]) and hostile["path"] in few["text"]
    before, after, this_week, last_week, of_patch, *_ = few["weeks"]
    assert (before[1:3], after[1:3]) == (["3.00", "unknown"], ["1.00 on 1 machine", "unknown"])
    assert this_week[2:] == ["5 on 2 machines", "unknown"] and last_week[1].startswith("8 ")
    assert of_patch[0] == f"Week of {monday(2)} first patch on 2 machines"
    assert "same host name" in few["text"] and "same host name" not in few_in_chinese["text"]

    assert any("--torch-backend" in command for command in own["commands"])
    assert "does not support" in own["text"] and "does not support" not in own_in_chinese["text"]
    assert "No failure counts" in own["text"] and own["weeks"] == []
