"""Lists of machines as admins save them."""

import csv
import json

import pytest

from tests.support.fleet import made_up_report
from tests.support.lab import linux_ctl

EXPORT = (
    "#TYPE Microsoft.ActiveDirectory.Management.ADComputer\r\n"
    '"DistinguishedName","DNSHostName","Description","Name"\r\n'
    '"CN=LAB-1,OU=Labs,DC=campus","lab-1.campus.example","The ""big"" one,\r\nby the door","LAB-1"\r\n'
    '"CN=LAB-3,OU=Labs,DC=campus",,"","LAB-3"\r\n'
)
ROSTERS = {
    "plain": ("\n\tlab-1 \n\nLab-3\nLAB-3\n# retired: lab-4\nlab-2 # by the door", ["Lab-3"]),
    "whole": ("lab-1\rlab-2\r", []),
    "domains": (
        "CAMPUS\\lab-1$\nLAB-2.campus.example.\n\\\\lab-2\nCAMPUS\\lab-3\nlab-4.campus.example\nlab-5$",
        ["CAMPUS\\lab-3", "lab-4.campus.example", "lab-5$"],
    ),
    "no prefixes": ("lab-\nlab-10", ["lab-", "lab-10"]),
    "bom": ("\ufefflab-1\r\n机房-3\r\n", ["机房-3"]),
    "utf-16": ("\r\nName \r\n---- \r\nLAB-1\r\nLAB-3\r\n\r\n".encode("utf-16"), ["LAB-3"]),
    "utf-16 big": ("\ufefflab-1\r\nlab-3".encode("utf-16-be"), ["lab-3"]),
    "export-csv": (EXPORT, ["LAB-3"]),
    "two exports": (EXPORT + EXPORT.replace("LAB-3", "LAB-4"), ["LAB-3", "LAB-4"]),
    "semicolons": (
        "sep=;\nMachines, spring;;\n;;\nRoom;Name;Computer name\n1,5;Ana;lab-1\n2;Bo;lab-3\n;;\n",
        ["lab-3"],
    ),
    "tabs": ("房间\t计算机名\n201\tlab-1\n202\tlab-3\n".encode("utf-16"), ["lab-3"]),
    "code page in another column": ("Name,Room\nlab-1,Büro\nlab-3,Büro\n".encode("cp1252"), ["lab-3"]),
    "no headings": ("Room 1,lab-1\nRoom 2,lab-3\n", ["lab-3"]),
    "total": ("Name,Seats\nlab-1,1\ntotal-3,1\nTotal,2\n", ["total-3"]),
    "total in another column": ("Room,Name,Seats\n1,lab-1,1\n1,lab-3,1\nGrand Total,,2\n合计,,2\n", ["lab-3"]),
    "total below a list": ("lab-1\nlab-3\nTotal: 2\n", ["lab-3"]),
    "one line": ("lab-1, lab-3, lab-4", ["lab-3", "lab-4"]),
    "dsquery": ('"CN=LAB-1,OU=Labs"\n"CN=LAB-3,OU=Labs"\n', ["CN=LAB-3,OU=Labs"]),
    "a machine named like a heading": ("lab-3\nhost\nlab-1\n", ["lab-3", "host"]),
    "netbios": ("GPU-WORKSTATION$\n", []),
    "netbios is another's": (
        "GPU-WORKSTATION\ngpu-workstation-01\ngpu-workstation-02",
        ["GPU-WORKSTATION", "gpu-workstation-02"],
    ),
}
REFUSED = {
    "empty": ("", "lists no machines"),
    "blank": ("\r\n \r\n".encode("utf-16"), "lists no machines"),
    "only headings": ('#TYPE x\n"Name","Room"\n', "lists no machines"),
    "open quote": ('lab-1\n"lab-3\nlab-2\n', "line 2 is never closed"),
    "no name": ("Name,Room\nlab-1,1\n,2\n", "line 3 has no name"),
    "spaced columns": ("lab-1\nlab-3   True\n", '"lab-3   True" on line 2'),
    "addresses": ("10.0.0.1\n10.0.0.2\n", '"10.0.0.1" on line 1'),
    "ambiguous column": ("lab-1,lab-3\nlab-4,lab-2\n", "which column"),
    "two domains": ("lab-1.north.example\nlab-1.south.example\n", "second domain"),
    "code page": ("lab-1\n机房-3\n".encode("gbk"), "line 2 is neither"),
    "workbook": (b"PK\3\4\x14\0\6\0\x08\0", "Save it as CSV"),
    "json": ('{\n"machines": ["lab-1"]\n}', "line 1"),
}


@pytest.fixture
def merge(tmp_path):
    (tmp_path / "share").mkdir()
    for host in ("LAB-1", "lab-2.campus.example", "gpu-workstation-01"):
        (tmp_path / f"share/{host}.json").write_text(json.dumps(made_up_report(host)))

    def with_roster(text, *options):
        (tmp_path / "roster.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return linux_ctl("report", "--merge", tmp_path / "share", "--roster", tmp_path / "roster.csv", *options)

    return with_roster


@pytest.mark.parametrize("form", ROSTERS)
def test_the_machines_without_a_report_are_named_as_the_roster_has_them(merge, form):
    text, missing = ROSTERS[form]
    result = merge(text, "--json")
    assert (result.returncode, json.loads(result.stdout).get("missing")) == (int(bool(missing)), missing), result.stderr


@pytest.mark.parametrize("form", REFUSED)
def test_a_roster_that_is_not_understood_is_refused(merge, tmp_path, form):
    text, cause = REFUSED[form]
    result = merge(text, "--html", tmp_path / "page.html")
    assert result.returncode == 2 and cause in result.stderr and "roster.csv" in result.stderr
    assert not (tmp_path / "page.html").exists()


def test_the_console_and_the_csv_name_them_even_if_no_machine_has_reported(merge, tmp_path):
    assert merge("lab-1\nlab-3").stdout.startswith("1 machine in the roster has no report:\n  lab-3\n")
    for report in (tmp_path / "share").iterdir():
        report.write_text("{")
    assert merge("lab-1\n=1+1", "--csv", tmp_path / "s.csv", "--html", tmp_path / "p.html").returncode == 1
    headings, *rows = csv.reader((tmp_path / "s.csv").open(encoding="utf-8-sig"))
    assert [(row[0], len(row)) for row in rows] == [("lab-1", len(headings)), ("'=1+1", len(headings))]


def test_the_roster_must_be_there_and_is_never_overwritten(merge, tmp_path):
    roster = tmp_path / "roster.csv"
    assert merge("lab-1", "--csv", roster).returncode == 2 and roster.read_text() == "lab-1"
    assert "needs --merge" in linux_ctl("report", tmp_path, "--roster", roster, "--json").stderr
    for path in (tmp_path / "absent.txt", tmp_path, ""):
        assert linux_ctl("report", "--merge", tmp_path / "share", "--roster", path).returncode == 2
