"""Metrics from the running service through the real Prometheus, and the report in a real browser."""

import contextlib
import csv
import json
import re
import socket
import subprocess
import urllib.parse
import urllib.request

from tests.support.browser import in_chromium
from tests.support.fleet import is_all_clear
from tests.support.lab import linux_ctl
from tools import deps, dlls
from tools.wine import wait_until

MONITORING = deps.ROOT / "config/monitoring"


def program(name):
    return deps.need("prometheus") / "usr/bin" / name


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return f"127.0.0.1:{server.getsockname()[1]}"


@contextlib.contextmanager
def serving(name, *options):
    address = free_address()
    process = subprocess.Popen([program(name), f"--web.listen-address={address}", *options], stderr=subprocess.DEVNULL)
    try:
        yield address
    finally:
        process.kill()
        process.wait()


def query(address, expression):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(f"http://{address}/api/v1/query?{urllib.parse.urlencode({'query': expression})}") as reply:
            results = json.load(reply)["data"]["result"]
    except OSError:
        return {}
    return {"".join(result["metric"].values()): float(result["value"][1]) for result in results}


def test_the_dashboard_shows_the_running_services_numbers(lab, agent, tmp_path):
    for name in ("a.dll", "b.dll", "loaded.dll"):
        lab.put(name, dlls.dll())
    lab.put("bad.dll", b"bad")
    agent.eval(f"keep('job', ctypes.WinDLL({lab.at('loaded.dll')!r}))")
    lab.start()
    metrics = lab.wine.path(rf"{lab.data}\metrics\nvpe.prom")
    wait_until(lambda: 'nvpe_files{state="patched"} 2' in metrics.read_text())
    subprocess.run([program("promtool"), "check", "metrics"], input=metrics.read_bytes(), check=True)

    collectors = (
        "--collector.disable-defaults",
        "--collector.textfile",
        f"--collector.textfile.directory={metrics.parent}",
    )
    with serving("prometheus-node-exporter", *collectors) as exporter:
        job = {"job_name": "lab", "scrape_interval": "1s", "static_configs": [{"targets": [exporter]}]}
        (tmp_path / "config.yml").write_text(json.dumps({"scrape_configs": [job]}))
        with serving(
            "prometheus", f"--config.file={tmp_path}/config.yml", f"--storage.tsdb.path={tmp_path}/db"
        ) as server:
            wait_until(lambda: query(server, "nvpe_info"), seconds=60, interval=0.5)
            panels = json.loads((MONITORING / "grafana-dashboard.json").read_text())["panels"]
            shown = {panel["title"]: query(server, panel["targets"][0]["expr"]) for panel in panels}
    by_state = dict.fromkeys(("healthy", "needs-patch", "skipped", "failed"), 0) | {
        "patched": 2,
        "pending": 1,
        "invalid": 1,
    }
    assert shown == {
        "Machines reporting": {"": 1},
        "Files patched": {"": 2},
        "Files pending": {"": 1},
        "Commit saved (estimate)": {"": 8192},
        "Still writable": {"": 4096},
        "Environments without GPU code": {"": 0},
        "Files with GPU code, by state": by_state,
        "Machines by mode": {"patch": 1},
        "Machines that need attention": {exporter: 2},
    }


def test_alerts_single_out_the_three_sick_machines_of_200(tmp_path):
    steps = 26 * 12  # 26 hours, 5 minutes apart
    odd = {
        ("pc7", "nvpe_last_update_timestamp_seconds"): f"0+300x100 30000x{steps}",
        ("pc8", 'nvpe_files{state="pending"}'): f"1x{steps}",
        ("pc9", "nvpe_environments_without_gpu_code"): f"1x{steps}",
        ("pc10", 'nvpe_files{state="pending"}'): f"0x200 3x{steps}",  # an ordinary long job
    }
    usual = {"nvpe_last_update_timestamp_seconds": f"0+300x{steps}"} | dict.fromkeys(
        'nvpe_files{state="pending"} nvpe_files{state="failed"} nvpe_environments_without_gpu_code nvpe_problems '
        "nvpe_audit_forced nvpe_paused".split(),
        f"0x{steps}",
    )

    def series(machine, metric):
        name, _, labels = metric.rstrip("}").partition("{")
        return {
            "series": f'{name}{{instance="{machine}",{labels}}}',
            "values": odd.get((machine, metric), usual[metric]),
        }

    firing = [("NvpeStopped", "pc7"), ("NvpeStuckPending", "pc8"), ("NvpeNoGpuCode", "pc9")]
    expectation = {
        "expr": 'count by (alertname, instance) (ALERTS{alertstate="firing"})',
        "eval_time": "25h",
        "exp_samples": [{"labels": f'{{alertname="{alert}",instance="{pc}"}}', "value": 1} for alert, pc in firing],
    }
    inputs = [series(f"pc{number}", metric) for number in range(200) for metric in usual]
    case = {"interval": "5m", "input_series": inputs, "promql_expr_test": [expectation]}
    suite = {"rule_files": [str(MONITORING / "alerts.yml")], "evaluation_interval": "5m", "tests": [case]}
    (tmp_path / "test.yml").write_text(json.dumps(suite))
    result = subprocess.run(
        [program("promtool"), "test", "rules", tmp_path / "test.yml"], capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_report_keeps_names_as_text_in_a_browser_and_a_sheet(tmp_path):
    name = "=1+1,\"<img src=x onerror=document.title='ran'>深度"
    environment = tmp_path / "envs" / name
    dlls.write_large_dll(environment / "Lib/site-packages/torch/lib/torch_cuda.dll", 300, architecture=86)
    (environment / "pyvenv.cfg").touch()
    (environment / "Lib/site-packages/torch/version.py").write_text("__version__ = '1.12.1'\ncuda = '11.6'")
    page, sheet = tmp_path / "r.html", tmp_path / "r.csv"
    assert linux_ctl("report", tmp_path / "envs", "--html", page, "--csv", sheet, "--gpu", "12.0").returncode == 1

    dom = in_chromium(page, "--dump-dom")
    assert "<title>nvpe report</title>" in dom and "&lt;img src=x" in dom and "<img" not in dom
    assert "<b>1</b>cannot run on a GPU (compute capability 12.0)" in dom
    assert not re.search(r"<script|href=|url\(", page.read_text())

    assert sheet.read_bytes().startswith(b"\xef\xbb\xbf")
    with sheet.open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["environment"], row["torch"], row["runs_on_gpu"]) == (str(environment), "torch 1.12.1", "no")


def test_the_report_of_what_the_service_knows(lab):
    lab.put(r"v\pyvenv.cfg", b"")
    lab.put(r"v\a.dll", dlls.dll())
    lab.start()
    assert is_all_clear(lab.ctl("report", "--csv", r"C:\r.csv", "--gpu", "7.5"))
    with lab.wine.path(r"C:\r.csv").open(encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    assert (row["environment"], row["state"], row["targets"], row["runs_on_gpu"]) == (
        lab.at("v"),
        "patched",
        "sm_75",
        "yes",
    )
