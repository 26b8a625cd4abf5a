"""`explain` on whole logs. Each rule's own examples run as unit tests."""

import csv
import gzip
import os
import subprocess
import sys
from functools import cache

import pytest

from tests.support.lab import DATA, linux_ask, linux_ctl, put_torch, within_caps
from tools import deps, rules

SNAPSHOT = DATA.parent / "snapshots/explain.txt"


def table(path):
    return [tuple(row) for row in csv.reader(path.read_text().splitlines()[1:], delimiter="\t")]


@cache
def answer(path):
    return linux_ask("explain", path)


@pytest.mark.parametrize(("log", "ids"), table(DATA / "logs/expected.tsv"))
def test_each_log_gets_its_causes(log, ids):
    assert (" ".join(finding["id"] for finding in answer(DATA / "logs" / log)["findings"]) or "none") == ids


@pytest.mark.parametrize(("log", "kind", "words"), table(DATA / "kinds/expected.tsv"))
def test_each_kind_of_fault_is_named_first_with_what_its_cure_needs(log, kind, words):
    findings = answer(DATA / "kinds" / log)["findings"]
    if kind == "none":
        assert findings == []
        return
    finding = findings[0]
    text = f"{finding['summary']} {finding['fix']}".lower()
    assert (finding["id"], [word for word in words.lower().split("; ") if word not in text]) == (kind, [])


def test_whole_answers_are_as_in_the_snapshot():
    """After a change that you meant, run this with NVPE_UPDATE=1 and read the diff."""
    logs = sorted([*DATA.glob("logs/*.txt"), *DATA.glob("kinds/*.log")])
    text = "".join(f"==== {log.name}\n{linux_ctl('explain', '--verbose', log).stdout}\n" for log in logs)
    if os.environ.get("NVPE_UPDATE"):
        SNAPSHOT.write_text(text)
    assert text == SNAPSHOT.read_text()


def test_a_rule_without_its_examples_stops_the_build():
    rule = rules.Rule("gpu", "a", "no-gpu", "{nothing|x}", ["Do it."], example="", counterexample="", any=["ab"])
    assert len(rules.faults_of(rule, rules.read_shared())) == 4


@pytest.mark.parametrize(
    ("sentence", "page", "kind"),
    [
        ("找不到指定的模块。", "gbk", "dll-missing"),
        ("找不到指定的程序。", "gbk", "dll-symbol-missing"),
        ("分頁檔太小，無法完成操作。", "cp950", "commit-limit"),
        ("指定されたモジュールが見つかりません。", "cp932", "dll-missing"),
        ("Не найдена указанная процедура.", "cp866", "dll-symbol-missing"),
        ("Le module spécifié est introuvable.", "cp1252", "dll-missing"),
    ],
)
def test_a_log_in_a_code_page_gives_the_same_id(sentence, page, kind):
    for encoding in (page, "utf-8", "utf-16"):
        log = f"ImportError: DLL load failed while importing _C: {sentence}\n".encode(encoding)
        assert linux_ask("explain", input=log, text=False)["findings"][0]["id"] == kind


@pytest.mark.parametrize(
    ("user", "page"), [("李明", "gbk"), ("欧阳小明", "gbk"), ("表", "cp932"), ("Jürgen", "cp1252"), ("李明", "ascii")]
)
def test_a_path_in_a_code_page_gives_no_environment_and_never_another(user, page):
    environment = rf"C:\Users\{user}\envs\lab"
    warning = r"C:\Python39\Lib\site-packages\a.py:1: UserWarning: old" + "\n" + "training\n" * 9000
    frame = "Traceback (most recent call last):\n" rf'  File "{environment}\Lib\site-packages\b\c.py", line 1'
    line = rf'OSError: [WinError 1455] Error loading "{environment}\Lib\site-packages\torch\lib\a.dll"'
    for log in (f"{warning}{frame}\nOSError: [WinError 1455]\n", f"{warning}{line}\n"):
        for encoding, expected in ((page, None), ("utf-8", environment), ("utf-16", environment)):
            reply = linux_ask("explain", input=log.encode(encoding, "replace"), text=False)
            assert (reply["findings"][0]["id"], reply["environment"]) == ("commit-limit", expected)


def test_a_compressed_log_is_refused_by_name():
    result = linux_ctl("explain", input=gzip.compress(b"MemoryError"), text=False)
    assert (result.returncode, b"gzip" in result.stderr) == (2, True)


def test_a_cause_is_confirmed_only_by_an_environment_that_has_it(tmp_path):
    for name, cuda in (("cpu", None), ("gpu", "11.8")):
        put_torch(tmp_path / name / "Lib/site-packages", cuda)
        (tmp_path / name / "pyvenv.cfg").write_text("version = 3.10.4\n")
        (tmp_path / name / "Lib/site-packages/torch/lib/shm.dll").write_bytes(b"cut short" if name == "cpu" else b"")
    (tmp_path / "gpu/Lib/site-packages/torch/lib/shm.dll").unlink()
    log = (
        f'Traceback (most recent call last):\n  File "{tmp_path}/cpu/Lib/site-packages/torch/__init__.py", line 9\n'
        'OSError: [WinError 193] Error loading "shm.dll" or one of its dependencies.\n'
    )
    by_its_own_paths = linux_ask("explain", input=log)["findings"][0]
    assert by_its_own_paths["confidence"] == "confirmed" and "shm.dll is damaged" in by_its_own_paths["summary"]
    assert linux_ask("explain", "--env", tmp_path / "gpu", input=log)["findings"][0]["confidence"] == "likely"
    of_another_package = log.replace("torch/", "mmcv/").replace("shm", "ops")
    assert linux_ask("explain", input=of_another_package)["findings"][0]["confidence"] == "likely"


@pytest.mark.parametrize(
    "filler",
    [
        b"WinError site-packages error: [1;",
        b'  File "D:\\a.py", line 1, in f\nKeyError: 1\n',
        b"\n",
        b"epoch 1 loss 2\r",
    ],
)
def test_100_mb_are_read_within_64_mb(wine, filler):
    log = filler * (100_000_000 // len(filler)) + (DATA / "logs/paging-file.txt").read_bytes()
    with wine.put(r"D:\long.log", log).open("rb") as piped:
        reply = wine.ask("explain", stdin=piped, **within_caps(64, seconds=60))
    assert [finding["id"] for finding in reply["findings"]] == ["commit-limit"]
    assert reply["environment"] == r"C:\Users\ana\miniconda3\envs\lab"


@pytest.mark.parametrize(("built_with", "cause"), [("CPU", "cpu-only-build"), ("CUDA", "dll-missing")])
def test_the_gpu_step_tells_why_onnxruntime_fell_back_to_the_cpu(tmp_path, built_with, cause):
    (tmp_path / "numpy.py").touch()
    (tmp_path / "onnxruntime.py").write_text(
        "from unittest.mock import MagicMock\nInferenceSession = MagicMock()\n"
        f"def get_available_providers(): return ['{built_with}ExecutionProvider']"
    )
    command = [sys.executable, "-c", (deps.ROOT / "diagnose/confirm/probe.py").read_text(), "onnxruntime"]
    log = subprocess.run(command, env={"PYTHONPATH": str(tmp_path)}, capture_output=True, text=True).stderr
    assert [finding["id"] for finding in linux_ask("explain", input=log)["findings"]] == [cause]
