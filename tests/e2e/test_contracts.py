"""Files that must agree with the code, and what version 1 stored and said."""

import json
import re
import subprocess
from xml.etree import ElementTree

import pytest

from tests.support.compatibility import assert_still_has
from tests.support.lab import DATA, POLICY, linux_ask, linux_ctl
from tools import deps, dlls, layers
from tools.wine import BUILD, PROBE, TOOLS

V1 = DATA / "v1"


def text_of(name):
    return (deps.ROOT / name).read_text()


def test_event_ids_agree_in_code_message_table_and_docs(wine):
    in_code = {int(number): name for name, number in re.findall(r"(\w+) = (\d+),", text_of("protocol/events.h"))}
    in_table = re.findall(r"MessageId=(\d+)\nSymbolicName=NVPE_(\w+)", text_of("service/events.mc"))
    in_docs = re.findall(r"^\| (\d{3}) \| `(\w+)`", text_of("docs/monitoring.md"), re.MULTILINE)
    assert in_code == {int(number): name.lower() for number, name in in_table}
    assert in_code == {int(number): name for number, name in in_docs}
    assert json.loads((V1 / "event-ids.json").read_text()).items() <= {name: n for n, name in in_code.items()}.items()
    compiled = wine.run(PROBE, "message", rf"{TOOLS}\nvpesvc.exe", *map(str, in_code), check=True)
    assert compiled.stdout.splitlines() == ["%1"] * len(in_code)


def test_the_policy_template_has_every_setting_and_the_code_takes_its_values(wine, agent):
    policies = ElementTree.parse(deps.ROOT / "config/admx/nvpe.admx").findall(".//{*}policy")
    assert {policy.get("name") for policy in policies} == set(linux_ask("config", "show")["settings"])
    for policy in policies:
        name = policy.get("name")
        assert policy.get("key") == POLICY
        assert [node.get("valueName") for node in policy.iter() if node.get("valueName")] == [name]
        cases = [(node.text, node.text) for node in policy.findall(".//{*}string")]
        cases += [(int(node.get("value")), node.get("value") == "1") for node in policy.findall(".//{*}decimal")]
        if policy.find(".//{*}multiText") is not None:
            cases = [([r"D:\a;b"], [r"D:\a;b" if name == "exclude" else {"path": r"D:\a;b", "act_as": "auto"}])]
        if name == "report_to":
            cases = [("//server/nvpe/", r"\\server\nvpe")]
        if name == "give_up_volumes":
            cases = [(["1a2b3c4d"], ["1A2B-3C4D"])]
        assert cases
        for stored, meant in cases:
            agent.call("set_value", POLICY, name, stored)
            assert wine.ask("config", "show")["settings"][name] == meant
    agent.call("delete_key", POLICY)


@pytest.mark.parametrize("language", ["en-US", "zh-CN"])
def test_each_language_has_exactly_what_the_template_refers_to(language):
    template = text_of("config/admx/nvpe.admx")
    resources = ElementTree.parse(deps.ROOT / f"config/admx/{language}/nvpe.adml")
    for kind in ("string", "presentation"):
        defined = [node.get("id") for node in resources.findall(f".//{{*}}{kind}")]
        assert sorted(defined) == sorted(set(re.findall(rf"\$\({kind}\.(\w+)\)", template)))
    controls = {node.get("refId") for node in resources.iter() if node.get("refId")}
    assert controls == set(re.findall(r'<(?:enum|multiText|text) id="(\w+)"', template))


def test_the_event_queries_name_our_source():
    subscription = ElementTree.parse(deps.ROOT / "config/monitoring/event-forwarding.xml").findtext("{*}Query")
    for queries in (
        ElementTree.fromstring(subscription),
        ElementTree.parse(deps.ROOT / "config/monitoring/event-viewer-view.xml"),
    ):
        assert {"Provider[@Name='nvpe']" in select.text for select in queries.iter("Select")} == {True}


def current_replies(lab):
    lab.put(r"v\pyvenv.cfg", b"")
    lab.put(r"v\Lib\site-packages\torch\version.py", b"__version__ = '1.12.1'\ncuda = '11.6'")
    lab.put(r"v\a.dll", dlls.dll())
    lab.put(r"v\b.dll", dlls.dll(signed=True))
    lab.put("log.txt", (DATA / "logs/paging-file.txt").read_bytes())
    lab.start()
    replies = {}
    for line in (V1 / "requests.jsonl").read_text().splitlines():
        replies[line] = json.loads(lab.agent.eval(f"receive(connect({line.encode() + bytes([10])!r}))"))
    commands = [
        "inspect {}\\v --gpu 7.5",
        "restore {}\\v",
        "patch {}\\v",
        "doctor {}\\v --gpu 7.5",
        "explain {}\\log.txt",
    ]
    for command in [*commands, "report {}\\v", "config show", "status", "list", "events", "selftest"]:
        replies[command] = json.loads(lab.ctl(*command.format(lab.root).split(), "--json").stdout)
    metrics = lab.wine.path(rf"{lab.data}\metrics\nvpe.prom").read_text()
    return replies | {"metrics": dict(re.findall(r"# TYPE (\w+) (\w+)", metrics))}


def test_version_1_requests_replies_and_metrics_still_hold(lab):
    assert_still_has(current_replies(lab), json.loads((V1 / "replies.json").read_text()))


def test_version_1_settings_still_mean_the_same():
    then = json.loads((V1 / "settings.json").read_text())
    added = {"give_up_volumes": [], "notify": True, "report_to": ""}
    assert linux_ask("config", "check", V1 / "nvpe.toml")["settings"] == then | added


def test_a_version_1_ledger_and_holds_still_work(lab):
    """Only the file's id, which belongs to the machine, is put in."""
    path = lab.put("a.dll", dlls.dll(flags=dlls.READ_ONLY))
    probe = lab.put(r"D:\id\a.dll", dlls.dll())
    lab.wine.ctl("patch", r"D:\id", "--data-dir", r"D:\id", check=True)
    volume = json.loads((probe.parent / "ledger.jsonl").read_text())["file"].rsplit("-", 1)[0]
    for name in ("ledger.jsonl", "holds.jsonl"):
        text = re.sub(r'"file":"[^"]*"', f'"file":"{volume}-{path.stat().st_ino:x}"', (V1 / name).read_text())
        lab.wine.put(rf"{lab.data}\{name}", text.encode())
    lab.start("mode = 'restore'")
    assert path.read_bytes() == dlls.dll()
    lab.write(lab.settings, lab.settings_text())
    assert "held" in lab.wait_for("a.dll", "skipped")["reason"]


def test_the_check_of_layers_refuses_an_include_that_runs_the_wrong_way():
    assert layers.wrong_includes("cli/a.cpp", '#include "core/a.h"\n#include "diagnose/a.h"\n') == []
    for path, name in [
        ("cli/a.cpp", "service/engine/a.h"),
        ("service/a.cpp", "diagnose/a.h"),
        ("core/a.h", "config/a.h"),
    ]:
        assert layers.wrong_includes(path, f'#include "{name}"\n') == [f"{path} must not include {name}"]


def test_cmake_install(tmp_path):
    for build in ("sanitized", "windows"):
        subprocess.run(["cmake", "--install", BUILD / build, "--prefix", tmp_path], check=True, capture_output=True)
    assert sorted(path.name for path in (tmp_path / "bin").iterdir()) == [
        "nvpectl",
        "nvpectl.exe",
        "nvpenotify.exe",
        "nvpesvc.exe",
    ]
    assert linux_ctl("config", "check", tmp_path / "share/nvpe/nvpe.toml").returncode == 0
