"""`doctor --run` and `repair` on real broken environments, with real Windows Python as the judge.

Each case's result is saved under the hash of the program, so a run that was stopped goes on where it was.
NVPE_COMPARE names another release's nvpectl.exe, which then repairs each case too, right after this one.
"""

import contextlib
import ctypes
import hashlib
import json
import os
import resource
import statistics
import subprocess
import time
from pathlib import Path

import pytest

from tests.judge.broken_environments import CHOSEN, CONDA, DRAWN, FOLDER, BrokenEnvironment, drawn_cases
from tests.support.broken import contents_of
from tools import deps
from tools.wine import BUILD, PROBE, TOOLS, Prefix

PR_SET_CHILD_SUBREAPER = 36


def processor_seconds():
    """Of our ended children, and of those that still run, such as Wine's server."""
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    ticks = 0
    for path in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            fields = path.read_text().rpartition(")")[2].split()
            ticks += int(fields[11]) + int(fields[12]) if int(fields[1]) == os.getpid() else 0
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    return ended.ru_utime + ended.ru_stime + ticks / os.sysconf("SC_CLK_TCK")


def has_fault(reply):
    return any(finding["severity"] != "info" for finding in reply["findings"])


class Student:
    """Runs one nvpectl.exe with no admin rights."""

    def __init__(self, wine, program):
        self.wine, self.digest = wine, hashlib.sha256(program.read_bytes()).hexdigest()[:12]
        self.program = rf"{TOOLS}\{self.digest}\nvpectl.exe"
        wine.put(self.program, program.read_bytes())

    def timed(self, environment, *arguments):
        line = subprocess.list2cmdline([self.program, *arguments, FOLDER, "--json"])
        start = time.monotonic()
        result = self.wine.run(PROBE, "non-admin", line, variables=environment.variables)
        return json.loads(result.stdout) | {"said": result.stderr}, time.monotonic() - start

    def diagnose(self, environment):
        log = self.wine.run(self.program, "explain", r"D:\error.log", "--json", variables=environment.variables)
        cause = [*json.loads(log.stdout)["findings"], {}][0]
        row = {"explained": cause.get("severity") == "error", "confirmed": cause.get("confidence") == "confirmed"}
        for name, arguments in (("doctor", ["doctor"]), ("run", ["doctor", "--run"])):
            reply, row[f"{name} s"] = self.timed(environment, *arguments)
            row[name] = has_fault(reply)
        start = time.monotonic()
        pip = rf"{TOOLS}\python\Lib\site-packages\pip\__pip-runner__.py"
        row["pip check"] = self.wine.run(environment.python, "-B", pip, "check").returncode != 0
        return row | {"pip check s": time.monotonic() - start}

    def repair(self, environment):
        before, start = contents_of(environment.top), processor_seconds()
        reply, seconds = self.timed(environment, "repair", "--yes")
        row = {"repair s": seconds, "repair CPU s": processor_seconds() - start, "fixed": environment.works()}
        row["claim is true"] = row["fixed"] or "findings" not in reply or has_fault(reply)
        if reply.get("kept"):
            row["undo s"] = self.timed(environment, "repair", "--undo", "--yes")[1]
        now = contents_of(environment.top)
        # The judge's own import has compiled more modules.
        names = (name for name in before.keys() | now.keys() if "__pycache__" not in name)
        differences = sorted(name for name in names if now.get(name) != before.get(name))
        return row | {"exact": not differences, "differences": differences[:5], "reply": reply}

    def result(self, case, step):
        def run(folder):
            environment = BrokenEnvironment(self.wine, case)
            assert not environment.works(), f"{case} is no longer broken"
            (folder / "row.json").write_text(json.dumps({"case": str(case)} | getattr(self, step)(environment)))

        key = hashlib.sha256(repr(case).encode()).hexdigest()[:8]  # in the name, so that two runs do not share a lock
        return json.loads((deps.cached(f"judged-{self.digest}-{key}", step, run) / "row.json").read_text())


@pytest.fixture(scope="module")
def wine():
    # Wine detaches each process that it starts. This makes them our children, so that their time can be counted.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with Prefix() as prefix:
        # Every module that is written in Rust imports it, and this Wine has none.
        prefix.put(r"C:\windows\system32\bcryptprimitives.dll", (BUILD / "windows/bcryptprimitives.dll").read_bytes())
        yield prefix


def show(title, row):
    figures = {name: round(value, 1) for name, value in row.items() if isinstance(value, float)}
    failed = [name for name, value in row.items() if value is False]
    plan = [(step.get("package"), step.get("to")) for step in row["reply"].get("plan", [])]
    print(f"\n{title}, {row['case']}: {figures}\n  false: {failed} {row['differences']}\n  {plan}", flush=True)


def summarise(title, rows):
    counts = {name: sum(row[name] for row in rows) for name, value in rows[0].items() if isinstance(value, bool)}
    print(f"\n{title}, of {len(rows)}: {counts}")
    for name in (name for name in max(rows, key=len) if name.endswith(" s")):
        times = [row[name] for row in rows if name in row]
        print(f"  {name}: median {statistics.median(times):.1f}, at most {max(times):.1f}")


def judge_all(wine, cases):
    student, rows, other_rows = Student(wine, BUILD / "windows/nvpectl.exe"), [], []
    other = Student(wine, Path(os.environ["NVPE_COMPARE"])) if "NVPE_COMPARE" in os.environ else None
    for case in cases:
        rows.append(student.result(case, "diagnose") | student.result(case, "repair"))
        show("This build", rows[-1])
        if other:
            other_rows.append(other.result(case, "repair"))
            show("The other", other_rows[-1])
    summarise("This build", rows)
    if other:
        summarise("The other", other_rows)
    # The README says that every one is fixed.
    promised = ("run", "fixed", "claim is true", "exact")
    assert [(row["case"], name) for row in rows for name in promised if not row[name]] == []


def test_environments_that_we_chose(wine):
    judge_all(wine, CHOSEN)


def test_environments_that_were_drawn(wine):
    cases = drawn_cases(wine)
    assert len(cases) == DRAWN
    judge_all(wine, cases)


def test_conda_environments(wine):
    judge_all(wine, CONDA)
