"""`selftest` as the acceptance test of a running service, and `inspect`'s word on coverage."""

import json

from tools import dlls

GUARDS = (
    "top-sum",
    "process-commit",
    "system-commit",
    "restricted-token",
    "junction",
    "oplock",
    "pipe",
    "event-log",
    "event-counts",
    "right-of-way",
    "names",
)
PATCHED = "shared all-users just-me below-shared program-data linked private owner-rights group loaded".split()


def results(reply):
    return {check["id"]: check["result"] for check in reply["checks"]}


def leftovers(lab):
    return [path for drive in "CD" for path in lab.wine.path(f"{drive}:").rglob("nvpe-selftest*")]


def test_without_a_service_it_passes_only_what_wine_can_show(lab):
    reply = lab.wine.ask("selftest")
    assert results(reply) == {"protection": "pass"} | dict.fromkeys((*GUARDS, "service-running"), "cannot-tell")
    assert (reply["system"]["wine"], reply["system"]["file_system"]) == (True, "NTFS")
    assert int(reply["system"]["windows_build"].split(".")[0]) > 10000
    assert (lab.ctl("selftest").returncode, lab.ctl("selftest", "--strict").returncode) == (0, 1)
    assert leftovers(lab) == []


def test_the_service_patches_each_layout(lab):
    lab.start(discover=True)
    reply = lab.wine.ask("selftest")
    found = results(reply)
    assert [check["detail"] for check in reply["checks"] if check["result"] == "fail"] == []
    assert {
        found[f"service-{name}"] for name in (*PATCHED, "running", "profile", "profiles", "opted-out-link", "cleanup")
    } == {"pass"}, reply
    assert found["service-planted-marker"] == "cannot-tell"  # Wine enforces no ACL
    assert lab.ask("status")["totals"]["patched"] == 0 and lab.ask("history")["changes"] == []
    assert "nvpe-selftest" not in lab.log()
    assert leftovers(lab) == []


def test_in_audit_mode_the_service_reports_each_layout(lab):
    lab.start("mode = 'audit'")
    found = results(lab.wine.ask("selftest"))
    assert {found[f"service-{name}"] for name in PATCHED} == {"pass"}, found
    assert lab.ask("status")["totals"]["patched"] == 0


def test_a_service_that_patches_nothing_fails_it(lab):
    lab.wine.put(rf"{lab.data}\ledger.jsonl", b"damaged\n")
    lab.start()
    result = lab.ctl("selftest", "--json")
    found = results(json.loads(result.stdout))
    assert (result.returncode, {found[f"service-{name}"] for name in PATCHED}) == (1, {"fail"})
    assert "ledger.jsonl is damaged" in result.stdout
    assert leftovers(lab) == []


def test_inspect_says_whether_the_service_covers_a_path(lab):
    expected = {
        lab.at(r"a.dll"): "opens this file as",
        lab.at(r"frozen\a.dll"): r"does not cover it: it is excluded by the pattern '**\frozen'",
        lab.at(r"out\a.dll"): "opted out by",
        r"D:\venv\a.dll": "opens this file as",
        r"D:\venv\node_modules\a.dll": "node_modules is a folder that discovery skips",
        r"D:\game\a.dll": "it is not in a Python environment or a root",
    }
    for path in expected:
        lab.put(path, dlls.dll())
    lab.put(r"out\.nvpe-skip", b"")
    lab.put(r"D:\venv\pyvenv.cfg", b"")
    assert lab.wine.ask("inspect", r"D:\venv")["files"][0]["coverage"].startswith("The service is not running,")
    lab.start("exclude = ['frozen']", discover=True)
    for file in lab.wine.ask("inspect", *expected)["files"]:
        assert expected[file["path"]] in file["coverage"]
        assert ("opens this file as" in file["coverage"]) == (lab.state(file["path"]) == "patched")
    assert "not in a Python environment" in lab.ctl("inspect", r"D:\game").stdout
