"""top and history, with real Windows Python workers that load a real wheel."""

import json

import pytest

from tools import dlls
from tools.wine import PYTHON
from tools.workers import install_real_wheel, running_job

VENV = r"D:\envs\job"
DLL = rf"{VENV}\Lib\site-packages\ctranslate2\ctranslate2.dll"


@pytest.fixture(scope="module", autouse=True)
def environment(wine):
    install_real_wheel(wine, VENV)


def the_job(wine):
    (job,) = [job for job in wine.ask("top")["jobs"] if job["environment"] == VENV]
    assert job["commit_bytes"] == sum(job[f"{part}_bytes"] for part in ("writable_gpu", "mapped", "private", "shared"))
    return job


def test_top_measures_what_the_patch_saves(wine):
    section = wine.ask("inspect", DLL)["files"][0]["fatbin_bytes"]
    with running_job(wine, VENV, workers=2):
        before = the_job(wine)
        assert (before["processes"], before["writable_gpu_bytes"]) == (4, 3 * section) and before["user"]
        assert "wait for nvpe to patch its DLLs" in wine.ctl("top").stdout
        named = f"python.exe (process {before['pid']} and 3 more)"
        assert named in wine.ask("patch", DLL)["files"][0]["reason"]
        assert named in json.dumps(wine.ask("doctor", VENV))
    wine.ctl("patch", DLL, check=True)
    with running_job(wine, VENV, workers=2):
        assert before["commit_bytes"] - the_job(wine)["commit_bytes"] == pytest.approx(3 * section, rel=0.1)
    wine.put(r"D:\model.safetensors", bytes(200 << 20))
    with running_job(wine, VENV, workers=2, model=r"D:\model.safetensors"):
        after = the_job(wine)
        assert after["writable_gpu_bytes"] == 0 and after["mapped_bytes"] - before["mapped_bytes"] >= 599 << 20
        assert r"will not help with its 600.0 MB of mapped model files, such as D:\model" in wine.ctl("top").stdout


def test_top_counts_memory_that_workers_share_once(wine):
    keep = "import mmap, sys; block = mmap.mmap(-1, 300 << 20, 'batch'); "
    worker = keep + "print(flush=True); sys.stdin.read()"
    with wine.start(
        rf"{VENV}\Scripts\python.exe",
        "-c",
        keep + f"import subprocess; subprocess.run([sys.executable, '-c', {worker!r}])",
    ) as job:
        job.stdout.readline()
        assert the_job(wine)["shared_bytes"] == pytest.approx(300 << 20, rel=0.1)


def test_top_takes_exits_in_its_stride_and_can_watch_all_programs(wine):
    churn = "import subprocess, sys\nfor _ in range(40): subprocess.run([sys.executable, '-c', 'pass'])"
    with wine.start(PYTHON, "-c", churn) as parent:
        while parent.poll() is None:
            assert wine.ctl("top").returncode == 0
    watcher = wine.start(r"C:\windows\tools\nvpectl.exe", "top", "--watch", "--all", "--json")
    screens = [json.loads(watcher.stdout.readline()) for _ in range(2)]
    watcher.kill()
    assert all("services.exe" in [job["name"] for job in screen["jobs"]] for screen in screens)


def test_history_has_the_services_edits_and_the_callers_across_a_restart(lab):
    lab.put("a.dll", dlls.dll())
    lab.put("b.dll", dlls.dll(stamp=2))
    lab.start()
    assert lab.ctl("restore", lab.at("a.dll")).returncode == 0
    lab.kill()
    lab.start()
    for arguments in ([], ["--data-dir", lab.data]):
        changes = lab.wine.ask("history", lab.at("a.dll"), "--since", "30d", *arguments)["changes"]
        assert [(change["action"], change["by"] == "service") for change in changes] == [
            ("patched", True),
            ("restored", False),
        ]
    assert lab.wine.ask("history", "--since", "2999-01-01")["changes"] == []
    for since in ("soon", "2026-25-12", "2026-02-30"):
        assert lab.ctl("history", "--since", since).returncode == 2


def test_an_audit_shows_what_it_would_save(lab):
    lab.put("a.dll", dlls.dll())
    lab.start('mode = "audit"')
    size = lab.files()[lab.at("a.dll")]["fatbin_bytes"]
    assert lab.ask("status")["would_save_bytes"] == size
    assert "WOULD SAVE" in lab.ctl("status").stdout
    lab.wine.put(lab.settings, lab.settings_text('mode = "audit"') + b'mode = "patch"\n')
    assert f"applies only to the root {lab.root}" in lab.ctl("config", "check", lab.settings).stdout
    lab.wait_for("a.dll", "patched")
