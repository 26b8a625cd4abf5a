"""Every command gives the same answer, since each rule has one place."""

import itertools
import json

import pytest
from packaging.specifiers import SpecifierSet

from tests.support.lab import linux_ask, put_torch
from tools import dlls
from tools.wine import BUILD, wait_until


def lacks_code(environment):
    return any(found["id"] == "no-kernel-image" and found["severity"] == "error" for found in environment["findings"])


@pytest.mark.parametrize(
    ("cuda", "architecture", "runs"), [("12.8", 120, True), ("11.8", 86, False), ("10.2", 120, False)]
)
def test_whether_an_environment_runs_on_the_gpu(lab, tmp_path, cuda, architecture, runs):
    lab.wine.put(r"C:\windows\system32\nvml.dll", (BUILD / "windows/nvml.dll").read_bytes())  # an RTX 5090
    lab.put(r"v\pyvenv.cfg", b"version = 3.10.4\n")
    put_torch(lab.path(r"v\Lib\site-packages"), cuda)
    library = r"v\Lib\site-packages\torch\lib\torch_cuda.dll"
    dlls.write_large_dll(lab.path(library), 2, architecture=architecture)
    lab.start()
    wait_until(lambda: lab.events(200))  # events are summed up, and sent together

    report = lab.wine.ask("report")
    (tmp_path / "report.json").write_text(json.dumps(report))
    (merged,) = linux_ask("report", "--merge", tmp_path / "report.json", "--gpu", "RTX 5090")["machines"]
    answers = {
        "status": lab.ask("status")["environments"][0]["runs_on_gpu"],
        "event 302": not lab.events(302),
        "report": not lacks_code(report["environments"][0]),
        "merge": merged["environments"][0]["has_code_for_gpu"],
        "doctor": not lacks_code(lab.wine.ask("doctor", lab.at("v"))),
    }
    assert answers == dict.fromkeys(answers, runs)


def test_versions_meet_ranges_as_pips_own_library_has_it(tmp_path):
    versions = "1 1.0.1 1.1.dev2 1.1a1 1.1rc2 1.1 1.1+cu118 1.1.post1 1.10 2.0.0".split()
    ranges = [
        *(sign + bound for sign in ("<", "<=", ">", ">=", "==", "!=", "~=") for bound in ("1.1", "1.1rc1", "1.0.1")),
        *("==1.*", "!=1.1.*", "==1.1+cu118", ">=1,<1.10"),
    ]
    site = tmp_path / "Lib/site-packages"
    (site / "tensorflow").mkdir(parents=True)
    (site / "tensorflow/__init__.py").touch()
    (site / "tensorflow-2.9.0.dist-info").mkdir()
    for cases in itertools.zip_longest(*[iter(itertools.product(versions, ranges))] * 50):  # findings are capped
        requirements = {f"p{index}": case for index, case in enumerate(cases) if case}
        for record in site.glob("p*.dist-info"):
            (record / "METADATA").unlink()
            record.rmdir()
        for name, (version, _) in requirements.items():
            (site / f"{name}-{version}.dist-info").mkdir()
            (site / f"{name}-{version}.dist-info/METADATA").write_text(f"Name: {name}\n")
        metadata = "".join(f"Requires-Dist: {name}{wanted}\n" for name, (_, wanted) in requirements.items())
        (site / "tensorflow-2.9.0.dist-info/METADATA").write_text(metadata)
        findings = linux_ask("doctor", tmp_path)["findings"]
        summaries = [found["summary"] for found in findings if found["id"] == "package-mismatch"]
        unmet = {requirements[summary.split(", but ")[1].split()[0]] for summary in summaries}
        assert unmet == {case for case in requirements.values() if not SpecifierSet(case[1]).contains(case[0], True)}
