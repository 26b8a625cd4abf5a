"""Reports of a made-up fleet, as `nvpectl report --json` writes them."""

import json
import random
from datetime import UTC, datetime, timedelta

BUILDS = [
    ("torch", "1.12.1+cu116", "11.6", ["sm_60", "sm_75", "sm_86"]),
    ("torch", "2.7.1+cu128", "12.8", ["sm_75", "sm_86", "sm_120"]),
    ("torch", "2.5.1+cpu", None, []),
    ("tensorflow", "2.10.1", "11.2", ["sm_75", "compute_80"]),
    ("tensorflow", "2.3.4", "10.1", ["sm_70", "compute_70"]),
    ("onnxruntime", "1.14.1", "11.6", ["sm_75", "sm_80"]),
]


def is_all_clear(result):
    reasons = [line for line in result.stderr.splitlines() if line.startswith("nvpectl: ")]
    assert result.returncode == int(bool(reasons)), result.stderr
    return not reasons


def made_up_environment(build, path, *findings):
    name, version, cuda, targets = build
    fault = {
        "id": "cpu-only-build",
        "severity": "warning",
        "summary": f"{name} {version} was built without CUDA.",
        "evidence": "e" * 150,
        "fix": "f" * 250,
    }
    return {
        "path": path,
        "kind": "conda",
        "saved_bytes": 1 << 30 if cuda == "11.6" else 0,
        "writable_bytes": 413 << 20 if name == "onnxruntime" else 0,
        "without_gpu_code": [],
        "python": "3.10",
        "frameworks": [{"name": name, "version": version, "cuda": cuda}],
        "findings": [fault | {"id": id, "severity": "error", "summary": summary} for id, summary in findings]
        + ([] if cuda else [fault]),
        "checks": [{"title": "One of doctor's checks", "result": "pass", "detail": ""}] * 9,
        "gpu_code": [{"file": f"{name}_cuda.dll", "containers": [{"targets": targets, "count": 400}]}] if cuda else [],
    }


def monday(weeks_ago):
    today = datetime.now(UTC).date()
    return today - timedelta(days=today.weekday(), weeks=weeks_ago)


def made_up_weeks(counts):
    """The last of the counts are this week's."""
    names = ("commit_exhausted", "python_crashes", "driver_resets")
    return [
        {"start": str(monday(len(counts) - 1 - index))} | dict(zip(names, week, strict=True))
        for index, week in enumerate(counts)
    ]


def made_up_report(host, environments=(), days_old=0, card=("RTX 3060", "8.6"), **facts):
    machine = {
        "driver": "572.16",
        "ram_bytes": 32 << 30,
        "page_file_bytes": 16 << 30,
        "commit_limit_bytes": (32 << 30) + facts.get("page_file_bytes", 16 << 30),
        "windows_build": "22631.4317",
        "mode": "patch",
    }
    return {
        "schema": 1,
        "host": host,
        "time": (datetime.now(UTC) - timedelta(days=days_old)).strftime("%Y-%m-%dT%H:%M:%SZ"),
        "version": "2.0.0",
        "gpus": [{"name": card[0], "capability": card[1]}],
        "machine": machine | facts,
        "environments": list(environments),
    }


def save_reports(folder, reports):
    """Every other is in UTF-16, as PowerShell's > writes."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, report in enumerate(reports):
        (folder / f"{number}.json").write_text(json.dumps(report, indent=2), "utf-16" if number % 2 else "utf-8")


def write_fleet(folder, machines, environments=50):
    """As release 1.1.0 reports. Every seventh is neglected, and every thirteenth is old."""
    chance = random.Random(1)

    def report(number):
        builds = BUILDS if number % 7 == 6 else BUILDS[:2]
        paths = (rf"C:\Users\student{index}\miniconda3\envs\course" for index in range(environments))
        own = [made_up_environment(chance.choice(builds), path) for path in paths]
        whole = made_up_report(f"LAB-{number:03}", own, days_old=30 if number % 13 == 12 else 1) | {"version": "1.1.0"}
        del whole["machine"]
        return whole

    save_reports(folder, map(report, range(machines)))


def write_campus(folder):
    """40 machines and their roster, which has 2 more. 14 need a driver, 6 have new cards and 3 have no page file.

    One has a dead driver, one keeps crashing, and on most a student has a broken environment.
    """
    chance = random.Random(1)

    def report(number):
        has_old_driver, has_new_card = number < 14, 30 <= number < 36
        too_old = [("driver-too-old", "The NVIDIA driver is too old for torch 2.7.1+cu128.")] * has_old_driver
        no_code = [("no-kernel-image", "torch 1.12.1+cu116 has no code for RTX 5090.")] * has_new_card
        environments = [
            made_up_environment(BUILDS[0], r"D:\courses\vision 101", *no_code),
            made_up_environment(BUILDS[1], r"D:\courses\language", *too_old),
        ]
        if number % 5:
            broken = (("numpy-abi", "scipy 1.9.3 was built for NumPy 1."), ("dll-missing", "cv2 cannot be imported."))
            environments.append(made_up_environment(BUILDS[1], rf"C:\Users\s{number}\venv", broken[number % 2]))
        facts = {"driver": "516.94"} if has_old_driver else {"page_file_bytes": 0} if number > 36 else {}
        card = ("RTX 5090", "12.0") if has_new_card else ("RTX 3060", "8.6")
        patched = 4 if number < 5 else 3
        counts = [(chance.randint(0, 4) * (ago >= patched), chance.randint(0, 2), 0) for ago in range(6, -1, -1)]
        counts[-2] = (counts[-2][0], 25 if number == 25 else counts[-2][1], 0)
        dead = {"id": "driver-not-working", "severity": "error", "detail": "NVIDIA GeForce RTX 3060, Code 43"}
        summary = {"summary": "Device Manager reports a problem with the NVIDIA card."}
        fault = {"gpus": [], "health": [dead | summary]} if number == 20 else {}
        facts |= {"driver": None} if fault else {}
        past = {"first_patch": f"{monday(patched)}T10:00:00Z", "weeks": made_up_weeks(counts)}
        return made_up_report(f"LAB-{number + 1:02}", environments, card=card, **facts) | past | fault

    save_reports(folder, map(report, range(40)))
    (folder / "roster.txt").write_text("".join(f"LAB-{number + 1:02}\n" for number in range(42)))
